"""Wu et al.'s renderer as a method of the driver."""

from dataclasses import replace
from functools import cache

from ...scanner.model.grid import with_quiet_zone
from ...scanner.model.loss import Strength
from .. import weaving
from ..drawing import Drawing, Job
from ..methods import Attempt
from ..scene import Protection, working_pixels
from .renderer import blending
from .specks import speckling

# The blend reaches black and white, so the patterns get this much more strength than they would on a photograph.
_BOLDER_PATTERNS = 0.5
_SPECKS_FROM = 0.2  # Wide, even areas get specks only if more extra strength than this is needed.
_OPAQUE_FROM = 0.45  # Past this much, the patterns are opaque, since texture in a finder can hide it from a decoder.


def start(job: Job) -> Attempt:
    """The first attempt is the paper's renderer alone. Stronger attempts run the default method on its result.

    The paper's only way to strengthen is to move its thresholds apart, which would erase the picture.
    """
    robustness = job.code.robustness
    first = cache(lambda: draw(job, Strength(robustness, robustness)))

    def attempt(strength: Strength, previous: Drawing | None) -> Drawing:
        if max(strength.data, strength.patterns) <= robustness:
            return first()
        blend = first().retouches[0]
        blended = Drawing(job.code, job.device, (blend,)).raster(job.pixels)
        code, look = job.code, replace(job.look, dots="auto")
        if strength.patterns - robustness > _OPAQUE_FROM:
            code = replace(code, palette=replace(code.palette, exact=True))
        stronger = weaving.draw(replace(job, pixels=blended, code=code, look=look), _bolder(strength))
        specks = [speckling(job.code, job.device)] if strength.data - robustness > _SPECKS_FROM else []
        return replace(stronger, retouches=(blend, *stronger.retouches, *specks))

    return attempt


def draw(job: Job, strength: Strength) -> Drawing:
    """The paper's blend, which is the drawing's first retouch, under the look's patterns."""
    protection, working = Protection.of(job.code), working_pixels(job.pixels, job.code)
    shapes, retouches, covered = weaving.draw_patterns(job, _bolder(strength), working, protection)
    if job.look.finders == "woven":  # No shape covers woven patterns, but the blend must leave them alone too.
        covered = with_quiet_zone(job.code.symbol.solid, True)
    blend = blending(job, strength.data, protection, covered)
    return Drawing(job.code, job.device, (blend, *retouches), tuple(shapes))


def _bolder(strength: Strength) -> Strength:
    return replace(strength, patterns=strength.patterns + _BOLDER_PATTERNS)

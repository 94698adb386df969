"""Wu et al.'s renderer as a method of the driver."""

from dataclasses import replace

from ...scanner.model.loss import Strength
from ..drawing import Drawing, Task
from ..finders import draw_patterns
from ..media import MEDIA
from ..scene import Protection, working_pixels
from .renderer import blending
from .specks import speckling

# The blend reaches black and white, so the patterns get this much more strength than they would on a photograph.
_BOLDER_PATTERNS = 0.5
_SPECKS_FROM = 0.2  # Wide, even areas get specks only if more extra strength than this is needed.


def draw(task: Task, strength: Strength) -> Drawing:
    """At the code's own robustness, the paper's renderer alone. With more strength, the medium draws on its result.

    The paper's only way to strengthen is to move its thresholds apart, which would erase the picture.
    """
    code, robustness = task.code, task.code.robustness
    first = as_published(task, robustness)
    if max(strength.data, strength.patterns) <= robustness:
        return first
    blend = first.retouches[0]
    blended = Drawing(code, task.device, (blend,)).raster(task.pixels)
    on_blend = replace(task, pixels=blended, look=replace(task.look, dots="auto"))
    bolder = replace(strength, patterns=strength.patterns + _BOLDER_PATTERNS)
    stronger = MEDIA[code.medium].draw(on_blend, bolder, None)
    specks = [speckling(task.code, task.device)] if strength.data - robustness > _SPECKS_FROM else []
    return replace(stronger, retouches=(blend, *stronger.retouches, *specks))


def as_published(task: Task, strength: float) -> Drawing:
    """The paper's blend, which is the drawing's first retouch, under the look's patterns."""
    protection, working = Protection.of(task.code), working_pixels(task.pixels, task.code)
    patterns = draw_patterns(task, strength + _BOLDER_PATTERNS, working, protection)
    blend = blending(task, strength, protection, patterns.taken)
    return Drawing(task.code, task.device, (blend, *patterns.under), patterns.shapes)

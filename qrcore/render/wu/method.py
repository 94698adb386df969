"""Wu et al.'s renderer as a method of the driver."""

from dataclasses import replace

from ...scanner.model.loss import Strength
from .. import weaving
from ..drawing import Drawing, Job
from ..methods import Attempt
from ..scene import Protection, working_pixels
from .renderer import blending


def start(job: Job) -> Attempt:
    """The first attempt is the paper's own. Later ones add the Weaver to it.

    The paper's fixed thresholds cannot tell why a wide, even area fails, and widening them would erase the picture.
    """
    painted: list[Drawing] = []

    def attempt(strength: Strength, previous: Drawing | None) -> Drawing:
        if not painted:
            painted.append(draw(job, Strength(job.code.robustness, job.code.robustness)))
        [first] = painted
        if max(strength.data, strength.patterns) <= job.code.robustness:
            return first
        blended = Drawing(job.code, job.device, first.retouches[:1]).raster(job.pixels)
        stronger = weaving.draw(replace(job, pixels=blended, look=replace(job.look, dots="auto")), strength)
        return replace(stronger, retouches=(first.retouches[0], *stronger.retouches))

    return attempt


def draw(job: Job, strength: Strength) -> Drawing:
    """The paper's blend under the look's patterns."""
    shapes, retouches, _ = weaving.draw_patterns(
        job, strength, working_pixels(job.pixels, job.code), Protection.of(job.code)
    )
    return Drawing(job.code, job.device, (blending(job, strength.data), *retouches), tuple(shapes))

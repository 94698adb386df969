"""The rendering methods. A new one is an entry in `METHODS` and a choice of `Look.method`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from ..scanner.model.loss import Strength
from . import weaving
from .drawing import Drawing, Job

Attempt = Callable[[Strength, Drawing | None], Drawing]
"""Draws at a strength. It is given the previous frame's drawing in an animation, and None otherwise."""


@dataclass(frozen=True)
class Method:
    start: Callable[[Job], Attempt]  # prepares a job, and returns the function that draws it at any strength
    target: str  # the `Choices.target` that its symbol is solved for
    estimator: str  # how the subject is found, unless the user chooses
    styled: bool = False  # whether it takes the shapes of its modules from a style transfer of the symbol


def _start_wu(job: Job) -> Attempt:
    from .wu.method import start  # It needs kornia, which is slow to import.

    return start(job)


METHODS = {
    "scanner": Method(lambda job: partial(weaving.draw, job), target="scanner", estimator="saliency"),
    "wu": Method(_start_wu, target="threshold", estimator="centre", styled=True),
}

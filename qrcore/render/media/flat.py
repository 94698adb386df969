"""The flat media, for cut-outs: a plain code in exact colours around the subject, and no other change."""

from functools import partial

import numpy as np

from ...picture.palette import luma_of
from ...scanner.model.grid import with_quiet_zone, without_quiet_zone
from ...scanner.model.loss import Strength
from ..drawing import Drawing, Task
from ..mark_styles import mark_shapes
from ..marks import Marks
from ..weaving import Patterned
from .medium import Medium

_DOTS_GROW_FROM = 0.5  # Above this strength, dots grow towards their full size.
_FULL_CONTRAST = 0.6  # They also grow if the ink and the paper differ by less luma than this.


def draw(scale: float, task: Task, strength: Strength, previous: Drawing | None = None) -> Drawing:
    """Every module that differs from a bare ground gets a dot of this `scale`. On any other ground, dots are fitted."""
    picture, code = Patterned(task, strength, previous), task.code
    hidden, bare = np.zeros_like(picture.ground.texture), picture.ground.bare_colour(picture.markable)
    if previous and previous.marks:
        marks = previous.marks
    elif bare is None or (code.subject is not None and code.lock is None):
        marks = picture.marks("round", hidden, np.zeros(1))
    else:
        palette = picture.task.code.palette
        on_paper = np.abs(bare - palette.paper).sum() < np.abs(bare - palette.ink).sum()
        modules = picture.markable & with_quiet_zone(code.symbol.modules == on_paper, False)
        style = "round" if task.look.dots == "auto" else task.look.dots
        faintness = _FULL_CONTRAST - abs(float(luma_of(palette.ink) - luma_of(palette.paper)))
        scale += max(strength.data - _DOTS_GROW_FROM, 0) + max(faintness, 0)
        scale = min(scale, 1) if task.look.dots == "auto" else 1
        shapes = mark_shapes(style, without_quiet_zone(modules), palette.ink if on_paper else palette.paper, 1, scale)
        marks = Marks(tuple(shapes), modules)
    return picture.drawing(marks, picture.weaving(marks, hidden) if picture.patterns.in_artwork else ())


# Dots that do not touch let a solid logo stand out, and thin lines need finer ones still.
MEDIUM, FOR_LINES = Medium(partial(draw, 0.92)), Medium(partial(draw, 0.8))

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

_CLOSE_ENOUGH = 0.25  # A module has its colour if it is within this share of the code's contrast of it.
_DOTS_GROW_FROM = 0.5  # Above this strength, dots grow towards their full size.
_FULL_CONTRAST = 0.6  # They also grow if the ink and the paper differ by less luma than this.


def draw(scale: float, task: Task, strength: Strength, previous: Drawing | None = None) -> Drawing:
    """Every module that does not have its own colour already gets a dot of that colour, at this `scale`."""
    picture = Patterned(task, strength, previous)
    marks = previous.marks if previous and previous.marks else _marks(picture, scale, strength.data)
    weaving = picture.weaving(marks, np.zeros(marks.modules.shape)) if picture.patterns.in_artwork else ()
    return picture.drawing(marks, weaving)


def _marks(picture: Patterned, scale: float, strength: float) -> Marks:
    code, style = picture.task.code, picture.task.look.dots
    ink, paper = luma_of(np.array([code.palette.ink, code.palette.paper]))
    is_inked, contrast = with_quiet_zone(code.symbol.modules, False), abs(ink - paper)
    is_wrong = np.abs(luma_of(picture.ground.colours) - np.where(is_inked, ink, paper)) > _CLOSE_ENOUGH * contrast
    modules = picture.markable & is_wrong
    scale += max(strength - _DOTS_GROW_FROM, 0) + max(_FULL_CONTRAST - contrast, 0)
    style, scale = ("round", min(scale, 1)) if style == "auto" else (style, 1)
    shapes = [
        shape
        for kind, colour in ((modules & is_inked, code.palette.ink), (modules & ~is_inked, code.palette.paper))
        if kind.any()
        for shape in mark_shapes(style, without_quiet_zone(kind), colour, scale)
    ]
    return Marks(tuple(shapes), modules)


# Dots that do not touch let a solid logo stand out, and thin lines need finer ones still.
MEDIUM, FOR_LINES = Medium(partial(draw, 0.92)), Medium(partial(draw, 0.8))

"""What shared code knows about a medium."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...options.making import Colours
from ...picture import Mask, Pixels
from ...picture.canvas import GOOD_PITCH
from ...picture.palette import photograph_palette
from ...scanner.decode.camera import to_grey
from ...scanner.model.loss import Strength
from ...symbol.code import Palette
from ..drawing import Drawing, Rendering, Task

Draw = Callable[[Task, Strength, Drawing | None], Drawing]
"""Draws at a strength. It is given the previous frame's drawing in an animation, and None otherwise."""


@dataclass(frozen=True, eq=False)
class Motif:
    """What is known about a picture, such as a symbol's square. The masks cover it, at any resolution."""

    palette: Palette
    priority: Mask
    faces: np.ndarray | None = None
    subject: Mask | None = None  # the subject's outline, if it was given or cut out
    logo: np.ndarray | None = None  # the area of a cut-out, which carries no code
    kept: np.ndarray | None = None  # bool: where the picture stays as it is


Shown = Callable[[Pixels, Motif], tuple[np.ndarray, Mask]]


def as_it_is(square: Pixels, motif: Motif) -> tuple[np.ndarray, Mask]:
    """`Medium.shown`, for a medium that keeps the picture."""
    return to_grey(square), motif.priority


@dataclass(frozen=True)
class Medium:
    draw: Draw
    # The symbol's square in uint8 grey, as the medium will show it before the code is fitted, and the priority of each
    # part of that. The solver follows these.
    shown: Shown = as_it_is
    palette: Callable[[Pixels, Colours], Palette] = photograph_palette
    redraws: bool = False  # whether it replaces the picture, and so treats a logo as it does a photograph
    # The canvas as it shows it with no code in the task's locked area, which is what erasing puts back.
    without_code: Callable[[Task, Strength], Rendering] = lambda task, _: Rendering(task.pixels, task.code, task.pixels)
    has_marks: bool = True  # whether each module's shape is apart from the others, so that one can be taken out
    least_pitch: int = GOOD_PITCH  # With fewer pixels per module than this, a picture that the code covers is enlarged.
    # The luma by which it moves a module that is not locked. None if it draws every module in the ink or the paper.
    contrast: float | None = None
    lock_budget: float = 1  # a factor on the error correction that a locked face may use
    roughness: float = 0  # in modules: how far its edges wander, which a caption's do too
    pinpricks: bool = False  # whether it has texture in which single pixels can be corrected unseen

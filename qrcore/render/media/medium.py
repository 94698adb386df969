"""What shared code knows about a medium."""

from collections.abc import Callable
from dataclasses import dataclass

from ...scanner.model.loss import Strength
from ..drawing import Drawing, Task

Draw = Callable[[Task, Strength, Drawing | None], Drawing]
"""Draws at a strength. It is given the previous frame's drawing in an animation, and None otherwise."""


@dataclass(frozen=True)
class Medium:
    draw: Draw
    # The luma by which it moves a module that is not locked. None if it draws every module in the ink or the paper.
    contrast: float | None = None
    pinpricks: bool = False  # whether it has texture in which single pixels can be corrected unseen

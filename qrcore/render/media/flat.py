"""The flat medium, for logos and line art: marks in exact colours, and no other change."""

import numpy as np

from ...scanner.model.loss import Strength
from ..drawing import Drawing, Task
from ..weaving import Patterned
from .medium import Medium


def draw(task: Task, strength: Strength, previous: Drawing | None = None) -> Drawing:
    """Marks are joined on a bare ground, and are dots anywhere else."""
    picture = Patterned(task, strength, previous)
    hidden, is_bare = np.zeros_like(picture.ground.texture), picture.ground.is_bare(picture.markable)
    marks = previous.marks if previous else None
    marks = marks or picture.marks("liquid" if is_bare else "round", hidden, np.zeros(1), full_size=is_bare)
    return picture.drawing(marks, picture.weaving(marks, hidden) if picture.patterns.in_artwork else ())


MEDIUM = Medium(draw)

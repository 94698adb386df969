"""The photo medium: the Weaver hides the code in texture, and calm ground gets marks."""

import numpy as np

from ...scanner.model.grid import with_quiet_zone
from ...scanner.model.loss import Strength
from ..drawing import Drawing, Task
from ..scene import locked_modules
from ..weaving import Patterned
from .medium import Medium

# If the user chose a style of mark, a change deeper than this is drawn as a mark: off the subject, and on it.
_HIDDEN_WITH_DOTS = 0.1, 0.21
_CONTRAST = 0.1  # About the luma by which a module is moved.


def draw(task: Task, strength: Strength, previous: Drawing | None = None) -> Drawing:
    """Draw the patterns, then the marks, then run the Weaver.

    Given the `previous` frame's drawing, its patterns and marks are kept and only the Weaver runs again.
    """
    picture = Patterned(task, strength, previous)
    hidden, may_tone = _hidden_depths(picture), 1 - picture.protection.priority
    marks = previous.marks if previous and previous.marks else picture.marks("round", hidden, may_tone)
    return picture.drawing(marks, picture.weaving(marks, hidden))


def _hidden_depths(picture: Patterned) -> np.ndarray:
    """[m, m]: the largest change of luma that is left to the Weaver in each module. A larger one is drawn as a mark."""
    code, ground = picture.task.code, picture.ground
    if picture.task.look.dots == "auto":
        hidden = np.where(ground.off_subject, ground.hidden_depth * picture.patterns.hiding, 1)
    else:
        hidden = ground.hidden_depth.clip(max=np.interp(ground.priority, (0, 1), _HIDDEN_WITH_DOTS))
    if code.faces is not None:
        hidden[with_quiet_zone(locked_modules(code.faces, code.symbol.size), False)] = 1
    return hidden


MEDIUM = Medium(draw, contrast=_CONTRAST, pinpricks=True)

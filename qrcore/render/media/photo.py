"""The photo medium: the Weaver hides the code in texture, and calm ground gets marks."""

import cv2
import numpy as np

from ...scanner.model.grid import CELLS, with_quiet_zone
from ...scanner.model.loss import Strength
from ..drawing import Drawing, Task
from ..weaving import Patterned
from .medium import Medium

# If the user chose a style of mark, a change deeper than this is drawn as a mark: off the subject, and on it.
_HIDDEN_WITH_DOTS = 0.1, 0.21
_ON_SUBJECT = 0.6  # Texture is left this much more to hide on the subject, where a mark would be worse.
_MOST_HIDDEN = 0.3, 0.6  # A deeper change is a blotch in any texture: off the subject, and on it.
# A run of modules of one colour changes as a whole, which looks like shading and not like a stain.
_RUN = 0.3, 0.8  # A module is in a run as its agreement with its neighbours rises through this range.
_IN_RUN, _SHADING = 1.5, 0.1  # There texture hides this much more, and even a smooth ground hides this much luma.
# A broad change would grey a plain ground, or leave a halo beside it. So it fades in between these distances from it.
_FROM_PLAIN = 1, 7  # In modules.
_TONE_SPARED = 0.7  # The subject is spared this share of the broad shift of tone.
_CONTRAST = 0.1  # About the luma by which a module is moved.
_LOCK_BUDGET = 0.9  # A face that used all the error correction would leave none for the faint marks around it.


def draw(task: Task, strength: Strength, previous: Drawing | None = None) -> Drawing:
    """Draw the patterns, then the marks, then run the Weaver.

    Given the `previous` frame's drawing, its patterns and marks are kept and only the Weaver runs again.
    """
    picture = Patterned(task, strength, previous)
    apart = cv2.distanceTransform((~picture.ground.plain).view(np.uint8), cv2.DIST_L2, 3) / CELLS
    may_shade = np.interp(apart, _FROM_PLAIN, (0, 1))
    hidden = _hidden_depths(picture, may_shade[CELLS // 2 :: CELLS, CELLS // 2 :: CELLS])
    may_tone = may_shade * (1 - _TONE_SPARED * picture.protection.priority)
    marks = previous.marks if previous and previous.marks else picture.marks("round", hidden, may_tone)
    return picture.drawing(marks, picture.weaving(marks, hidden))


def _hidden_depths(picture: Patterned, may_shade: np.ndarray) -> np.ndarray:
    """[m, m]: the largest change of luma that is left to the Weaver in each module. A larger one is drawn as a mark."""
    ground, sign = picture.ground, with_quiet_zone(np.where(picture.task.code.shown_dark, -1.0, 1.0), 0)
    in_run = np.interp(sign * cv2.GaussianBlur(sign, (0, 0), 1), _RUN, (0, 1))
    hidden = ground.hidden_depth * (1 + _ON_SUBJECT * ground.priority) * (1 + _IN_RUN * in_run)
    hidden = hidden.clip(max=np.interp(ground.priority, (0, 1), _MOST_HIDDEN)) + may_shade * _SHADING * in_run
    if picture.task.look.dots == "auto":
        return hidden * picture.patterns.hiding
    return hidden.clip(max=np.interp(ground.priority, (0, 1), _HIDDEN_WITH_DOTS))


MEDIUM = Medium(draw, contrast=_CONTRAST, lock_budget=_LOCK_BUDGET, pinpricks=True)

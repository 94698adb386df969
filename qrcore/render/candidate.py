"""A candidate: all that one drawing of a code is made from. It is plain data, so a result can be drawn again."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch

from ..options.making import DEFAULT_BLEND, DEFAULT_LOOK, Blend, Look
from ..picture import Pixels
from ..scanner.locate.view import FrontView
from ..scanner.model.loss import Strength
from ..symbol.code import Code
from ..symbol.frame import Frame

_EXTRA_STRENGTHS = (0, 0.12, 0.28, 0.5, 0.8, 1.3)  # The ladder of strength: each rung adds this much to the robustness.
_SHARE_FOR_OTHER_PART = 0.5  # The part that did not fail, data or patterns, gets this share of the extra strength.


@dataclass(frozen=True, eq=False)
class Warp:
    """The way back into a picture whose code is turned, mirrored or in perspective, and so is drawn from the front."""

    view: FrontView
    picture: Pixels
    frame: Frame  # of the symbol in `picture`
    kept: np.ndarray | None = None  # bool, of the picture's size

    def placed(self, code: Code) -> Code:
        """The code of the front view, where it lies in `picture`."""
        return replace(code, frame=self.frame, keep=self.kept)


@dataclass(frozen=True, eq=False)
class Candidate:
    pictures: Sequence[Pixels]  # one picture or an animation's frames, as they were solved or on their canvas
    code: Code
    look: Look = DEFAULT_LOOK
    # The picture after style transfer. Wu et al.'s method takes the shapes of its modules from it, and the default
    # method draws on it in place of the picture.
    stylized: Pixels | None = None
    blend: Blend = DEFAULT_BLEND
    device: torch.device | None = None
    warp: Warp | None = None
    most_pitch: float | None = None  # For a proof: the drawing is shown at no more pixels per module than this.
    rung: int = 0
    finders_failed: bool = False  # at the rung below

    @property
    def strength(self) -> Strength:
        """The part that failed last time, patterns or data, gets all of the rung's extra strength."""
        robustness, extra = self.code.robustness, _EXTRA_STRENGTHS[self.rung]
        more, less = robustness + extra, robustness + _SHARE_FOR_OTHER_PART * extra
        return Strength(data=less, patterns=more) if self.finders_failed else Strength(data=more, patterns=less)

    def stronger(self, finders_failed: bool = False) -> "Candidate | None":
        """The same on the next rung, if there is one."""
        rung = self.rung + 1
        return replace(self, rung=rung, finders_failed=finders_failed) if rung < len(_EXTRA_STRENGTHS) else None

"""Each module's margin by the scanner model, in a picture that should show a given symbol."""

from dataclasses import dataclass

import numpy as np
import torch

from ...picture import Pixels
from ...picture.colour import own_torch_modes
from ...picture.resize import resize
from ...symbol.code import Code
from ...symbol.frame import QUIET_ZONE
from ...symbol.layout import Role
from ..decode.camera import to_grey
from .grid import canvas_grid, without_quiet_zone
from .sampling import Thresholds, scanner

LEAST_ROOM = 1  # With fewer modules of quiet zone than this, a dark page merges with the finders.

_FAULTY = 0.2  # A finder's cross, or the quiet zone beside it, is reported if more than this share of it misreads.
_BESIDE_A_FINDER = 17  # This many modules of the quiet zone's first ring lie around a finder.
_MEAN_THRESHOLDS = Thresholds._fields.index("edges")  # Margins use the thresholds before this one, which are means.
_CORNERS = {"top left": (0, 0), "top right": (0, 1), "bottom left": (1, 0), "bottom right": (1, 1)}


@dataclass(frozen=True, eq=False)
class Inspection:
    """The margins of one code's modules in one picture."""

    code: Code
    margins: np.ndarray  # [n, n]: the luma by which each module clears its threshold. A negative one reads wrong
    tones: np.ndarray  # [n + 2, n + 2]: the luma of each module, and of the quiet zone's inner ring

    def correction_left(self, needed: float = 0) -> float:
        """The unused share of the worst block's error correction, or 0 if a block cannot be corrected.

        A module with less margin than `needed` counts as wrong.
        """
        return max(1 - self.code.symbol.correction_used(self.margins < needed), 0)

    def faults(self, needed: float) -> tuple[str, ...]:
        """Sentences that report finders with less margin than `needed`, and a quiet zone that is missing or dark."""
        # Detectors scan lines through a finder's middle, so only those count. This suits round finders too.
        middle = np.abs(np.arange(7) - 3) <= 1
        cross = middle[:, None] | middle
        finders = self._finders()
        faint = [name for name, at in finders.items() if np.mean(self.margins[at][cross] < needed) > _FAULTY]
        faults = [f"The finder is faint or damaged: {', '.join(faint)}."] if faint else []
        if room(self.code) < LEAST_ROOM:
            faults.append("The quiet zone is cut off.")
        elif len(self.dark_quiet_zone()) > _FAULTY * _BESIDE_A_FINDER:
            faults.append(f"The quiet zone is too {'light' if self.code.inverted else 'dark'} beside the finders.")
        return tuple(faults)

    def dark_quiet_zone(self) -> np.ndarray:
        """The (row, column) of each quiet zone module beside a finder that is nearer the finder's dark tone."""
        dark = np.zeros(self.tones.shape, bool)
        for rows, columns in self._finders().values():
            tones, is_dark = self.tones[1:-1, 1:-1][rows, columns], self.code.symbol.modules[rows, columns]
            around = np.s_[rows.start : rows.stop + 2, columns.start : columns.stop + 2]
            middle = (tones[is_dark].mean() + tones[~is_dark].mean()) / 2
            dark[around] = (self.tones[around] < middle) ^ self.code.inverted
        dark[1:-1, 1:-1] = False
        return np.argwhere(dark) - 1

    def _finders(self) -> dict[str, tuple[slice, slice]]:
        symbol = self.code.symbol
        ends = (slice(0, 7), slice(symbol.size - 7, symbol.size))
        squares = {name: (ends[row], ends[column]) for name, (row, column) in _CORNERS.items()}
        return {name: at for name, at in squares.items() if symbol.roles[at][0, 0] == Role.FINDER}


def inspect(pixels: Pixels, code: Code) -> Inspection:
    """`pixels` is the code's canvas."""
    with own_torch_modes(torch.device("cpu")):
        grid = canvas_grid(torch.from_numpy(to_grey(pixels)).float() / 255, code)
        seen = scanner(code.symbol.size, grid.device).sample(grid)
        lead = without_quiet_zone((seen.far + seen.near) / 2 - seen.thresholds[:_MEAN_THRESHOLDS].mean(0)).numpy()
    margins = np.where(code.shown_dark, -lead, lead)
    across, spare = code.symbol.size + 2 * QUIET_ZONE, QUIET_ZONE - 1
    return Inspection(
        code, margins, resize(grid.numpy(), (across, across))[spare : across - spare, spare : across - spare]
    )


def room(code: Code) -> float:
    """Modules from the symbol to the canvas's nearest edge, to the nearest pixel."""
    (left, top, right, bottom), (width, height) = code.frame.box, code.frame.size
    return (min(left, top, width - right, height - bottom) + 1) / code.pitch

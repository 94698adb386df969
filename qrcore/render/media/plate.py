"""Fitting a printed medium's plate to a code.

The fit swells and thins the strokes, which is what a camera sees from far away. It also nudges them sideways, so that
close up a stroke crosses the centre of each dark module, and a gap the centre of each light one.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ...picture.resize import resize
from ...scanner.model.grid import FINE_CELLS, centres, gaussian_rows
from ...scanner.model.loss import Strength
from ...symbol.frame import QUIET_ZONE
from ..fit import Parameter, fit
from .swells import Dots, Lines, places, sample
from .take import Take, leeway

_KNOTS = 3  # The swell and the nudge have this many values to a module.
_BORDER = QUIET_ZONE * _KNOTS
_NUDGE_BLUR = 0.45  # The width, in modules, of the Gaussian that interpolates the nudges.
_SWELL_COST, _NUDGE_COST = 0.75, 0.5  # Against the scanner loss. More keeps more of the picture.
_LIKENESS = 20.0  # The cost of changing the picture's thumbnail.
_PRIORITY_COST = 3.0  # A swell costs this much more where the priority is white.
_MOST_SWELL, _SWELL_RATE, _STEPS = 3, 0.35, 30
_SHARPNESS = 5.0  # While it is fitted, a stroke's edge is a sigmoid this steep, which is about one cell wide.


class Screen(NamedTuple):
    """The strokes of a printed medium. Its arrays cover the sheet."""

    levels: np.ndarray  # the share of paper above which each pixel is paper, spread evenly over 0..1
    strokes: Lines | Dots
    nudge: float  # the most that a stroke may be moved sideways, in modules
    gap: float  # A swell leaves this share of paper between strokes, and of ink between gaps, so that none merge.


@dataclass(frozen=True, eq=False)
class Plate:
    """A picture and its screen. The arrays cover the sheet."""

    take: Take
    screen: Screen
    share: np.ndarray  # the share of each area that is light. Beyond 0..1, the area is solid
    free: np.ndarray  # 1 where strokes may swell
    most: np.ndarray  # the most that they may swell, as a share of their spacing
    light: np.ndarray  # the light that each pixel gives where the screen leaves it dark
    gain: np.ndarray  # how much more it gives where the screen leaves it light

    def fitted(self, strength: Strength) -> np.ndarray:
        """A field over the sheet that is positive where the fitted print is light."""
        device, nudge, gap = self.take.task.device, self.screen.nudge, self.screen.gap * leeway(strength)
        cut = self._cutter(FINE_CELLS, gap, device)
        light, gain = (self._sampled(array, FINE_CELLS, device) for array in (self.light, self.gain))
        light += 1e-4  # The square root below has no slope at black.
        weights = 1 + _PRIORITY_COST * self._sampled(self.take.exposure.priority, _KNOTS, device).square()

        def grid(swells: Tensor, nudges: Tensor) -> Tensor:
            return torch.addcmul(light, gain, torch.sigmoid(_SHARPNESS * cut(swells, nudges))).sqrt()

        def cost(swells: Tensor, nudges: Tensor) -> Tensor:
            return (_SWELL_COST * (weights * swells.square()).sum() + _NUDGE_COST * nudges.square().sum()) / _KNOTS**2

        # Nothing moves outside the symbol, so that the strokes join up with those beyond the quiet zone.
        inside = F.pad(torch.ones_like(weights[_BORDER:-_BORDER, _BORDER:-_BORDER]), (_BORDER,) * 4)
        swells, nudges = _MOST_SWELL * inside, nudge * torch.stack([inside, inside])
        parameters = Parameter(-swells, swells, _SWELL_RATE), Parameter(-nudges, nudges, nudge / 8)
        loss = self.take.loss(strength, grid(0 * swells, 0 * nudges), _LIKENESS)
        values = fit(loss, grid, cost, parameters, _STEPS)
        field = (self.share - self.screen.levels).astype(np.float32)
        field[self.take.sheet.around_symbol()] = self._cutter(self.take.sheet.pitch, gap, device)(*values).cpu().numpy()
        return field

    def _cutter(self, per_module: int, gap: float, device: torch.device) -> Callable[[Tensor, Tensor], Tensor]:
        """The function from the swells and the nudges to the field, over the symbol and its quiet zone."""
        at, knots = (centres(self.take.sheet.modules, count, device) for count in (per_module, _KNOTS))
        share, free, most = (self._sampled(array, per_module, device) for array in (self.share, self.free, self.most))
        room_above, room_below = ((room - gap).relu().minimum(most) + 0.02 for room in (1 - share, share))
        levels = at.new_tensor(self.screen.levels[self.take.sheet.around_symbol()])
        to_nudge, unmoved = gaussian_rows(at, knots, _NUDGE_BLUR), places(at)
        spread = self.screen.strokes.spread(self.take.sheet, knots, at)

        def cut(swells: Tensor, nudges: Tensor) -> Tensor:
            moved = unmoved + (to_nudge @ nudges @ to_nudge.T).permute(1, 2, 0)
            swell = free * spread(swells, moved)
            room = torch.where(swell > 0, room_above, room_below)
            return (
                torch.addcmul(share, room, torch.tanh(swell / room)) - sample(levels[None], moved, self.take.sheet)[0]
            )

        return cut

    def _sampled(self, array: np.ndarray, per_module: int, device: torch.device) -> Tensor:
        part = array[self.take.sheet.around_symbol()]
        small = resize(part, (len(part) // self.take.sheet.pitch * per_module,) * 2)
        return torch.tensor(small, dtype=torch.float32, device=device)

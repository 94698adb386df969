"""Fitting a printed medium's plate to a code, by swelling and thinning its strokes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ...picture.resize import resize
from ...scanner.model.grid import CELLS, centres
from ...scanner.model.loss import Strength
from ...symbol.frame import QUIET_ZONE
from ..fit import Parameter, fit
from .swells import Dots, Lines
from .take import Take, leeway

_KNOTS = 3  # The swell has this many values to a module.
_BORDER = QUIET_ZONE * _KNOTS
_SWELL_COST = 0.2  # Against the scanner loss. More keeps more of the picture.
_LIKENESS = 80.0  # The cost of changing the picture's thumbnail.
_PRIORITY_COST = 8.0  # A swell costs this much more where the priority is white.
_MOST_SWELL, _SWELL_RATE, _STEPS = 3, 0.45, 18
_SOFTNESS = 0.2  # While it is fitted, a stroke's edge is at least this soft, so that a solid area has a slope too.


class Screen(NamedTuple):
    """The strokes of a printed medium. Its arrays cover the sheet."""

    levels: np.ndarray  # the share of paper above which each pixel is paper, spread evenly over 0..1
    strokes: Lines | Dots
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
        device, gap = self.take.task.device, self.screen.gap * leeway(strength)
        field = (self.share - self.screen.levels).astype(np.float32)
        light, gain, mean, square = (
            self._sampled(array, CELLS, device) for array in (self.light, self.gain, field, field**2)
        )
        light += 1e-4  # The square root below has no slope at black.
        # A cell may hold several strokes. Its share of light follows from the mean and the spread of its field.
        steepness = 1.7 * (square - mean**2 + _SOFTNESS**2).rsqrt()
        weights = (
            _SWELL_COST
            / _KNOTS**2
            * (1 + _PRIORITY_COST * self._sampled(self.take.exposure.priority, _KNOTS, device) ** 2)
        )
        swell = self._swell(CELLS, gap, device)

        def grid(swells: Tensor) -> Tensor:
            return torch.addcmul(light, gain, torch.sigmoid(steepness * (mean + swell(swells)))).sqrt()

        most = _MOST_SWELL * F.pad(torch.ones_like(weights[_BORDER:-_BORDER, _BORDER:-_BORDER]), (_BORDER,) * 4)
        loss = self.take.loss(strength, grid(0 * most), _LIKENESS)
        parameters = [Parameter(-most, most, _SWELL_RATE)]
        [swells] = fit(loss, grid, lambda swells: (weights * swells.square()).sum(), parameters, _STEPS)
        pitch = self.take.sheet.pitch
        inside = slice(QUIET_ZONE * pitch, -QUIET_ZONE * pitch)
        return field + self.take.echoed(self._swell(pitch, gap, device)(swells)[inside, inside].cpu().numpy())

    def _swell(self, per_module: int, gap: float, device: torch.device) -> Callable[[Tensor], Tensor]:
        """The function from the knots' swells to what they add to the field, over the symbol and its quiet zone."""
        at, knots = (centres(self.take.sheet.modules, count, device) for count in (per_module, _KNOTS))
        share, free, most = (self._sampled(array, per_module, device) for array in (self.share, self.free, self.most))
        room_above, room_below = ((room - gap).relu().minimum(most) + 0.02 for room in (1 - share, share))
        spread = self.screen.strokes.spread(self.take.sheet, knots, at)

        def within_room(swells: Tensor) -> Tensor:
            swell = free * spread(swells)
            room = torch.where(swell > 0, room_above, room_below)
            return room * torch.tanh(swell / room)

        return within_room

    def _sampled(self, array: np.ndarray, per_module: int, device: torch.device) -> Tensor:
        part = array[self.take.sheet.around_symbol()]
        small = resize(part, (len(part) // self.take.sheet.pitch * per_module,) * 2)
        return torch.tensor(small, dtype=torch.float32, device=device)

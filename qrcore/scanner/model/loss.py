"""What the scanner model makes of a picture that should show a given symbol.

The figures were fitted against real decoders on simulated photographs, for the least LPIPS at a given scan.
"""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ...symbol.code import Symbol
from ...symbol.frame import QUIET_ZONE
from ...symbol.layout import Role
from .grid import with_quiet_zone, without_quiet_zone
from .sampling import LEAST_SCATTER, scanner, unflared


@dataclass(frozen=True)
class Demand:
    """Robustness asked of the data modules and of the patterns that a detector looks for. It may pass 1."""

    data: float
    patterns: float


class _Need(NamedTuple):
    """What one kind of module needs at robustness 0.5."""

    light: float  # luma by which a light one should clear the threshold
    dark: float
    scatter: float  # standard deviations of its texture that it should clear too
    weight: float


_DATA = _Need(0.047, 0.055, 1, 1)
_TIMING = _Need(0.08, 0.028, 1, 1.2)  # OpenCV counts its transitions, and nothing corrects a wrong one
_FINDER = _Need(0.1, 0.13, 0, 1.5)
_ALIGNMENT = _Need(0.053, 0.074, 0, 1.1)
_QUIET = _Need(0.04, 0, 0.4, 0.1)
_BESIDE_A_FINDER = _Need(0.08, 0, 0.4, 1.1)
_CORNER = 0.074  # luma on top, for a finder's corners: blur wears them away, and quirc takes its grid from them

# Of each of `Sight.thresholds`, against the far sample and against the near one.
_WEIGHTS = ((0.64, 1, 1.5, 0, 0, 0), (1.5, 2.5, 2.6, 0.48, 0.3, 1.2))
_NOISE = 0.018  # luma over which a shortfall sets in
_HIDDEN = 0.7  # standard deviations of its texture by which a module's middle may be pushed: a flat one gets no dot

# Robustness, and the effort that it stands for: each further read costs more, and even 0 must scan.
_DIAL = (0, 0.2, 0.5, 0.9, 3), (-0.45, -0.42, 0, 0.7, 7)
_FOR_SIZE = (37, 61), (0, 0.25)  # modules across, and robustness on top: a camera has fewer pixels for each

# For each unit of effort.
_MORE_DATA_MARGIN, _MORE_PATTERN_MARGIN = 0.07, 0.15  # luma
_MORE_WEIGHT = 1.5  # as a logarithm


class Risk:
    """Called on a working grid, a differentiable loss: how far the modules fall short of the margins demanded.

    `counted` is [m, m], and False for a module that is not drawn as the symbol has it.
    """

    def __init__(self, symbol: Symbol, demand: Demand, device: torch.device, counted: Tensor | None = None) -> None:
        is_dark, solid = with_quiet_zone(symbol.modules, False), with_quiet_zone(symbol.solid, True)
        light, dark, scatter, weight = _needs(symbol)
        asked = np.where(solid, demand.patterns, demand.data) + np.interp(symbol.size, *_FOR_SIZE)
        more = np.interp(asked, *_DIAL)
        margin = np.where(is_dark, dark, light) + more * np.where(solid, _MORE_PATTERN_MARGIN, _MORE_DATA_MARGIN)
        fields = np.stack([1 - 2 * is_dark, margin, scatter, weight * np.exp(_MORE_WEIGHT * more)])
        self._sign, self._margin, self._scatter, weights = torch.tensor(fields, dtype=torch.float32, device=device)
        self._weights = weights.new_tensor(_WEIGHTS)[..., None, None] * weights * (1 if counted is None else counted)
        self._hidden = _HIDDEN * (2 * demand.data) ** 2
        self._scanner = scanner(symbol.size, device)

    def __call__(self, grid: Tensor) -> Tensor:
        sight, sign = self._scanner.see(grid), self._sign
        needed = self._margin + torch.stack([-sign * sight.far, self._scatter * sight.scatter - sign * sight.near])
        return (self._weights * F.softplus(needed[:, None] + sign * sight.thresholds, 1 / _NOISE)).sum()

    def margins(self, grid: Tensor) -> Tensor:
        """[n, n]: the luma by which each module leads a common decoder's threshold. Negative reads wrong."""
        sight = self._scanner.see(grid)
        return without_quiet_zone(self._sign * ((sight.far + sight.near) / 2 - sight.thresholds[:4].mean(0)))

    def bounds(self, grid: Tensor) -> Tensor:
        """[2, m, m]: the least and the most luma for any one pixel in a module's middle.

        A decoder that is given the file itself has no lens to blur the texture that is finer than the grid.
        """
        sight, is_light = self._scanner.see(grid), self._sign > 0
        lead = (self._sign * (sight.near - sight.thresholds)).amin(0)
        texture = sight.scatter - LEAST_SCATTER  # which moves a threshold of mid-ranges too
        leeway = (lead - self._margin / 2 - texture).maximum(-self._hidden * texture)
        bound = unflared(sight.near - self._sign * leeway)
        return torch.stack([torch.where(is_light, bound, 0), torch.where(is_light, 1, bound)])


def _needs(symbol: Symbol) -> np.ndarray:
    """[4, m, m]: the fields of each module's `_Need`."""
    finder = with_quiet_zone(symbol.roles == Role.FINDER, False).astype(np.float32)
    by_role = {Role.FINDER: _FINDER, Role.SEPARATOR: _FINDER, Role.ALIGNMENT: _ALIGNMENT, Role.TIMING: _TIMING}
    beside = cv2.dilate(finder, np.ones((2 * QUIET_ZONE + 1,) * 2)) > 0
    needs = np.where(beside[..., None], _BESIDE_A_FINDER, _QUIET)
    needs[QUIET_ZONE:-QUIET_ZONE, QUIET_ZONE:-QUIET_ZONE] = np.array([by_role.get(r, _DATA) for r in Role])[
        symbol.roles
    ]
    needs[..., 1] += _CORNER * finder * (cv2.blur(finder, (3, 3)) < 0.5)
    return needs.transpose(2, 0, 1)

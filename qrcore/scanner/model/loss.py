"""The scanner loss: how far the modules of a picture fall short of the margins that decoders need.

The Weaver was trained on this loss, so a large change to it calls for training again (see training/).
"""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ...picture.resize import resize
from ...symbol.code import Code, Symbol
from ...symbol.frame import QUIET_ZONE
from ...symbol.layout import Role
from .grid import with_quiet_zone
from .sampling import Thresholds, scanner


@dataclass(frozen=True)
class Strength:
    """The robustness asked of the data modules, and of the patterns that a detector looks for. Either may exceed 1."""

    data: float
    patterns: float


class Requirement(NamedTuple):
    """What one kind of module needs, before the robustness adds to it."""

    light_margin: float  # the luma by which a light module should clear the threshold
    dark_margin: float
    scatter: float  # standard deviations of the module's own texture, which it should clear as well
    weight: float


_DATA = Requirement(0.035, 0.075, 0.5, 1)
_TIMING = Requirement(0.08, 0.065, 1, 1.2)  # OpenCV counts its transitions, and nothing corrects a wrong one.
_FINDER = Requirement(0.1, 0.13, 0, 1.5)
_ALIGNMENT = Requirement(0.053, 0.074, 0, 1.1)
_QUIET_ZONE = Requirement(0.04, 0, 0.4, 0.1)
_BESIDE_A_FINDER = Requirement(0.08, 0, 0.4, 1.1)
_CORNER_MARGIN = 0.074  # Extra luma for a finder's corners. Blur wears them away, and quirc takes its grid from them.

# Woven patterns are already in the picture when the loss is applied, so it asks only for what decoders need.
_WOVEN_PATTERN = Requirement(0.03, 0.03, 0.3, 0.9)
_WOVEN_QUIET_ZONE = Requirement(0, 0, 0.3, 0.01)
_WOVEN_RELIEF = {"L": 0, "M": 0.025, "Q": 0.035, "H": 0.045}  # Higher levels need this much less margin.
# With no alignment pattern, zxing-cpp and ZBar look for a light edge along the two sides of the finderless corner.
_VERSION_1_EDGE = Requirement(0.03, 0, 1, 1.5)

# How much each threshold counts, for a photograph taken from far away and for one taken close up.
_FAR_WEIGHTS = Thresholds(light_page=0.08, dark_page=0.14, local=1.5, overall=0, edges=0, classic=0)
_NEAR_WEIGHTS = Thresholds(light_page=0.14, dark_page=0.26, local=0.8, overall=0.12, edges=0.8, classic=0.5)
_RISE = 1.25  # A light module clears this many times what dot gain adds to its threshold.
_NOISE = 0.018  # In luma: the width of the soft edge between enough margin and too little.
_SQUARED_FROM = 0.02  # A larger shortfall counts as its square, so that even a hard module gets corrected.

# Strokes are seen from a distance and sharply. Each view adds this to the margin, and weighs the thresholds so.
_STROKE_MARGINS = (0.03, 0.04), (-0.025, 0.005)  # For a light module, and for a dark one.
_STROKE_WEIGHTS = (
    Thresholds(light_page=0.25, dark_page=0.15, local=1.1, overall=0, edges=0.4, classic=0),
    Thresholds(light_page=0.25, dark_page=0.2, local=1.4, overall=0.1, edges=0.5, classic=0.2),
)
_WORST = 0.03  # In luma: sharp samples within about this much of a module's worst one count too.
_LOCKED_WEIGHT = 0.1  # A locked module can be helped only by changing its surroundings, which draws a halo.

# Effort is the scale on which robustness acts: it adds to each margin and multiplies each weight. These two tables give
# the effort for each robustness, and what is added for a wider symbol, whose modules get fewer of a camera's pixels.
_EFFORT_FOR_ROBUSTNESS = (0, 0.2, 0.5, 0.9, 3), (-0.36, -0.16, 0.34, 0.82, 7)
_EFFORT_FOR_SIZE = (33, 41, 61), (0, 0.2, 0.4)
_DATA_MARGIN_PER_EFFORT, _PATTERN_MARGIN_PER_EFFORT = 0.07, 0.15
_EFFORT_PER_PRIORITY = 0.35  # Effort moves from the subject to the rest, and error correction covers the difference.
_LOG_WEIGHT_PER_EFFORT = 1.5
_MOST_WEIGHTED_EFFORT = 1.3  # Past this only the margins grow, since the Weaver was not trained on steeper gradients.


class ScanLoss:
    """The loss for one code. Called on a working grid, it gives a differentiable scalar."""

    def __init__(self, code: Code, strength: Strength, device: torch.device, woven: bool = False) -> None:
        symbol = code.symbol
        dark, solid = with_quiet_zone(symbol.modules, False), with_quiet_zone(symbol.solid, True)
        light_margin, dark_margin, scatter, weight = _woven_requirements(code) if woven else _requirements(symbol)
        priority = with_quiet_zone(resize(code.priority, symbol.modules.shape), 0)
        spared = _EFFORT_PER_PRIORITY * (priority**2 - np.mean(priority[~solid] ** 2))
        asked = np.where(solid, effort(strength.patterns, symbol), effort(strength.data, symbol) - spared)
        margin = np.where(dark, dark_margin, light_margin)
        margin += asked * np.where(solid, _PATTERN_MARGIN_PER_EFFORT, _DATA_MARGIN_PER_EFFORT)
        weight *= np.exp(_LOG_WEIGHT_PER_EFFORT * asked.clip(max=_MOST_WEIGHTED_EFFORT))
        if code.lock is not None:
            locked = resize(code.lock.area.astype(np.float32), symbol.modules.shape)
            kept = np.where((locked > 0.5) & ~symbol.finders, _LOCKED_WEIGHT, 1) * ~code.lock.given_up
            weight *= with_quiet_zone(kept, 1)
        fields = np.stack([1 - 2 * (dark ^ code.inverted), margin, scatter, weight])
        # `sign` is [m, m]: 1 for a module that is shown light, and -1 for one that is shown dark.
        self.sign, self._margin, self._scatter, weights = torch.tensor(fields, dtype=torch.float32, device=device)
        self._weights = weights.new_tensor([_FAR_WEIGHTS, _NEAR_WEIGHTS])[..., None, None] * weights
        self._stroke_weights = weights.new_tensor(_STROKE_WEIGHTS)[..., None, None] * weights
        self._stroke_margins = weights.new_tensor(_STROKE_MARGINS)[:, (self.sign < 0).long()]
        self.scanner = scanner(symbol.size, device)

    def __call__(self, grid: Tensor) -> Tensor:
        return self.of_readings(self.scanner.readings(grid))

    def of_readings(self, readings: Tensor) -> Tensor:
        """The loss of `Scanner.readings`. Fitting these is much quicker than fitting a grid."""
        seen, sign = self.scanner.with_thresholds(readings), self.sign
        needed = torch.stack([-sign * seen.far, self._scatter * seen.scatter - sign * seen.near])
        needed = needed + sign.relu() * _RISE * self.scanner.rise_in_print(seen.near)
        return self._total(needed, seen.thresholds, self._weights)

    def of_strokes(self, grid: Tensor) -> Tensor:
        """The loss of a redrawn picture. Strokes are not noise: what counts is whether one lies where a sample may."""
        far, sharp, thresholds = self.scanner.sample_strokes(grid)
        worst = _WORST * torch.logsumexp(-self.sign / _WORST * sharp, 0)
        needed = self._stroke_margins + torch.stack([-self.sign * far, worst])
        return self._total(needed, thresholds, self._stroke_weights)

    def _total(self, needed: Tensor, thresholds: Tensor, weights: Tensor) -> Tensor:
        shortfall = F.softplus((self._margin + needed)[:, None] + self.sign * thresholds, 1 / _NOISE)
        return (weights * shortfall * (1 + shortfall / _SQUARED_FROM)).sum()


def effort(robustness: float, symbol: Symbol) -> float:
    """The effort that a robustness asks for on this symbol. Margins grow in proportion to it."""
    return float(np.interp(robustness, *_EFFORT_FOR_ROBUSTNESS) + np.interp(symbol.size, *_EFFORT_FOR_SIZE))


def _requirements(symbol: Symbol) -> np.ndarray:
    """[4, m, m]: the fields of each module's `Requirement`."""
    finder = with_quiet_zone(symbol.roles == Role.FINDER, False).astype(np.float32)
    by_role = {Role.FINDER: _FINDER, Role.SEPARATOR: _FINDER, Role.ALIGNMENT: _ALIGNMENT, Role.TIMING: _TIMING}
    beside = cv2.dilate(finder, np.ones((2 * QUIET_ZONE + 1,) * 2)) > 0
    fields = np.where(beside[..., None], _BESIDE_A_FINDER, _QUIET_ZONE)
    inside = slice(QUIET_ZONE, -QUIET_ZONE)
    fields[inside, inside] = np.array([by_role.get(role, _DATA) for role in Role])[symbol.roles]
    fields[..., 1] += _CORNER_MARGIN * finder * (cv2.blur(finder, (3, 3)) < 0.5)
    return fields.transpose(2, 0, 1)


def _woven_requirements(code: Code) -> np.ndarray:
    """As `_requirements`, for patterns that are part of the artwork and have no border around them."""
    symbol, is_spent = code.symbol, code.lock is not None and code.lock.given_up.any()
    relief = 0 if is_spent else _WOVEN_RELIEF[symbol.level]
    data = _DATA._replace(light_margin=_DATA.light_margin - relief, dark_margin=_DATA.dark_margin - relief)
    upright = np.full((symbol.size + 2 * QUIET_ZONE,) * 2 + (len(data),), _WOVEN_QUIET_ZONE)
    if symbol.version == 1:
        sides = slice(QUIET_ZONE - 1, 1 - QUIET_ZONE)
        upright[-QUIET_ZONE, sides] = upright[sides, -QUIET_ZONE] = _VERSION_1_EDGE
    fields, inside = np.rot90(upright, symbol.turns), slice(QUIET_ZONE, -QUIET_ZONE)
    fields[inside, inside] = np.where(symbol.solid[..., None], _WOVEN_PATTERN, data)
    return fields.transpose(2, 0, 1)

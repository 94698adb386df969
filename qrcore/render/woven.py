"""Woven patterns: finders and alignment patterns pressed into the artwork, with no paint of their own.

Detectors need little of a finder. zxing-cpp wants its rings closed, with no speck on the wrong side of the threshold,
and a thin light rim around them. ZBar wants no stray edge along a cross through its centre. Both want the rings' edges
in the right place, but neither needs much contrast, or square corners. So each pixel keeps its hue, its tone moves only
where it falls short, and texture is limited, most of all along that cross.

BoofCV traces a finder's outline, at a threshold that a white page around the picture raises. So the rim must be
unbroken and lighter than mid-grey, even on dark artwork.
"""

from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ..picture.colour import luma
from ..picture.masks import grown
from ..scanner.model.grid import CELLS, centres, gaussian_rows, with_quiet_zone
from ..scanner.model.loss import effort
from ..symbol.code import Code, Symbol
from ..symbol.layout import pattern_centres
from .repaint import Painter
from .weaver import enlarging, working_grid

# The cross is the two lines that detectors scan through a finder's centre.
_CONTRAST, _CONTRAST_PER_EFFORT, _MOST_CONTRAST = 0.24, 0.24, 0.8  # The least luma between a pattern's dark and light.
_MIDDLE_RANGE = 0.5, 0.7  # The luma midway between the two is kept within this range.
_SHORTFALL_KEPT = 0.08  # A tone that falls short keeps this share of its shortfall, so that the artwork shows through.
_VARIATION_ON_CROSS = 0.3  # Along the cross, a tone keeps this share of its difference from its ring's mean.
_TEXTURE, _TEXTURE_ON_CROSS = 0.08, 0.003  # The largest amplitude, in luma, that texture keeps.
_CORE_CALMING = 0.7  # A finder's core is smoothed this much as the cross is, since zxing-cpp sees its texture as holes.
_PLAIN_EFFORT = 0.3, 2.5  # Over this range of effort, the smoothing spreads from the cross to the whole pattern.
_IN_QUIET_ZONE = 0.25  # The share of the Weaver's change that is made in the quiet zone, away from the finders.

# In modules.
_NEAR = 2  # The Weaver works at full strength within this distance of a finder.
_CROSS_WIDTH = 0.75  # The cross reaches this far to each side of a finder's centre.
_RIM = 0.7, 1.0  # A pattern fades out between these distances past its outermost edge.
_EDGE = 0.1  # The width of a ring's edge.
_GRAIN, _RING_WINDOW, _SURROUNDINGS = 0.17, 1.5, 2.5  # The blurs that give the local tone, a ring's, and the threshold.

# Rings are superellipses of this power, unless the artwork has drawn them square. Version 1 has no alignment pattern,
# so decoders take a tilted symbol's shape from its finders' sides, which must be straight.
_ROUNDNESS, _VERSION_1_ROUNDNESS = 5, 30


class _Geometry(NamedTuple):
    """Fields on the working grid."""

    square: np.ndarray  # modules from the nearest edge of a square ring: negative in the symbol's dark rings
    rounded: np.ndarray  # the same for rounded rings
    share: np.ndarray  # how much of the change is made
    cross: np.ndarray  # 1 where detectors scan through a finder


class WovenPatterns:
    """Presses one code's patterns into a picture."""

    def __init__(self, code: Code, strength: float, free: np.ndarray, device: torch.device) -> None:
        asked = effort(strength, code.symbol)
        square, rounded, share, cross = _geometry(code.symbol, free)
        cross, sign = np.maximum(cross, np.interp(asked, _PLAIN_EFFORT, (0, 1))), 1 - 2 * code.inverted
        fields = torch.tensor(
            np.stack([sign * square, sign * rounded, share, cross]), dtype=torch.float32, device=device
        )
        self._square, self._rounded, self._share, self._cross = fields
        self._sides = fields.new_tensor([-1, 1])[:, None, None]  # dark, then light
        self._half_contrast = min(_CONTRAST + _CONTRAST_PER_EFFORT * asked, _MOST_CONTRAST) / 2
        cells = centres(code.symbol.size, CELLS, device)
        self._blurs = [gaussian_rows(cells, cells, sigma) for sigma in (_GRAIN, _RING_WINDOW, _SURROUNDINGS)]

    def painter(self, rgb: Tensor) -> Painter:
        """The painter for a picture that is given at the Weaver's pitch.

        The tones of dark and light rings are measured separately, so that sharp rings stay sharp.
        """
        grid, sides, (grain, window, around) = working_grid(rgb), self._sides, self._blurs
        middle = (around @ grid @ around.T).clamp(*_MIDDLE_RANGE)
        # Square and rounded rings differ only in their corners, which show how the artwork has drawn them.
        corners = self._square.sign() * (self._square * self._rounded < 0)
        squareness = _weighted_blur(window, corners * (grid - middle), corners.abs()) / self._half_contrast
        depths = torch.lerp(self._rounded, self._square, (2 * squareness - 1).clamp(0, 1))
        weights = self._share * (sides * depths > 1 / CELLS)  # Cells on an edge mix both sides.
        tones, rings = (_weighted_blur(blur, grid, weights) for blur in (grain, window))
        needed = middle + sides * self._half_contrast
        needed = needed + sides * self._cross * (sides * (rings - needed)).relu()
        kept = 1 + (_VARIATION_ON_CROSS - 1) * self._cross
        moved = needed + kept * sides * F.leaky_relu(sides * (tones - needed), _SHORTFALL_KEPT)
        texture = _TEXTURE + (_TEXTURE_ON_CROSS - _TEXTURE) * self._cross
        fields = torch.cat([tones, moved, torch.stack([depths, self._share, texture])])

        def paint(rgb: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
            down, across = (enlarging(at, len(grid)) for at in (rows, columns))
            dark, light, dark_moved, light_moved, depth, share, limit = down @ fields @ across.T
            grey, is_light = luma(rgb), (depth / _EDGE + 0.5).clamp_(0, 1)
            detail = limit * torch.tanh((grey - torch.lerp(dark, light, is_light)) / limit)
            return torch.addcmul(rgb, share, torch.lerp(dark_moved, light_moved, is_light) + detail - grey)

        return paint


def weaving_share(symbol: Symbol) -> np.ndarray:
    """[m, m]: the share of its change that the Weaver makes. In full, it would turn the quiet zone into a frame."""
    needed = with_quiet_zone(symbol.finders | (symbol.version == 1), False)
    return np.where(with_quiet_zone(np.ones_like(symbol.modules), False) | grown(needed, _NEAR), 1, _IN_QUIET_ZONE)


def _weighted_blur(blur: Tensor, values: Tensor, weights: Tensor) -> Tensor:
    weights = weights + 1e-4
    return (blur @ (weights * values) @ blur.T) / (blur @ weights @ blur.T)


def _geometry(symbol: Symbol, free: np.ndarray) -> _Geometry:
    """No alignment pattern is drawn where `free` is 0, as in a locked area. Finders always are."""
    at = centres(symbol.size, CELLS).numpy().astype(float)
    whole = _Geometry(*np.ones((2, *free.shape)), *np.zeros((2, *free.shape)))
    power = _VERSION_1_ROUNDNESS if symbol.version == 1 else _ROUNDNESS
    for row, column, is_finder in pattern_centres(symbol.version, symbol.turns):
        # Of an alignment pattern, decoders need only the centre, the light ring and a dark rim.
        edges = np.array([1.5, 2.5, 3.5] if is_finder else [0.5, 1.5])
        rows, columns = (np.flatnonzero(np.abs(at - middle - 0.5) < edges[-1] + 1) for middle in (row, column))
        area = np.ix_(rows, columns)
        down, across = np.abs(at[rows, None] - row - 0.5), np.abs(at[columns] - column - 0.5)
        square, rounded = np.maximum(down, across), (down**power + across**power) ** (1 / power)
        whole.square[area], whole.rounded[area] = _depth(square, edges), _depth(rounded, edges)
        share = np.interp(rounded, edges[-1] + _RIM, (1, 0))
        whole.share[area] = share * (1 if is_finder else free[area])
        cross = np.exp(-((np.minimum(down, across) / _CROSS_WIDTH) ** 4))
        whole.cross[area] = is_finder * np.maximum(cross, _CORE_CALMING * (square < edges[0]))
    return whole


def _depth(radius: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """The signed distance from the nearest of a pattern's `edges`. The core is dark, and the rings alternate."""
    return np.abs(radius[..., None] - edges).min(-1) * np.where(np.digitize(radius, edges) % 2, 1, -1)

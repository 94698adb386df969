"""One differentiable model of how decoders blur, sample and threshold.

Every decoder compares a sample of a module with a threshold. They differ in the threshold:

- wide: ZBar takes the mean of a window of about a third of the picture. At the symbol's edge that takes in the page,
  light or dark.
- local: OpenCV takes a Gaussian mean over a few modules. So, in effect, does ZXing from a distance.
- overall: quirc takes one threshold for all that it sees.
- edges: close up, zxing-cpp averages the mid-ranges of the blocks around a module, and skips those that are flat.
- classic: the older ZXing, which web pages run, lets flat blocks count too, in part.
"""

from functools import lru_cache
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from ..decode.camera import DARK_PAGE, LIGHT_PAGE
from .grid import CELLS, centres, gaussian_rows

# Standard deviations, in modules.
_FAR_BLUR = 0.23  # of the lens
_NEAR_BLUR = 0.17  # close up, it is the decoder's grid that wanders
_LOCAL, _BLOCKS = 2.8, 1.5

LEAST_SCATTER = 0.01  # luma: a camera's own noise
_BLACK = 0.04  # the light that black still gives, through flare and on paper: more widens margins in dark parts
_WIDE = 0.38  # of the picture's side
_FLAT = 0.1  # luma, for the 24 levels that ZXing asks of a block in a photograph
_CLASSIC = 0.6  # how far the classic threshold lies from the edges' one towards the plain mean


class Sight(NamedTuple):
    """What decoders see, in luma. Each is [m, m]: a value for each module of the symbol and its quiet zone."""

    far: Tensor  # the sample from a distance
    near: Tensor  # the mean of the samples close up
    scatter: Tensor  # and their standard deviation, which texture raises
    thresholds: Tensor  # [6, m, m]: wide on a light and on a dark page, local, overall, edges, classic

    @property
    def usual_threshold(self) -> Tensor:
        return self.thresholds[:3].mean(0)


class Scanner:
    """The model for symbols of one size. Every blur is separable, so it is a matrix on each side of the grid."""

    def __init__(self, modules: int, device: torch.device) -> None:
        cells, middles = centres(modules, CELLS, device), centres(modules, 1, device)
        self._blurs = torch.stack([gaussian_rows(middles, cells, sigma) for sigma in (_FAR_BLUR, _NEAR_BLUR)])
        width = _WIDE * len(middles)
        wide = (width / 2 + 0.5 - (middles[:, None] - middles).abs()).clamp(0, 1) / width
        self._windows = torch.stack([wide, wide, *(gaussian_rows(middles, middles, s) for s in (_LOCAL, len(middles)))])
        inside = self._windows.sum(2)
        pages = torch.tensor([LIGHT_PAGE, DARK_PAGE, 0, 0], device=device)
        self._pages = (1 - inside[:, :, None] * inside[:, None]) * pages[:, None, None]
        self._blocks = gaussian_rows(middles, middles[1:] - 0.5, _BLOCKS)

    def see(self, grid: Tensor) -> Sight:
        far_light, near_light = self._blurs @ grid.square() @ self._blurs.mT  # a lens mixes light: about luma squared
        mean_squared = (self._blurs[1] @ grid @ self._blurs[1].T).square()
        far, near = (far_light + _BLACK).sqrt(), (mean_squared + _BLACK).sqrt()
        scatter = (near_light - mean_squared + LEAST_SCATTER**2).sqrt()
        means = self._windows @ far @ self._windows.mT + self._pages
        return Sight(far, near, scatter, torch.cat([means, self._by_blocks(near, scatter)]))

    def _by_blocks(self, near: Tensor, scatter: Tensor) -> Tensor:
        """The edges and classic thresholds, from a block on each corner where four modules meet."""
        highest, minus_lowest = F.max_pool2d(torch.stack([scatter + near, scatter - near]), 2, 1)
        middle = (highest - minus_lowest) / 2
        counts = ((highest + minus_lowest).detach() / _FLAT - 0.5).clamp(0.02, 1)
        busy, weight, every = self._blocks @ torch.stack([counts * middle, counts, middle]) @ self._blocks.T
        return torch.stack([busy / weight, torch.lerp(busy, every, _CLASSIC)])


def unflared(seen: Tensor) -> Tensor:
    """The picture's luma that is seen as `seen`."""
    return (seen.square() - _BLACK).relu().sqrt()


@lru_cache(maxsize=8)
def scanner(modules: int, device: torch.device) -> Scanner:
    with torch.inference_mode(False):  # cached tensors must be able to join a later backward pass
        return Scanner(modules, device)

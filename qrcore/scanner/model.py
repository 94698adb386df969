"""One differentiable model of how decoders blur, threshold and sample.

Every decoder compares a blurred sample with a threshold, and they differ in the threshold:

- near: zxing-cpp averages the mid-ranges of 5x5 blocks of 8 pixels and skips blocks that are flat. Close up,
  that is a window of two or three modules, weighted towards edges.
- wide: ZBar takes the mean of a window an eighth of the frame across or more, about eight modules, less 3 levels.
  From further off zxing's window is as wide. At the symbol's edge it takes in the page, light or dark.
- whole frame: quirc takes Otsu's threshold of everything that it sees, which the page pulls up or down.
"""

from functools import lru_cache

import torch
import torch.nn.functional as F
from torch import Tensor

from .camera import DARK_PAGE, LIGHT_PAGE
from .grid import CELLS, centres, gaussian_rows

POINTS = 3  # samples along a module, close up: a decoder's grid lands up to a third of a module off

P = dict(near=0.13, far=0.33, spread=0.27, narrow=1.1, wide=8.0, page=1.4)
_FLARE = 0.02
_FLAT = 24 / 255  # zxing's least range for a block to count
_ZBAR_OFFSET = 3 / 255


class Scanner:
    """The model for symbols of one size. It sees the working grid, and answers for the quiet zone too."""

    def __init__(self, modules: int, device: torch.device) -> None:
        cells, middles = centres(modules, CELLS, device), centres(modules, 1, device)
        self.points = (middles[:, None] + P["spread"] * torch.tensor([-1, 0, 1], device=device)).ravel()
        self._near = gaussian_rows(self.points, cells, P["near"])
        self._far = gaussian_rows(middles, cells, P["far"])
        self._narrow = gaussian_rows(middles, middles, P["narrow"])
        self._wide = (P["wide"] / 2 + 0.5 - (middles[:, None] - middles).abs()).clamp(0, 1) / P["wide"]
        self._page = 1 - torch.outer(self._wide.sum(1), self._wide.sum(1))
        self._pages = torch.tensor([LIGHT_PAGE, DARK_PAGE], device=device).square().add(_FLARE).sqrt()[:, None]

    def see(self, grid: Tensor) -> tuple[Tensor, Tensor]:
        """Samples [10, m, m], from afar and then at nine points close up, and thresholds [5, m, m].

        The thresholds are: near, wide on a light and on a dark page, whole frame on a light and on a dark page.
        """
        m = len(self._far)
        light = grid.square() + _FLARE  # a lens mixes light, which is about luma squared
        far = (self._far @ light @ self._far.T).sqrt()
        close = (self._near @ light @ self._near.T).sqrt()
        near = F.pixel_unshuffle(close[None], POINTS)
        mean = near.mean(0)
        wide = self._wide @ mean @ self._wide.T + self._page * self._pages[..., None] - _ZBAR_OFFSET
        thresholds = [self._near_threshold(close.detach(), mean)[None], wide, self._otsu(mean).expand(2, m, m)]
        return torch.cat([far[None], near]), torch.cat(thresholds)

    def _near_threshold(self, close: Tensor, mean: Tensor) -> Tensor:
        high, low = F.max_pool2d(torch.stack([close, -close]), POINTS + 2, POINTS, 1)
        counts = ((high + low) / _FLAT - 0.5).clamp(0.02, 1)
        middle = mean + 0.5 * ((high - low) / 2 - mean.detach())
        sums = self._narrow @ torch.stack([counts * middle, counts]) @ self._narrow.T
        return sums[0] / sums[1]

    def _otsu(self, mean: Tensor) -> Tensor:
        """Midway between the means of the two classes, with the page in one of them: where Otsu's search ends."""
        values = torch.cat([mean.ravel().expand(2, -1), self._pages], 1)
        mass = torch.ones_like(values[0])
        mass[-1] = P["page"] * len(mass)
        threshold = (values @ mass / mass.sum())[:, None]
        for _ in range(3):
            above = (values > threshold) * mass
            classes = torch.stack([above, mass - above]) + 1e-6
            threshold = ((classes * values).sum(2) / classes.sum(2)).mean(0)[:, None]
        return threshold[..., None]


@lru_cache(maxsize=8)
def scanner(modules: int, device: torch.device) -> Scanner:
    with torch.inference_mode(False):  # cached tensors must be able to join a later backward pass
        return Scanner(modules, device)

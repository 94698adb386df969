"""A differentiable model of how decoders blur, sample and threshold a picture."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ..decode.camera import DARK_PAGE, LIGHT_PAGE, printed
from .grid import CELLS, centres, gaussian_rows

# Standard deviations, in modules.
_FAR_BLUR = 0.27  # From far away, the lens blurs each sample.
_NEAR_BLUR = 0.17  # Close up, the decoder's grid wanders about the module's centre.
_SHARP_BLUR = 0.1  # In a sharp photograph, a sample falls within a single stroke,
# and may lie off the centre, since the decoder finds the patterns only to the nearest pixel. These are how far, for
_STRAYS = (33, 41), (0.2, 0.25)  # symbols of so many modules across.
_DIRECTIONS = 8  # The model strays in this many directions.
_LOCAL_WINDOW = 2.3
_BLOCK_WINDOW = 1.5

_CAMERA_NOISE = 0.01  # In luma.
_BLACK = 0.04  # The light that black still gives, from flare or on paper. It lowers the contrast of dark parts.
_DOT_GAIN = 0.18  # Of a print on plain paper.
_WIDE_WINDOW = 0.38  # ZBar's window, as a share of the picture's side.
_FLAT_RANGE = 0.1  # ZXing treats a block as flat if it spans less luma than this.
_LEAST_BLOCK_WEIGHT = 0.02  # Flat blocks still count this much, so that a wholly flat area has a threshold.
_CLASSIC_SHARE = 0.6  # How much flat blocks count in the older ZXing's threshold.


class Thresholds(NamedTuple):
    """A number for each threshold that decoders compare a sample with, in the order of `Samples.thresholds`."""

    light_page: float  # ZBar takes the mean of a wide window, which near the edge includes the page around it.
    dark_page: float  # The same, on a dark page.
    local: float  # OpenCV takes a Gaussian mean over a few modules. So, in effect, does ZXing from a distance.
    overall: float  # quirc takes one threshold for all that it sees.
    edges: float  # Close up, zxing-cpp averages the mid-ranges of the nearby blocks that are not flat.
    classic: float  # The older ZXing, which web pages run, counts flat blocks too.


class Samples(NamedTuple):
    """What decoders see, in luma. Each is [m, m]: a value for each module of the symbol and its quiet zone."""

    far: Tensor  # the sample from a distance
    near: Tensor  # the mean of the samples close up
    scatter: Tensor  # their standard deviation, which texture raises
    thresholds: Tensor  # [6, m, m], in the order of `Thresholds`

    @property
    def usual_threshold(self) -> Tensor:
        """The mean of the wide and the local thresholds."""
        return self.thresholds[: Thresholds._fields.index("overall")].mean(0)


class Scanner:
    """The model for symbols of one size. Every blur is separable, so it is a matrix on each side of the grid."""

    def __init__(self, modules: int, device: torch.device) -> None:
        cells, middles = centres(modules, CELLS, device), centres(modules, 1, device)
        self._blurs = torch.stack([gaussian_rows(middles, cells, sigma) for sigma in (_FAR_BLUR, _NEAR_BLUR)])
        stray = float(np.interp(modules, *_STRAYS))
        angles = torch.arange(_DIRECTIONS, dtype=torch.float32) * (2 * torch.pi / _DIRECTIONS)
        self._sharp = [
            torch.stack([gaussian_rows(middles + step, cells, _SHARP_BLUR) for step in (0, *steps.tolist())])
            for steps in (stray * angles.sin(), stray * angles.cos())
        ]
        width = _WIDE_WINDOW * len(middles)
        wide = (width / 2 + 0.5 - (middles[:, None] - middles).abs()).clamp(0, 1) / width
        local, overall = (gaussian_rows(middles, middles, sigma) for sigma in (_LOCAL_WINDOW, len(middles)))
        self._windows = torch.stack([wide, wide, local, overall])
        inside = self._windows.sum(2)
        pages = middles.new_tensor([LIGHT_PAGE, DARK_PAGE, 0, 0])
        self._pages = (1 - inside[:, :, None] * inside[:, None]) * pages[:, None, None]
        self._blocks = gaussian_rows(middles, middles[1:] - 0.5, _BLOCK_WINDOW)

    def sample(self, grid: Tensor) -> Samples:
        return self.with_thresholds(self.readings(grid))

    def readings(self, grid: Tensor) -> Tensor:
        """[3, m, m]: the first three fields of `Samples`."""
        # A lens mixes light, which is about the square of luma.
        far_light, near_light = self._blurs @ grid.square() @ self._blurs.mT
        mean_squared = (self._blurs[1] @ grid @ self._blurs[1].T).square()
        variance = near_light - mean_squared + _CAMERA_NOISE**2
        return torch.stack([far_light + _BLACK, mean_squared + _BLACK, variance]).sqrt()

    def with_thresholds(self, readings: Tensor) -> Samples:
        far, near, scatter = readings
        means = self._windows @ far @ self._windows.mT + self._pages
        return Samples(far, near, scatter, torch.cat([means, self._by_blocks(near, scatter)]))

    def rise_in_print(self, samples: Tensor) -> Tensor:
        """[m, m]: how far dot gain raises the local threshold, since it darkens middle tones more than light ones."""
        local = self._windows[Thresholds._fields.index("local")]
        mean, square = local @ torch.stack([samples, samples**2]).detach() @ local.T
        return 4 * _DOT_GAIN * (square - mean**2)

    def sample_strokes(self, grid: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """What decoders see of strokes that are too bold to pass for texture.

        It gives the sample from a distance [m, m], the sharp ones at and around each centre [9, m, m], and the
        thresholds of those two views [2, 6, m, m].
        """
        light = grid.square() + _BLACK
        far = (self._blurs[0] @ printed(grid, _DOT_GAIN, 1).square() @ self._blurs[0].T + _BLACK).sqrt()
        sharp = (self._sharp[0] @ light @ self._sharp[1].mT).sqrt()
        means = torch.stack([far, F.avg_pool2d(light.sqrt()[None], CELLS)[0]])[:, None]
        blocks = torch.stack(
            [self._by_blocks(far, torch.zeros_like(far)), self._by_blocks(sharp.mean(0), sharp.detach().std(0))]
        )
        return far, sharp, torch.cat([self._windows @ means @ self._windows.mT + self._pages, blocks], 1)

    def _by_blocks(self, near: Tensor, scatter: Tensor) -> Tensor:
        """The edges and classic thresholds, from a block on each corner where four modules meet."""
        highest, minus_lowest = F.max_pool2d(torch.stack([scatter + near, scatter - near]), 2, 1)
        middle = (highest - minus_lowest) / 2
        counts = ((highest + minus_lowest).detach() / _FLAT_RANGE - 0.5).clamp(_LEAST_BLOCK_WEIGHT, 1)
        busy, weight, every = self._blocks @ torch.stack([counts * middle, counts, middle]) @ self._blocks.T
        return torch.stack([busy / weight, torch.lerp(busy, every, _CLASSIC_SHARE)])


@lru_cache(maxsize=8)
def scanner(modules: int, device: torch.device) -> Scanner:
    with torch.inference_mode(False):  # Cached tensors must be able to join a later backward pass.
        return Scanner(modules, device)

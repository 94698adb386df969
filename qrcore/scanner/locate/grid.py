"""Where a symbol's modules lie in a picture, at any angle or perspective, and how to sample the picture there.

Coordinates are x, y with whole numbers at the edges of pixels and modules, so the first one's centre is (0.5, 0.5).
"""

from dataclasses import dataclass, replace
from functools import cache, cached_property

import cv2
import numpy as np

from ...picture.resize import scaled
from ...symbol.frame import Box, region
from ...symbol.layout import modules_across
from ..decode.decoders import UNIT_SQUARE, Read, outlines_overlap

CELLS = 8  # A close-up has this many samples per module.
BORDER = 2  # It has this many modules around the symbol.

_NOISE = 1.5  # Contrast of fewer grey levels than this is not amplified.


@dataclass(frozen=True, eq=False)
class Grid:
    """A symbol's place in a picture."""

    corners: np.ndarray  # [4, 2]: where the upright symbol's top left, top right, bottom right and bottom left lie
    version: int
    inverted: bool = False  # light on dark
    score: float = 0  # how well the known modules agree with the picture, in standard deviations above chance

    @classmethod
    def of(cls, read: Read) -> "Grid":
        """The place of a code that zxing-cpp has read."""
        corners = read.corners[[0, 3, 2, 1]] if read.mirrored else read.corners
        return cls(corners.astype(float), read.version, read.inverted)

    @property
    def size(self) -> int:
        return modules_across(self.version)

    @cached_property
    def homography(self) -> np.ndarray:
        """From the upright symbol's modules to the picture's pixels."""
        return homography_between(UNIT_SQUARE * self.size, self.corners)

    @property
    def edges(self) -> np.ndarray:
        """The lengths of the four sides, in pixels."""
        return np.linalg.norm(self.corners - np.roll(self.corners, 1, axis=0), axis=1)

    @property
    def pitch(self) -> float:
        """Pixels per module, on average."""
        return float(self.edges.mean()) / self.size

    @property
    def mirrored(self) -> bool:
        return cv2.contourArea(self.corners.astype(np.float32), oriented=True) < 0

    @property
    def is_upright(self) -> bool:
        """Whether the symbol is a square with level sides. It may still be mirrored, or turned by quarter turns."""
        return bool(np.allclose(self.corners, self.squared().corners, atol=0.01))

    def squared(self) -> "Grid":
        """The nearest square with level sides."""
        centre = self.corners.mean(0)
        offsets = self.corners - centre
        return replace(self, corners=centre + np.sign(offsets) * np.abs(offsets).mean())

    def bounds(self, shape: tuple[int, ...], margin: float = 0) -> Box:
        """The pixels that hold the symbol and `margin` modules around it, within a picture of that shape."""
        outline = project(self.homography, UNIT_SQUARE * (self.size + 2 * margin) - margin)
        ends = np.r_[outline.min(0), outline.max(0)].round().clip(0, np.tile(shape[1::-1], 2))
        return tuple(ends.astype(int).tolist())

    def contains(self, points: np.ndarray) -> np.ndarray:
        """For each of [count, 2] points in the picture, whether it lies in the symbol."""
        modules = project(np.linalg.inv(self.homography), points)
        return np.asarray(((modules > 0) & (modules < self.size)).all(-1))

    def overlaps(self, other: "Grid") -> bool:
        return outlines_overlap(self.corners, other.corners)


def homography_between(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    return cv2.getPerspectiveTransform(source.astype(np.float32), target.astype(np.float32))


def scaling(factor: float | np.ndarray, offset: float | np.ndarray = 0) -> np.ndarray:
    """The homography that multiplies by `factor` and then adds `offset`. Each is one number, or x and y."""
    matrix = np.eye(3)
    matrix[[0, 1], [0, 1]], matrix[:2, 2] = factor, offset
    return matrix


def project(homographies: np.ndarray, points: np.ndarray) -> np.ndarray:
    """[count, 2] points through [..., 3, 3] homographies, as [..., count, 2]."""
    moved = homographies[..., :2] @ points.T + homographies[..., 2:]
    return np.swapaxes(moved[..., :2, :] / moved[..., 2:, :], -1, -2)


@cache
def module_centres(size: int) -> np.ndarray:
    """[size * size, 2], row by row."""
    return np.indices((size, size))[::-1].reshape(2, -1).T + 0.5


def sample(image: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The image's values at [rows, columns, 2] points, and 0 outside it."""
    # Linear interpolation would pull every peak to a pixel's centre.
    at = np.subtract(points, 0.5, dtype=np.float32, order="C")
    return cv2.remap(image, at, None, cv2.INTER_CUBIC)  # type: ignore[call-overload]


def warp(image: np.ndarray, to_image: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """A new image of `size`, whose points `to_image` maps into `image`. The edge is repeated outwards."""
    matrix = scaling(1, -0.5) @ to_image @ scaling(1, 0.5)
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    return cv2.warpPerspective(image, matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)


def close_up(grey: np.ndarray, grid: Grid) -> np.ndarray:
    """The upright symbol and a border, dark on light, as floats with `CELLS` samples to a module."""
    box = grid.bounds(grey.shape, BORDER + 1)
    crop = grey[region(box)]
    small = scaled(crop, min(1.5 * CELLS / grid.pitch, 1)).astype(np.float32)  # the warp alone would alias
    to_small = scaling(np.divide(small.shape, crop.shape)[::-1]) @ scaling(1, -np.array(box[:2]))
    side = (grid.size + 2 * BORDER) * CELLS
    view = warp(small, to_small @ grid.homography @ scaling(1 / CELLS, -BORDER), (side, side))
    return 255 - view if grid.inverted else view


def local_contrast(grey: np.ndarray, reach: float) -> np.ndarray:
    """How much darker each pixel is than those within `reach` pixels, in units of the contrast around it."""
    detail = cv2.GaussianBlur(grey, (0, 0), reach) - grey
    window = 2 * round(2 * reach) + 1
    return detail / (cv2.blur(np.abs(detail), (window, window)) + _NOISE)


def summits(values: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """[count, 2] of column and row: peaks placed between pixels, by a parabola through each and its neighbours."""
    height, width = values.shape
    rows, columns = rows.clip(1, height - 2), columns.clip(1, width - 2)
    peak, offsets = values[rows, columns], []
    for down, across in ((0, 1), (1, 0)):
        before, after = values[rows - down, columns - across], values[rows + down, columns + across]
        offsets.append(((after - before) / (2 * (2 * peak - before - after).clip(1e-6))).clip(-0.5, 0.5))
    return np.c_[columns + offsets[0], rows + offsets[1]]

"""Where in the picture the symbol goes."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..errors import QrError, require_range
from ..symbol.frame import QUIET_ZONE, Box
from . import Mask, Pixels
from .files import PictureSource, open_mask
from .resize import resize, within

_SEARCH_SIDE = 512  # of the maps that a place is looked for on
_SUBJECT_WEIGHT = 3.0  # staying off the subject, against finding a place that hides the code


@dataclass(frozen=True, eq=False)
class Placement:
    """By default, the picture's largest centred square."""

    size: float = 1.0  # the symbol's side, as a share of the picture's shorter side
    x: float = 0.5  # 0 = as far left as it goes with its quiet zone, 1 = as far right
    y: float = 0.5  # 0 = top, 1 = bottom
    auto: bool = False  # find x and y
    mask: Mask | PictureSource | None = None  # in place of all the above: the largest square inside this mask's white

    def __post_init__(self) -> None:
        require_range("size", self.size, 0.02, 1)
        require_range("x", self.x, 0, 1)
        require_range("y", self.y, 0, 1)


def placement_or_usual(placement: Placement | None) -> Placement:
    if not isinstance(placement, Placement | None):
        raise QrError(f"The placement is a {type(placement).__name__}. Give a qrcore.Placement(size, x, y).")
    return placement or Placement()


def place(pixels: Pixels, priority: Mask, placement: Placement, modules: int) -> Box:
    """The box, in the picture, of a symbol that is at least `modules` across."""
    size = np.array(pixels.shape[1::-1])
    with_zone = 1 + 2 * QUIET_ZONE / modules
    if placement.mask is not None:
        centre, outer = _largest_square(placement.mask, size)
        side = max(int(outer / with_zone), 1)
    else:
        side = max(round(placement.size * size.min()), 1)
        outer = np.ceil(side * with_zone)
        position = _cheapest_position(pixels, priority, outer) if placement.auto else (placement.x, placement.y)
        centre = size / 2 + (np.array(position) - 0.5) * (size - outer).clip(0)
    left, top = (int(corner) for corner in np.floor(centre - side / 2).clip(0, size - side))
    return left, top, left + side, top + side


def _largest_square(given: Mask | PictureSource, size: np.ndarray) -> tuple[np.ndarray, float]:
    """Centre and side, in the picture's pixels."""
    mask = given.astype(np.float32, copy=False) if isinstance(given, np.ndarray) else open_mask(given)
    if mask.ndim != 2 or not mask.size:
        raise QrError(f"The placement mask has the shape {list(mask.shape)}. Give [height, width], or a picture.")
    grid = np.ceil(size * min(4 * _SEARCH_SIDE / size.max(), 1)).astype(int)
    inside = resize(mask, (int(grid[0]), int(grid[1]))) > 0.5
    if not inside.any():
        raise QrError("The placement mask is empty. Paint white where the code should go.")
    room = cv2.distanceTransform(np.pad(inside, 1).astype(np.uint8), cv2.DIST_C, 3)[1:-1, 1:-1]
    best = np.argwhere(room == room.max())
    middle = best[np.abs(best - best.mean(0)).sum(1).argmin()]
    scale = size / grid
    return (middle[::-1] + 0.5) * scale, float((2 * room.max() - 1) * scale.min())


def _cheapest_position(pixels: Pixels, priority: Mask, outer: float) -> tuple[float, float]:
    """Off the subject, and where texture and middle tones leave little to change."""
    grey = cv2.cvtColor(within(pixels, _SEARCH_SIDE), cv2.COLOR_RGB2GRAY).astype(np.float32) / 255
    texture = cv2.blur(np.abs(grey - cv2.blur(grey, (5, 5))), (5, 5))
    cost = _SUBJECT_WEIGHT * resize(priority, grey.shape[::-1]) + np.abs(grey - 0.5) + 0.5 / (1 + 40 * texture)
    down, across = np.clip(round(outer * len(grey) / len(pixels)), 1, grey.shape)
    sums = cv2.integral(cost, sdepth=cv2.CV_64F)
    totals = sums[down:, across:] - sums[:-down, across:] - sums[down:, :-across] + sums[:-down, :-across]
    row, column = np.unravel_index(totals.argmin(), totals.shape)
    return column / max(totals.shape[1] - 1, 1), row / max(totals.shape[0] - 1, 1)

"""Masks of True and False."""

import cv2
import numpy as np

from .resize import resize


def painted(mask: np.ndarray) -> np.ndarray:
    """A mask in 0..1 as bools: True where it is nearer white than black."""
    return mask >= 0.5


def resized_mask(mask: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """A bool mask at (width, height). A pixel is True if the mask covers any of it."""
    if mask.shape[::-1] == size:
        return mask
    if size[0] * size[1] > mask.size:
        return cv2.resize(mask.astype(np.uint8), size, interpolation=cv2.INTER_NEAREST_EXACT) > 0
    return resize(mask.astype(np.float32), size) > 0


def grown(mask: np.ndarray, radius: float) -> np.ndarray:
    """A bool mask widened by `radius` pixels."""
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * round(radius) + 1,) * 2)
    return cv2.dilate(mask.astype(np.uint8), disc) > 0


def with_kept(changed: np.ndarray, original: np.ndarray, keep: np.ndarray | None) -> np.ndarray:
    """The picture `changed`, with `original` restored under the bool mask `keep`. Those two may have any size."""
    if keep is None:
        return changed
    size = (changed.shape[1], changed.shape[0])
    return np.where(resized_mask(keep, size)[..., None], resize(original, size), changed)


def filled(mask: np.ndarray, gap: float) -> np.ndarray:
    """A bool mask with its holes and deep bays filled, and with every gap narrower than `gap` pixels closed."""
    radius = round(gap / 2)
    wide = grown(np.pad(mask, radius + 1), radius).view(np.uint8)
    outside = cv2.floodFill(wide, np.zeros(np.add(wide.shape, 2), np.uint8), (0, 0), (2,))[1] == 2
    closed = ~grown(outside, radius)[radius + 1 : -radius - 1, radius + 1 : -radius - 1] | mask
    return closed | _bays(closed) if closed.any() else closed


def _bays(mask: np.ndarray) -> np.ndarray:
    """The openings in a bool mask that are deeper than their mouths are wide, such as the f in a disc."""
    corners = cv2.convexHull(cv2.findNonZero(mask.view(np.uint8)))
    hull = cv2.fillConvexPoly(np.zeros(mask.shape, np.uint8), corners, (1,))
    rim = cv2.polylines(np.zeros_like(hull), [corners], True, (1,)) > 0
    labels, stats = parts((hull > 0) & ~mask, connectivity=4)
    is_deep = stats[:, cv2.CC_STAT_AREA] > np.bincount(labels[rim], minlength=len(stats)) ** 2
    return is_deep[labels] & (labels > 0)


def parts(mask: np.ndarray, connectivity: int = 8) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's label, and OpenCV's statistics for each label. Label 0 is the background of the bool mask."""
    return cv2.connectedComponentsWithStats(np.ascontiguousarray(mask).view(np.uint8), connectivity=connectivity)[1:3]


def flat(like: np.ndarray, colour: tuple[int, int, int]) -> np.ndarray:
    """A picture of one colour, as large as `like`. NumPy repeats a row much faster than it fills in a colour."""
    return np.full((1, like.shape[1], 3), colour, np.uint8).repeat(len(like), 0)


def over(pixels: np.ndarray, ground: np.ndarray | tuple[int, int, int], alpha: np.ndarray) -> np.ndarray:
    """`pixels` over a colour or a picture, with the opacity `alpha` in uint8."""
    share, behind = alpha / np.float32(255), flat(pixels, ground) if isinstance(ground, tuple) else ground
    return cv2.blendLinear(pixels, behind, share, 1 - share)


class AreaSums:
    """Sums of a map over rectangles that are given in the picture's pixels."""

    def __init__(self, values: np.ndarray, size: tuple[int, int]) -> None:
        self._sums = cv2.integral(values, sdepth=cv2.CV_64F)
        self._cell = np.divide(size, values.shape[::-1])
        self.total = self._sums[-1, -1] * self._cell.prod()

    def of(self, left: np.ndarray, top: np.ndarray, width: float, height: float) -> np.ndarray:
        """Return the sum over each rectangle. Any part outside the picture counts as zero."""
        (left, right), (top, bottom) = self._span(left, width, axis=0), self._span(top, height, axis=1)
        sums = self._sums
        return (sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]) * self._cell.prod()

    def _span(self, start: np.ndarray, length: float, axis: int) -> np.ndarray:
        first = np.round(start / self._cell[axis]).astype(int)
        return np.clip([first, first + max(round(length / self._cell[axis]), 1)], 0, self._sums.shape[1 - axis] - 1)

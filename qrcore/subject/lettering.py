"""Finding lettering without a model: rows of sharp outlines that have one colour inside.

The picture is cut at several levels of lightness and chroma, so that some cut outlines each letter whatever its colour.
"""

from collections.abc import Iterator

import cv2
import numpy as np

from ..picture import Mask, Pixels
from .thumbnail import thumbnail

_SIDE = 720  # At this size, print down to about 1% of the picture's side can be found.
_MIN_HEIGHT = 5  # in pixels of that thumbnail
_CONTRAST = 32  # The cuts are this many levels apart, and a letter stands out from its ground by more.
_CHROMA_GAIN = 1.5  # This brings differences of chroma to about the scale of differences of lightness.
_UNEVEN = 0.16  # A colour's evenness falls to 0 as its deviation along an outline reaches this share of the step.
_EVIDENCE = 1.25  # A row needs this much. A crisp letter gives 1, or 2 on a plain ground.
_MIN_FILL = 0.2  # A letter fills this share of its box. The gaps between things mostly fill less.
_WINDING = 1.15  # An outline this much longer than its convex hull's has strokes, unlike a window or a dot.
_MAX_HEIGHT_RATIO = 1.7  # Neighbouring letters differ in height by at most this, as "l" and "o" do.
_SLACK = 0.2  # Their tops or bottoms line up within this share of their height, and the mask reaches as far beyond.
_WORD_GAP = 41  # Gaps in a line that are narrower than this many pixels are filled.
_MAX_OUTLINES = 1500  # Only this many outlines of a cut, the tallest, are compared in pairs.


def lettering(pixels: Pixels) -> Mask:
    """Return a mask that is 1 on the picture's words and 0 elsewhere. It has the picture's shape at a bounded size."""
    small = thumbnail(pixels, _SIDE)
    mask = np.zeros(small.shape[:2], np.float32)
    for plane in _planes(small):
        for left, top, right, bottom in _letter_boxes(plane):
            padding = round(_SLACK * min(right - left, bottom - top, _WORD_GAP)) + 1
            cv2.rectangle(mask, (left - padding, top - padding), (right + padding, bottom + padding), (1,), cv2.FILLED)
    bridge = np.ones((1, _WORD_GAP), np.uint8)
    return cv2.morphologyEx(mask, cv2.MORPH_CLOSE, bridge, borderValue=(0,)).clip(mask)


def _planes(pixels: Pixels) -> list[np.ndarray]:
    lightness, *chromas = cv2.split(cv2.cvtColor(pixels, cv2.COLOR_RGB2YCrCb))
    return [lightness, *(cv2.addWeighted(one, _CHROMA_GAIN, one, 0, 128 * (1 - _CHROMA_GAIN)) for one in chromas)]


def _letter_boxes(plane: np.ndarray) -> Iterator[list[int]]:
    """Yield the boxes of the letters that some cut through `plane` outlines."""
    window = np.ones((5, 5), np.uint8)
    darkest, lightest = cv2.erode(plane, window), cv2.dilate(plane, window)
    for level in range(int(plane.min()) + _CONTRAST // 2, int(plane.max()), _CONTRAST):
        contours, _ = cv2.findContours((plane > level).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
        tall = [contour for contour in contours if _height(contour) >= _MIN_HEIGHT]
        if tall:
            yield from _letters_among(sorted(tall, key=_height)[-_MAX_OUTLINES:], darkest, lightest).tolist()


def _height(contour: np.ndarray) -> int:
    return cv2.boundingRect(contour)[3]


def _letters_among(contours: list[np.ndarray], darkest: np.ndarray, lightest: np.ndarray) -> np.ndarray:
    """Return boxes [n, 4] around the letters, and across the space between each two neighbours."""
    lengths = np.array([len(contour) for contour in contours])
    starts, points = np.cumsum(lengths) - lengths, np.concatenate(contours)[:, 0]
    sides = np.array([plane[points[:, 1], points[:, 0]] for plane in (darkest, lightest)], np.float64)
    means = np.add.reduceat(sides, starts, axis=1) / lengths
    contrast = means[1] - means[0]
    spreads = np.sqrt((np.add.reduceat(sides**2, starts, axis=1) / lengths - means**2).clip(0)) / contrast.clip(1)
    low, high = np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts) + 1
    # OpenCV traces the outline of a light area and of a hole in it in opposite directions.
    areas = np.array([cv2.contourArea(contour, oriented=True) for contour in contours])
    is_light, is_compact = areas <= 0, np.abs(areas) >= _MIN_FILL * (high - low).prod(1)
    evenness = (1 - spreads / _UNEVEN).clip(0)
    ink, ground = np.where(is_light, evenness[::-1], evenness)
    likeness = ink * (is_compact + ground) * (contrast > _CONTRAST)
    chosen = np.flatnonzero(likeness)
    low, high = low[chosen], high[chosen]
    pairs = _neighbours(low, high, is_light[chosen])
    rows = _connected(len(chosen), pairs)
    with_strokes = [likeness[index] * _has_strokes(contours[index]) for index in chosen]
    # Plain shapes add to the evidence, as an O does, but a row that has no strokes at all has none.
    evidence = np.sqrt(np.bincount(rows, likeness[chosen]) * np.bincount(rows, with_strokes))
    first, second = pairs[evidence[rows[pairs[:, 0]]] > _EVIDENCE].T
    return np.c_[np.minimum(low[first], low[second]), np.maximum(high[first], high[second])]


def _has_strokes(contour: np.ndarray) -> bool:
    return cv2.arcLength(contour, closed=True) > _WINDING * cv2.arcLength(cv2.convexHull(contour), closed=True)


def _neighbours(low: np.ndarray, high: np.ndarray, is_light: np.ndarray) -> np.ndarray:
    """Return the pairs [n, 2] of boxes that stand next to each other. Each box is also paired with itself."""
    (left, top), (right, bottom) = low.T, high.T
    height, gap = bottom - top, left - right[:, None]
    one, other = np.nonzero((gap <= height) & (gap > -_SLACK * height) & (left > left[:, None]))
    shorter, taller = np.sort([height[one], height[other]], axis=0)
    step = np.minimum(np.abs(top[one] - top[other]), np.abs(bottom[one] - bottom[other]))
    alike = (taller <= _MAX_HEIGHT_RATIO * shorter) & (step <= _SLACK * shorter) & (is_light[one] == is_light[other])
    each = np.arange(len(low))
    return np.r_[np.c_[one[alike], other[alike]], np.c_[each, each]]


def _connected(count: int, pairs: np.ndarray) -> np.ndarray:
    """Return a label for each of `count` items, which is the same for all that a chain of `pairs` joins."""
    labels = np.arange(count)
    while (labels[pairs[:, 0]] != labels[pairs[:, 1]]).any():
        np.minimum.at(labels, pairs, labels[pairs[:, ::-1]])
        labels = labels[labels]
    return labels

"""Finding lettering without a model: sharp outlines of one colour that stand in a row, or alone on a plain ground.

The picture is cut at several levels of lightness and chroma, so that some cut outlines each letter whatever its colour.
Lengths are in pixels of the thumbnail, and contrasts are in 8-bit levels.
"""

from collections.abc import Iterator
from dataclasses import dataclass, fields

import cv2
import numpy as np

from ..picture import Mask, Pixels
from .polygons import polygon_mask
from .thumbnail import thumbnail

_SIDE = 720  # At this size, print down to about 1% of the picture's side can be found.
_COARSE_SIDE = 300  # At this size, large letters that are soft or textured look sharp and plain.
_MIN_COARSE_HEIGHT = 16  # Smaller outlines are left to the finer search.
_LEVEL_STEP = 32
_CHROMA_GAIN = 1.5  # This brings differences of chroma to about the scale of differences of lightness.

_MIN_HEIGHT = 5
_MAX_HEIGHT = 0.45  # of the picture's side, taken as the square root of its area
_MIN_CONTRAST = 42  # The mean step across a letter's outline is at least this.
_MAX_CONTRAST_SPREAD = 0.3  # The step's deviation along the outline is at most this share of it.
_MAX_INK_SPREAD = 0.16  # So is the deviation of the letter's own colour.
_STRONG_CONTRAST = 60  # A fainter letter must also stand on a ground as even as that.
_PLAIN_SPREAD = 0.07  # A colour whose deviation is below this share of the step is plain.
_PRINTED_SPREAD = 0.035  # Ink as even as this is printed, and may lie on any ground.
_MIN_PRINTED_HEIGHT = 14  # A smaller outline is too short to show that.
_MIN_FILL = 0.2  # A letter fills this share of its box. The gaps between things mostly fill less.
_WINDING = 1.15  # An outline this much longer than its convex hull's has strokes, unlike a window or a dot.

_MAX_HEIGHT_RATIO = 1.7  # Neighbouring letters differ in height by at most this, as "l" and "o" do.
_MAX_GAP = 1.0  # They are at most this many heights apart.
_MAX_STEP = 0.15  # Their tops or their bottoms line up within this share of their height.
_MAX_SLANT = 0.3  # Printed letters may also climb or fall at this slope.
_MAX_INK_DIFFERENCE = 24
_MIN_ROW = 3  # A row has at least this many letters, unless two of them are printed.
_MIN_WITH_STROKES, _STROKE_SHARE = 2, 0.25  # At least this many of them, and this share, have strokes.
_MAX_OUTLINES = 1500  # Only this many outlines of a cut, the tallest, are compared in pairs.
_PADDING = 0.2  # The mask reaches this many heights beyond a letter, which takes in accents and punctuation.
_WORD_GAP = 41  # Gaps in a line that are narrower than this are filled.
_MAX_PADDING = 0.015  # It never reaches further than this share of the picture's side.


@dataclass(frozen=True)
class _Outlines:
    """Measurements of closed outlines, with one entry for each."""

    low: np.ndarray  # [n, 2]: left and top
    high: np.ndarray  # [n, 2]: right and bottom
    is_light: np.ndarray  # whether the inside is lighter than the outside
    ink: np.ndarray  # the level just inside
    has_strokes: np.ndarray
    is_printed: np.ndarray  # whether the inside is of exactly one colour
    is_plain: np.ndarray  # whether both the inside and the outside are of one colour

    def __getitem__(self, chosen: np.ndarray) -> "_Outlines":
        return _Outlines(*(getattr(self, field.name)[chosen] for field in fields(self)))


def lettering(pixels: Pixels) -> Mask:
    """Return a mask that is 1 on the picture's words and 0 elsewhere. It has the picture's shape at a bounded size."""
    small = thumbnail(pixels, _SIDE)
    coarse = thumbnail(small, _COARSE_SIDE)
    boxes = np.r_[_find_boxes(small, _MIN_HEIGHT), _find_boxes(coarse, _MIN_COARSE_HEIGHT) * len(small) / len(coarse)]
    corners = (np.array([[x0, y0], [x1, y0], [x1, y1], [x0, y1]]) for x0, y0, x1, y1 in boxes)
    mask = polygon_mask(corners, (small.shape[1], small.shape[0]))
    bridge = np.ones((1, _WORD_GAP), np.uint8)
    return cv2.morphologyEx(mask, cv2.MORPH_CLOSE, bridge, borderValue=(0,)).clip(mask)


def _find_boxes(pixels: Pixels, min_height: int) -> np.ndarray:
    """Return boxes [n, 4] that together cover the letters of at least `min_height`."""
    most_padding = _MAX_PADDING * np.sqrt(pixels.shape[0] * pixels.shape[1])
    found = (
        _letter_boxes(outlines, most_padding) for plane in _planes(pixels) for outlines in _cuts(plane, min_height)
    )
    return np.concatenate([np.empty((0, 4)), *found])


def _planes(pixels: Pixels) -> list[np.ndarray]:
    lightness, *chromas = cv2.split(cv2.cvtColor(pixels, cv2.COLOR_RGB2YCrCb))
    return [lightness, *(cv2.addWeighted(one, _CHROMA_GAIN, one, 0, 128 * (1 - _CHROMA_GAIN)) for one in chromas)]


def _cuts(plane: np.ndarray, min_height: int) -> Iterator[_Outlines]:
    """Yield the outlines that could be letters at each level of `plane`."""
    window = np.ones((5, 5), np.uint8)
    darkest, lightest = cv2.erode(plane, window), cv2.dilate(plane, window)
    edges = lightest - darkest >= _MIN_CONTRAST
    if not edges.any():
        return
    for level in range(int(darkest[edges].min()) + _LEVEL_STEP // 2, int(lightest[edges].max()), _LEVEL_STEP):
        contours, _ = cv2.findContours((plane > level).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
        if tall_enough := [contour for contour in contours if cv2.boundingRect(contour)[3] >= min_height]:
            yield _measured(tall_enough, darkest, lightest)


def _measured(contours: list[np.ndarray], darkest: np.ndarray, lightest: np.ndarray) -> _Outlines:
    """Return the measurements of the `contours` that are sharp all round and have one colour inside."""
    lengths = np.array([len(contour) for contour in contours])
    starts = np.cumsum(lengths) - lengths
    points = np.concatenate(contours)[:, 0]
    dark, light = (plane[points[:, 1], points[:, 0]].astype(np.float64) for plane in (darkest, lightest))
    levels = np.stack([dark, light, light - dark])
    means = np.add.reduceat(levels, starts, axis=1) / lengths
    spreads = np.sqrt((np.add.reduceat(levels**2, starts, axis=1) / lengths - means**2).clip(0)) / means[2].clip(1)
    low, high = np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts) + 1
    height = (high - low)[:, 1]
    sharp = (means[2] >= _MIN_CONTRAST) & ((spreads[2] <= _MAX_CONTRAST_SPREAD) | (spreads.min(0) <= _PRINTED_SPREAD))
    chosen = np.flatnonzero(sharp & (height <= _MAX_HEIGHT * np.sqrt(darkest.size)))
    chosen = chosen[np.argsort(-height[chosen], kind="stable")[:_MAX_OUTLINES]]
    # OpenCV traces the outline of a light area and of a hole in it in opposite directions.
    areas = np.array([cv2.contourArea(contours[index], oriented=True) for index in chosen])
    is_light = areas <= 0
    has_strokes = np.array([_has_strokes(contours[index]) for index in chosen], bool)
    inside = is_light.astype(int)
    ink, ink_spread = means[inside, chosen], spreads[inside, chosen]
    is_printed = (ink_spread <= _PRINTED_SPREAD) & (height[chosen] >= _MIN_PRINTED_HEIGHT)
    is_compact = np.abs(areas) >= _MIN_FILL * (high - low)[chosen].prod(1)
    is_plain = spreads[:2, chosen].max(0) <= _PLAIN_SPREAD
    outlines = _Outlines(low[chosen], high[chosen], is_light, ink, has_strokes, is_printed, is_plain)
    is_even = (ink_spread <= _MAX_INK_SPREAD) & (spreads[2, chosen] <= _MAX_CONTRAST_SPREAD)
    is_legible = (means[2, chosen] >= _STRONG_CONTRAST) | (spreads[1 - inside, chosen] <= _MAX_INK_SPREAD)
    is_whole = ((low[chosen] > 0) & (high[chosen] < darkest.shape[::-1])).all(1)  # Scenery runs off the picture.
    return outlines[is_plain | (is_compact & (is_printed | (is_even & is_legible & is_whole)))]


def _has_strokes(contour: np.ndarray) -> bool:
    return cv2.arcLength(contour, closed=True) > _WINDING * cv2.arcLength(cv2.convexHull(contour), closed=True)


def _letter_boxes(outlines: _Outlines, most_padding: float) -> np.ndarray:
    """Return padded boxes [n, 4] around the letters, and across the space between each two neighbours."""
    alone = np.flatnonzero(outlines.is_plain & outlines.has_strokes)  # These include joined-up and CJK writing.
    first, second = np.concatenate([_neighbours_in_rows(outlines), np.c_[alone, alone]]).T
    low = np.minimum(outlines.low[first], outlines.low[second])
    high = np.maximum(outlines.high[first], outlines.high[second])
    padding = np.minimum(_PADDING * (high - low).min(1, keepdims=True) + 1, most_padding)
    return np.c_[low - padding, high + padding]


def _neighbours_in_rows(outlines: _Outlines) -> np.ndarray:
    """Return the pairs [n, 2] of outlines that stand next to each other in a row of letters."""
    (left, top), (right, bottom) = outlines.low.T, outlines.high.T
    height = bottom - top
    gap = left - right[:, None]
    one, other = np.nonzero((gap <= _MAX_GAP * height) & (gap > -height // 4) & (left > left[:, None]))
    shorter, taller = np.sort([height[one], height[other]], axis=0)
    step = np.minimum(np.abs(top[one] - top[other]), np.abs(bottom[one] - bottom[other]))
    slant = (
        _MAX_SLANT
        * np.minimum(left[other] - left[one], shorter)
        * (outlines.is_printed[one] & outlines.is_printed[other])
    )
    alike = (
        (taller <= _MAX_HEIGHT_RATIO * shorter)
        & (step <= _MAX_STEP * shorter + slant)
        & (outlines.is_light[one] == outlines.is_light[other])
        & (np.abs(outlines.ink[one] - outlines.ink[other]) <= _MAX_INK_DIFFERENCE)
    )
    pairs = np.c_[one[alike], other[alike]]
    rows = _connected(len(left), pairs)
    letters, with_strokes = np.bincount(rows), np.bincount(rows, outlines.has_strokes)
    is_text = (letters >= _MIN_ROW) & (with_strokes >= np.maximum(_MIN_WITH_STROKES, _STROKE_SHARE * letters))
    is_text |= (np.bincount(rows, outlines.is_printed) >= 2) & (with_strokes >= 1)
    return pairs[is_text[rows[pairs[:, 0]]]]


def _connected(count: int, pairs: np.ndarray) -> np.ndarray:
    """Return a label for each of `count` items, which is the same for all that a chain of `pairs` joins."""
    labels = np.arange(count)
    while (labels[pairs[:, 0]] != labels[pairs[:, 1]]).any():
        np.minimum.at(labels, pairs, labels[pairs[:, ::-1]])
        labels = labels[labels]
    return labels

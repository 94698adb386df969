"""Tracing a field into smooth closed outlines."""

import numpy as np
from contourpy import contour_generator

from ..outlines import Contour
from .sheet import Sheet

_STEP = 3.5  # A Bézier segment spans about this many of the traced points, which lie less than a pixel apart.
_LEAST_SEGMENTS = 4
_SPECK = 0.012  # In square modules. A smaller island of ink would not print, and a smaller hole would fill in.


def trace(sheet: Sheet, field: np.ndarray) -> tuple[Contour, ...]:
    """The outlines of where `field`, over the sheet, is positive. Specks and pinholes are left out."""
    closed = np.pad(field, 1, constant_values=-1)
    [points], [offsets] = contour_generator(z=closed, line_type="ChunkCombinedOffset").lines(0)  # type: ignore[misc]
    if points is None or offsets is None:
        return ()
    points, offsets = (points - 0.5) / sheet.pitch - sheet.corner, offsets.astype(int)
    starts, lengths = offsets[:-1], np.diff(offsets) - 1  # An outline ends with its first point again.
    crossed = np.r_[0, np.cumsum(points[:-1, 0] * points[1:, 1] - points[1:, 0] * points[:-1, 1])]
    printable = np.abs(crossed[starts + lengths] - crossed[starts]) / 2 >= _SPECK
    return _smooth(points, starts[printable], lengths[printable]) if printable.any() else ()


def _smooth(points: np.ndarray, starts: np.ndarray, lengths: np.ndarray) -> tuple[Contour, ...]:
    """Curves through every few of the points, each leaving a point in the direction that the outline has there."""
    counts = np.maximum(np.rint(lengths / _STEP).astype(int), _LEAST_SEGMENTS)
    firsts = np.cumsum(counts) - counts
    start, length, count, first = (np.repeat(each, counts) for each in (starts, lengths, counts, firsts))
    index = np.arange(counts.sum()) - first
    along, following = index * length // count, first + (index + 1) % count
    knots = points[start + along]
    tangents = points[start + (along + 1) % length] - points[start + (along - 1) % length]
    tangents /= np.linalg.norm(tangents, axis=1, keepdims=True) + 1e-9
    handle = np.linalg.norm(knots[following] - knots, axis=1, keepdims=True) / 3
    ends = knots[following]
    segments = np.stack([knots, knots + handle * tangents, ends - handle * tangents[following], ends], 1)
    return tuple(np.split(segments, firsts[1:]))

"""Filling shapes into pixels, with anti-aliased edges."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, pairwise

import cv2
import numpy as np

from ..picture import Pixels
from ..picture.gradients import colours_at
from ..symbol.code import Code
from ..symbol.frame import region
from .outlines import Shape, flattened

_FRACTION_BITS = 4  # OpenCV takes points in fixed-point numbers.
_STRIP = 1 << 15  # At least this many pixels are filled at a time. Small strips save memory, and stay in cache.
_MOST_STRIPS = 10  # OpenCV traces a whole outline for each strip that it crosses, and a stroke may cross them all.
_FINE_PITCH = 48  # With this many pixels per module, 2 x 2 samples per pixel are enough. Otherwise 4 x 4 are taken.
_MOST_CACHED = 2_500_000  # A layer of more pixels than this is not cached.
_POINTS, _LEAST_POINTS = 1.2, 4  # A curve is drawn through this many points times the square root of the pitch.


@dataclass(frozen=True)
class View:
    """A grid of pixels over a symbol."""

    size: tuple[int, int]  # width and height
    origin: tuple[float, float]  # the symbol's top left corner, in pixels
    pitch: float

    @classmethod
    def of_area(cls, code: Code) -> "View":
        """The pixels of the canvas that a drawing may change."""
        left, top, right, bottom = code.area
        return cls((right - left, bottom - top), (code.frame.box[0] - left, code.frame.box[1] - top), code.pitch)


def overlay(shapes: Sequence[Shape], view: View) -> np.ndarray:
    """The shapes on a clear ground, as premultiplied RGBA in uint8."""
    return np.concatenate([strip for _, strip in _colour_strips(shapes, view)])


def coverage(shapes: Sequence[Shape], view: View) -> np.ndarray:
    """The shapes' opacity at each pixel, in uint8."""
    return np.concatenate([strip for _, strip in _strips(shapes, view, colour=False)])


def fill(shapes: Sequence[Shape], pixels: Pixels, code: Code) -> Pixels:
    """A copy of the code's canvas with the shapes over it."""
    result = pixels.copy()
    if not shapes:
        return result
    inside = result[region(code.area)]
    for rows, strip in _colour_strips(shapes, View.of_area(code)):
        clear = cv2.cvtColor(255 - strip[..., 3], cv2.COLOR_GRAY2RGB)
        inside[rows] = cv2.add(
            cv2.multiply(inside[rows], clear, scale=1 / 255), cv2.cvtColor(strip, cv2.COLOR_RGBA2RGB)
        )
    return result


def _colour_strips(shapes: Sequence[Shape], view: View) -> Iterable[tuple[slice, np.ndarray]]:
    """The last few small layers are cached, because the frames of an animation share their shapes."""
    return _strips(shapes, view) if view.size[0] * view.size[1] > _MOST_CACHED else _cached_strips(tuple(shapes), view)


@lru_cache(maxsize=4)
def _cached_strips(shapes: tuple[Shape, ...], view: View) -> tuple[tuple[slice, np.ndarray], ...]:
    return tuple(_strips(shapes, view))


def _strips(shapes: Sequence[Shape], view: View, colour: bool = True) -> Iterator[tuple[slice, np.ndarray]]:
    halvings = 1 if view.pitch >= _FINE_PITCH else 2
    samples, (width, height) = 2**halvings, view.size
    outlines, owners, extents = _polygons(shapes, view, samples)
    step = max(_STRIP // width, math.ceil(height / _MOST_STRIPS))
    for top in range(0, height, step):
        rows = slice(top, min(top + step, height))
        strip = np.zeros((samples * (rows.stop - top), samples * width, 4 if colour else 1), np.uint8)
        near = np.flatnonzero((extents[:, 1] >= samples * top - 1) & (extents[:, 0] <= samples * rows.stop)).tolist()
        offset = (0, -samples * top << _FRACTION_BITS)
        for shape, indices in groupby(near, owners.__getitem__):
            paint = [shape.opacity * level for level in (*(shape.colour if colour else ()), 255)]
            target = np.zeros(strip.shape[:2], np.uint8) if colour and shape.gradient else strip
            polygons = [outlines[index] for index in indices]
            cv2.fillPoly(target, polygons, paint if target is strip else [1], cv2.LINE_8, _FRACTION_BITS, offset)
            if target is not strip:
                fine = cv2.resize(_gradient(shape, view, rows), target.shape[::-1], interpolation=cv2.INTER_NEAREST)
                cv2.copyTo(fine, target, strip)
        for _ in range(halvings):  # OpenCV halves much faster than it divides by four.
            strip = cv2.resize(strip, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        yield rows, strip


def _gradient(shape: Shape, view: View, rows: slice) -> np.ndarray:
    """A shape's gradient over these rows of the view, as premultiplied RGBA."""
    assert shape.gradient
    y, x = np.ogrid[rows, : view.size[0]]
    colours = colours_at(shape.gradient.scaled(view.pitch, view.origin), x + 0.5, y + 0.5)
    return cv2.convertScaleAbs(np.insert(colours, 3, 255, axis=2), alpha=shape.opacity)


def _polygons(shapes: Sequence[Shape], view: View, samples: int) -> tuple[list[np.ndarray], list[Shape], np.ndarray]:
    """For each contour: its points in fixed-point samples, its shape, and the first and last row that it touches."""
    contours = [contour for shape in shapes for contour in shape.contours]
    if not contours:
        return [], [], np.zeros((0, 2))
    count = max(round(_POINTS * view.pitch**0.5), _LEAST_POINTS)
    points = (flattened(np.concatenate(contours), count) * view.pitch + view.origin) * samples - 0.5
    bounds = count * np.cumsum([0, *map(len, contours)])
    extents = np.stack([extreme.reduceat(points[:, 1], bounds[:-1]) for extreme in (np.minimum, np.maximum)], 1)
    fixed = (points * 2**_FRACTION_BITS).round().astype(np.int32)
    owners = [shape for shape in shapes for _ in shape.contours]
    return [fixed[start:stop] for start, stop in pairwise(bounds.tolist())], owners, extents

"""Outlines as closed Bézier curves, in modules."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from ..symbol.code import Gradient
from ..symbol.frame import Colour

Contour = np.ndarray
"""A closed curve of cubic Bézier segments, [segments, 4, 2] of x and y, in modules from the symbol's top left."""

_KAPPA = 0.5523  # A Bézier segment follows a quarter circle when its handles are this share of the radius.
_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
_STEPS = ((1, 0), (0, 1), (-1, 0), (0, -1))  # Right, down, left and up, as x and y. Each is a right turn from the last.


@dataclass(frozen=True, eq=False)
class Shape:
    """Contours filled as one path, by the even-odd rule. Only an opaque shape may overlap an earlier one."""

    contours: tuple[Contour, ...]
    colour: Colour
    opacity: float = 1.0
    gradient: Gradient | None = None  # It is painted in place of `colour`.


def rounded_polygon(corners: np.ndarray, radii: float | Sequence[float] | np.ndarray = 0) -> Contour:
    """A polygon [k, 2] of right angles, with each corner rounded by its radius."""
    radius = np.broadcast_to(radii, len(corners))[:, None]
    following = np.roll(np.arange(len(corners)), -1)
    outgoing = np.sign(corners[following] - corners)
    back, forth = -radius * np.roll(outgoing, 1, 0), radius * outgoing
    start, end = corners + back, corners + forth
    arcs = np.stack([start, start - _KAPPA * back, end - _KAPPA * forth, end], 1)
    lines = np.stack([end, end, start[following], start[following]], 1)
    segments = np.stack([arcs, lines], 1).reshape(-1, 4, 2)
    return segments[np.abs(segments[:, 0] - segments[:, 3]).sum(1) > 1e-9]


def rectangle(left: float, top: float, right: float, bottom: float, radius: float | Sequence[float] = 0) -> Contour:
    """`radius` may be one for each corner, clockwise from the top left."""
    return rounded_polygon(np.array([(left, top), (right, top), (right, bottom), (left, bottom)], float), radius)


@cache
def square(half: float, radius: float = 0) -> Contour:
    """A square about the origin. With `radius` equal to `half`, it is a circle."""
    return rounded_polygon(half * _SQUARE, radius)


def star(points: int, outer: float, inner: float) -> Contour:
    """An upright star about the origin, with its tips and its notches at these radii."""
    angles = np.arange(2 * points) * np.pi / points
    return polygon(np.c_[np.sin(angles), -np.cos(angles)] * np.resize([outer, inner], 2 * points)[:, None])


def polygon(corners: np.ndarray) -> Contour:
    """Straight lines through `corners` [k, 2]."""
    following = np.roll(corners, -1, 0)
    return np.stack([corners, corners, following, following], 1)


def flattened(contour: Contour, count: int) -> np.ndarray:
    """[k, 2]: `count` points along each segment."""
    t = np.linspace(0, 1, count, endpoint=False)[:, None]
    return (np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3]) @ contour).reshape(-1, 2)


def merged(modules: np.ndarray, outer_radius: float, inner_radius: float) -> list[Contour]:
    """The outlines of the True cells of `modules`, with neighbours joined. Cells that touch at a corner stay apart."""
    padded = np.pad(modules, 1)
    neighbours = padded[:-2, 1:-1], padded[1:-1, 2:], padded[2:, 1:-1], padded[1:-1, :-2]
    # An edge is its first point and its direction. Edges run clockwise, so a cell's top edge runs to the right.
    edges = {
        (column + x, row + y, direction)
        for direction, (neighbour, (x, y)) in enumerate(zip(neighbours, ((0, 0), (1, 0), (1, 1), (0, 1)), strict=True))
        for row, column in np.argwhere(modules & ~neighbour).tolist()
    }
    contours, unvisited = [], set(edges)
    for x, y, direction in sorted(edges):
        corners, radii = [], []
        while (x, y, direction) in unvisited:
            unvisited.remove((x, y, direction))
            x, y = x + _STEPS[direction][0], y + _STEPS[direction][1]
            turn = next(turn for turn in (1, 0, -1) if (x, y, (direction + turn) % 4) in edges)
            direction = (direction + turn) % 4
            if turn:
                corners.append((x, y))
                radii.append(outer_radius if turn > 0 else inner_radius)
        if corners:
            contours.append(rounded_polygon(np.array(corners, float), radii))
    return contours

"""Replacing the part of some shapes that lies in a window.

Skia's path operations often fail on a print's thousands of curves, and they move curves that are far from the cut.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..render.outlines import Contour, Shape, flattened, polygon

_STEPS = 8  # Crossings are sought along this many chords of each curve.
_NUDGE = np.array([math.e, math.pi]) * 1e-6  # It keeps the window's corners off the shapes' outlines.

Point = tuple[float, float, int]
"""Where an outline crosses the window: x, y, and a number that tells it from another crossing at the same place."""
Cuts = list[tuple[float, Point]]
"""The crossings of one contour, each with its place along it, in segments."""
Piece = tuple[Point, Point, np.ndarray]
"""The start, the end and the segments of a part of a contour."""


def spliced(shapes: Sequence[Shape], patch: Sequence[Shape], window: Sequence[np.ndarray]) -> tuple[Shape, ...]:
    """The `shapes` outside the window and the `patch` inside it, joined ink by ink. The window is polygons [k, 2]."""
    inks = {(shape.colour, shape.gradient): shape for shape in patch}
    pairs = [(shape, inks.pop((shape.colour, shape.gradient), replace(shape, contours=()))) for shape in shapes]
    pairs += [(replace(shape, contours=()), shape) for shape in inks.values()]
    loops = [corners + _NUDGE for corners in window]
    joined = (replace(old, contours=_joined(old.contours, new.contours, loops)) for old, new in pairs)
    return tuple(shape for shape in joined if shape.contours)


def _joined(old: Sequence[Contour], new: Sequence[Contour], loops: list[np.ndarray]) -> tuple[Contour, ...]:
    """The old outlines outside the loops, the new ones inside, and the loops' own where only one side has ink."""
    if not (contours := [*old, *new]):
        return ()
    chords, window = _edges([flattened(contour, _STEPS) for contour in contours]), _edges(loops)
    firsts = np.cumsum([0, *map(len, contours)])
    cuts: list[Cuts] = [[] for _ in (*contours, *loops)]
    for index, loop in enumerate(loops, len(contours)):
        for along_chords, along_loop, (x, y) in _crossings(chords, _edges([loop])):
            owner, point = firsts.searchsorted(along_chords / _STEPS, "right") - 1, (x, y, len(cuts[index]))
            cuts[owner].append((along_chords / _STEPS - firsts[owner], point))
            cuts[index].append((along_loop, point))
    starts_kept = [_is_inside(contour[0, 0], window) == (at >= len(old)) for at, contour in enumerate(contours)]
    starts_kept += [_is_inside(loop[0], chords) for loop in loops]
    whole, pieces = [], []
    for contour, own, is_kept in zip((*contours, *map(polygon, loops)), cuts, starts_kept, strict=True):
        if own:
            pieces += _pieces(contour, sorted(own))[is_kept::2]
        elif is_kept:
            whole.append(contour)
    return (*whole, *_chained(pieces))


def _edges(polygons: Sequence[np.ndarray]) -> np.ndarray:
    """[k, 2, 2]: the two ends of each edge."""
    return np.concatenate([np.stack([corners, np.roll(corners, -1, 0)], 1) for corners in polygons])


def _is_inside(point: np.ndarray, edges: np.ndarray) -> bool:
    """By the even-odd rule."""
    start, end = (edges[(edges[:, 0, 1] > point[1]) != (edges[:, 1, 1] > point[1])] - point).swapaxes(0, 1)
    return bool(np.count_nonzero((_cross(start, end) > 0) == (end[:, 1] > 0)) % 2)


def _crossings(edges: np.ndarray, others: np.ndarray) -> Iterator[tuple[float, float, np.ndarray]]:
    """Each crossing's place along `edges`, its place along `others`, and its x and y."""
    near = np.flatnonzero(((edges.min(1) <= others.max((0, 1))) & (edges.max(1) >= others.min((0, 1)))).all(1))
    starts, ends = edges[near, 0], edges[near, 1]
    for index, (first, last) in enumerate(others):
        before, after = (_cross(last - first, points - first) for points in (starts, ends))
        left, right = (_cross(ends - starts, point - starts) for point in (first, last))
        for at in np.flatnonzero(((before > 0) != (after > 0)) & ((left > 0) != (right > 0))):
            share, other_share = before[at] / (before[at] - after[at]), left[at] / (left[at] - right[at])
            yield near[at] + share, index + other_share, first + other_share * (last - first)


def _cross(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return one[..., 0] * other[..., 1] - one[..., 1] * other[..., 0]


def _pieces(contour: Contour, cuts: Cuts) -> list[Piece]:
    """The contour from each cut to the next. The last piece holds its start."""
    pieces, around = [], (cuts[0][0] + len(contour), cuts[0][1])
    for (start, first), (end, last) in zip(cuts, [*cuts[1:], around], strict=True):
        indices = np.arange(int(start), int(end) + 1)
        segments = contour[indices % len(contour)].astype(float)
        for at in {0, len(indices) - 1}:
            segments[at] = _between(segments[at], *np.clip([start - indices[at], end - indices[at]], 0, 1))
        segments[0, :2] += first[:2] - segments[0, 0]  # The crossings were found on chords, which are slightly off.
        segments[-1, 2:] += last[:2] - segments[-1, 3]
        pieces.append((first, last, segments))
    return pieces


def _between(segment: np.ndarray, start: float, end: float) -> np.ndarray:
    """The part of a Bézier segment between two of its parameters, by de Casteljau's algorithm."""
    points = np.tile(segment, (4, 1, 1))
    for step in range(3):
        shares = np.where(np.arange(4) > step, end, start)[:, None, None]
        points = (1 - shares) * points[:, :-1] + shares * points[:, 1:]
    return points[:, 0]


def _chained(pieces: list[Piece]) -> Iterator[Contour]:
    """The pieces end to end, as closed contours. Two of them meet at each crossing."""
    meeting, unused = defaultdict(list), set(range(len(pieces)))
    for index, (start, end, _) in enumerate(pieces):
        meeting[start].append(index)
        meeting[end].append(index)
    for point, _, _ in pieces:
        chain = []
        while following := [index for index in meeting[point] if index in unused]:
            unused.remove(following[0])
            start, end, segments = pieces[following[0]]
            chain.append(segments if start == point else segments[::-1, ::-1])
            point = end if start == point else start
        if chain:
            yield np.concatenate(chain)

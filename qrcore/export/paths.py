"""What SVG and PDF share: shapes as seamless path data."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..render.outlines import Shape
from ..symbol.frame import Colour
from .shapes import NonzeroShape

_TOUCHING = 1e-4  # modules
_STEPS = 100  # Coordinates are rounded to this many steps in a pixel.
_STRAIGHT = 0.005  # pixels. A curve whose control points are this near its chord is written as a line.


@dataclass(frozen=True)
class PathSyntax:
    """A format's four path commands, with {} where the coordinates go."""

    move: str
    line: str
    curve: str
    close: str
    is_relative: bool = False  # whether a line or curve is measured from its own start


def path_data(shape: Shape, origin: tuple[float, float], pitch: float, syntax: PathSyntax) -> str:
    """All the contours of a shape as one path, in pixels. One fill leaves no hairlines where contours touch."""
    if not shape.contours:
        return ""
    segments = np.concatenate(shape.contours) * pitch + origin
    lengths = np.fromiter(map(len, shape.contours), int)
    is_first, is_line = np.zeros(len(segments), bool), _are_straight(segments)
    is_first[lengths.cumsum() - lengths] = True
    points = (segments * _STEPS).round().astype(np.int64)
    if syntax.is_relative:  # Points are rounded first, so that errors do not add up along a contour.
        points[:, 1:] -= np.where(is_first[:, None], points[:, 0], np.roll(points[:, 3], 1, axis=0))[:, None]
    is_written = np.stack([is_first, ~is_line, ~is_line, np.ones_like(is_line)], axis=1)
    point = "%.9g %.9g"
    curve, line = syntax.curve.format(" ".join([point] * 3)), syntax.line.format(point)
    start = syntax.close + syntax.move.format(point)
    commands = np.array([curve, line, start + curve, start + line], object)[2 * is_first + is_line]
    template = "".join(commands).removeprefix(syntax.close) + syntax.close
    return template % tuple((points[is_written] / _STEPS).ravel().tolist())


def without_seams(shapes: Sequence[Shape]) -> list[Shape]:
    """Where two opaque shapes of one colour touch, the earlier one takes in the later one's contours.

    Filled apart, each would cover only part of the pixels along the joint, and the ground would show as a hairline.
    """
    alike: dict[Colour, list[int]] = defaultdict(list)
    for index, shape in enumerate(shapes):
        if shape.opacity == 1 and shape.contours and not shape.gradient and not isinstance(shape, NonzeroShape):
            alike[shape.colour].append(index)
    joined = list(shapes)
    for indices in (indices for indices in alike.values() if len(indices) > 1):
        for earlier, later in sorted(set(_touching([shapes[index] for index in indices]))):
            shape = joined[indices[earlier]]
            joined[indices[earlier]] = replace(shape, contours=shape.contours + shapes[indices[later]].contours)
    return joined


def _touching(shapes: Sequence[Shape]) -> Iterator[tuple[int, int]]:
    """Each pair in which a point of the earlier shape is on the bounding box of a contour of the later."""
    contours = [contour for shape in shapes for contour in shape.contours]
    owners = np.repeat(np.arange(len(shapes)), [len(shape.contours) for shape in shapes])
    lengths = np.fromiter(map(len, contours), int)
    segments, starts = (np.concatenate(contours) / _TOUCHING).round(), lengths.cumsum() - lengths
    low, high = np.minimum.reduceat(segments.min(1), starts), np.maximum.reduceat(segments.max(1), starts)
    for across, along in ((0, 1), (1, 0)):
        # Complex numbers sort by their real part first, so the points on one side of a box are neighbours.
        keys = segments[:, 0, across] + 1j * segments[:, 0, along]
        order = np.argsort(keys)
        keys, point_owners = keys[order], owners.repeat(lengths)[order]
        for side in (low[:, across], high[:, across]):
            firsts = np.searchsorted(keys, side + 1j * low[:, along], "left")
            lasts = np.searchsorted(keys, side + 1j * high[:, along], "right")
            for later, first, last in zip(owners.tolist(), firsts.tolist(), lasts.tolist(), strict=True):
                yield from ((earlier, later) for earlier in point_owners[first:last].tolist() if earlier < later)


def _are_straight(segments: np.ndarray) -> np.ndarray:
    chord, controls = segments[:, 3:] - segments[:, :1], segments[:, 1:3] - segments[:, :1]
    offset = np.abs(chord[..., 0] * controls[..., 1] - chord[..., 1] * controls[..., 0])
    return (offset < _STRAIGHT * np.linalg.norm(chord, axis=-1)).all(axis=1)

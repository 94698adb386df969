"""What SVG and PDF share: shapes as seamless path data, and a flat underlay as rectangles."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..picture.raster import Raster
from ..render.outlines import Shape
from ..symbol.code import Code
from .artwork import CaptionShape, in_pixels

_MOST_AREAS = 12  # An underlay of more flat rectangles than this is embedded as a picture.
_TOUCHING = 1e-4  # modules
_DECIMALS = 2  # of a pixel
_STRAIGHT = 0.005  # pixels. A curve whose control points are this near its chord is written as a line.


@dataclass(frozen=True)
class PathSyntax:
    """A format's four path commands, with {} where the coordinates go."""

    move: str
    line: str
    curve: str
    close: str


def path_data(shape: Shape, code: Code, syntax: PathSyntax) -> str:
    """All the contours of a shape as one path, in pixels. One fill leaves no hairlines where contours touch."""
    commands = []
    for contour in shape.contours:
        segments = in_pixels(contour, code)
        points = (segments.round(_DECIMALS) + 0.0).reshape(-1, 8).tolist()  # Adding 0 turns -0 into 0.
        commands.append(syntax.move.format(_numbers(points[0][:2])))
        for segment, is_line in zip(points, _are_straight(segments), strict=True):
            command, used = (syntax.line, segment[6:]) if is_line else (syntax.curve, segment[2:])
            commands.append(command.format(_numbers(used)))
        commands.append(syntax.close)
    return "".join(commands)


def without_seams(shapes: Sequence[Shape]) -> list[Shape]:
    """Where two opaque shapes of one colour touch, the earlier one takes in the later one's contours.

    Filled apart, each would cover only part of the pixels along the joint, and the ground would show as a hairline.
    """
    joined = []
    for index, shape in enumerate(shapes):
        touching = (later for later in shapes[index + 1 :] if _touches(shape, later))
        joined.append(replace(shape, contours=sum((later.contours for later in touching), shape.contours)))
    return joined


def _touches(shape: Shape, later: Shape) -> bool:
    """Whether they are of one opaque colour, and a point of `shape` is on the bounding box of a contour of `later`."""
    is_caption = isinstance(shape, CaptionShape) or isinstance(later, CaptionShape)
    if is_caption or shape.colour != later.colour or min(shape.opacity, later.opacity) < 1:
        return False
    points = np.concatenate(shape.contours)[:, 0]
    boxes = ((contour.min((0, 1)), contour.max((0, 1))) for contour in later.contours)
    return any((np.abs(np.maximum(low - points, points - high).max(1)) < _TOUCHING).any() for low, high in boxes)


def flat_areas(raster: Raster) -> list[tuple[int, int, np.ndarray]] | None:
    """An opaque raster of a few flat rectangles, such as one colour and its border, or None for any other raster.

    Each is its left, its top and its colour. Filled in order, each to the raster's far corner, they leave no seams.
    """
    values = raster.values
    if raster.alpha is not None and raster.alpha.min() < np.iinfo(raster.alpha.dtype).max:
        return None
    changes = (row for row in range(len(values)) if row == 0 or not np.array_equal(values[row], values[row - 1]))
    areas: list[tuple[int, int, np.ndarray]] = []
    for top in changes:
        lefts = np.flatnonzero(np.r_[True, (values[top, 1:] != values[top, :-1]).any(-1)])
        if len(areas) + len(lefts) > _MOST_AREAS:
            return None
        areas += [(left, top, values[top, left]) for left in lefts.tolist()]
    return areas


def _numbers(values: list[float]) -> str:
    return " ".join(f"{value:.9g}" for value in values)


def _are_straight(segments: np.ndarray) -> np.ndarray:
    chord, controls = segments[:, 3:] - segments[:, :1], segments[:, 1:3] - segments[:, :1]
    offset = np.abs(chord[..., 0] * controls[..., 1] - chord[..., 1] * controls[..., 0])
    return (offset < _STRAIGHT * np.linalg.norm(chord, axis=-1)).all(axis=1)

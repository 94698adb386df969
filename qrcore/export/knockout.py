"""Cutting shapes out of those under them, so that a file has holes where it would otherwise paint paper over ink."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import pathops

from ..errors import QrError
from ..render.outlines import Shape
from .pen import Pen
from .shapes import NonzeroShape

_UNITS = 64  # to a module. Skia's tolerances are absolute, and suit lengths of about a pixel.


def knocked_out(shapes: Sequence[Shape], is_paper: Callable[[Shape], bool]) -> tuple[Shape, ...]:
    """The shapes that are not paper, each without the parts that later paper covers."""
    kept: list[Shape] = []
    holes: list[pathops.Path] = []
    for shape in reversed([shape for shape in shapes if shape.contours]):
        if not is_paper(shape):
            kept.append(_without(shape, holes) if holes else shape)
        elif shape.opacity > 0.5:
            holes.append(_path(shape))
    return tuple(shape for shape in reversed(kept) if shape.contours)


def _without(shape: Shape, holes: list[pathops.Path]) -> Shape:
    path = whole = _path(shape)
    try:
        for hole in holes:
            overlap = np.minimum(path.bounds[2:], hole.bounds[2:]) - np.maximum(path.bounds[:2], hole.bounds[:2])
            if overlap.min() > 0 and _op(path, hole, pathops.PathOp.INTERSECTION).area > 1:
                path = _op(path, hole, pathops.PathOp.DIFFERENCE)
    except pathops.PathOpsError:
        raise QrError("The paper cannot be cut out of these outlines. Try other dots or another seed.") from None
    if path is whole:
        return shape
    pen = Pen()
    draw = {"MOVE": pen.moveTo, "LINE": pen.lineTo, "QUAD": pen.qCurveTo, "CUBIC": pen.curveTo, "CLOSE": pen.closePath}
    for verb, points in path:
        draw[verb.name](*points)  # type: ignore[operator]
    return replace(shape, contours=tuple(contour / _UNITS for contour in pen.contours))


def _op(one: pathops.Path, other: pathops.Path, operation: pathops.PathOp) -> pathops.Path:
    return pathops.op(one, other, operation, keep_starting_points=False)


def _path(shape: Shape) -> pathops.Path:
    rule = pathops.FillType.WINDING if isinstance(shape, NonzeroShape) else pathops.FillType.EVEN_ODD
    path = pathops.Path(fillType=rule)
    for contour in shape.contours:
        path.moveTo(*(_UNITS * contour[0, 0]))
        for segment in (_UNITS * contour[:, 1:]).reshape(-1, 6).tolist():
            path.cubicTo(*segment)
        path.close()
    return path

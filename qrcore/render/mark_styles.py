"""The outline of each style of mark."""

from functools import cache

import numpy as np

from ..picture.resize import resize
from ..scanner.model.grid import CELLS
from ..symbol.frame import Colour
from .outlines import Contour, Shape, merged, rectangle, square, star
from .raster import View, coverage

JOINED = ("liquid", "lines")
"""The styles in which neighbouring marks become one shape."""

SCALES = np.array([0.48, 0.6, 0.7, 0.79, 0.87, 0.94])
"""The scales at which a mark is drawn on a picture. Even at the largest, dots do not touch."""

_SQUARE, _ROUND, _LINE = 0.44, 0.49, 0.41  # Half of each mark's width, in modules.
_LIQUID_OUTER, _LIQUID_INNER = 0.5, 0.3  # The radii of a liquid mark's convex and concave corners.
_STAR_POINTS, _STAR_TIPS, _STAR_NOTCHES = 5, 0.52, 0.31  # Its tips and notches lie at these radii.
_RINGS = ((0.5, 0.35), (0.38, 0.7), (0.25, 1.0))  # A Gaussian spot in three steps: each one's radius and opacity.

_CIRCLES = [square(radius, radius) for radius, _ in _RINGS]
_OUTLINES = {
    "square": square(_SQUARE),
    "round": square(_ROUND, _ROUND),
    "star": star(_STAR_POINTS, _STAR_TIPS, _STAR_NOTCHES),
}


def mark_shapes(style: str, modules: np.ndarray, colour: Colour, scale: float = 1) -> list[Shape]:
    """Marks in the True cells of `modules` ([n, n]). `scale` shrinks the marks that stand alone."""
    if style == "liquid":
        return [Shape(tuple(merged(modules, _LIQUID_OUTER, _LIQUID_INNER)), colour)]
    if style == "lines":
        return [Shape(_runs(modules), colour)]
    middles = np.argwhere(modules)[:, ::-1] + 0.5

    def repeated(*contours: Contour) -> tuple[Contour, ...]:
        return tuple(one for contour in contours for one in scale * contour + middles[:, None, None])

    if style == "gaussian":
        return [Shape(repeated(*_CIRCLES[index : index + 2]), colour, share) for index, (_, share) in enumerate(_RINGS)]
    return [Shape(repeated(_OUTLINES[style]), colour)]


@cache
def footprint(style: str) -> np.ndarray:
    """[CELLS, CELLS]: how much of each cell of its module a typical mark covers at its full size."""
    pair, view = np.array([[True, style in JOINED]]), View((8 * CELLS,) * 2, (0, 0), 8 * CELLS)
    covered = coverage(mark_shapes(style, pair, (0, 0, 0), SCALES[-1]), view)
    cells = resize(covered.astype(np.float32) / 255, (CELLS, CELLS))
    return (cells + cells[:, ::-1]) / 2


def _runs(modules: np.ndarray) -> tuple[Contour, ...]:
    """A bar with round ends over each run of neighbours in a row."""
    steps = np.diff(modules.astype(np.int8), axis=1, prepend=0, append=0)
    inset = 0.5 - _LINE
    return tuple(
        rectangle(start + inset / 2, row + inset, stop - inset / 2, row + 1 - inset, _LINE)
        for (row, start), (_, stop) in zip(np.argwhere(steps > 0), np.argwhere(steps < 0), strict=True)
    )

"""Giving the shapes in a code's ink its gradient, and the finders their own ink."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from ..picture.gradients import colours_at
from ..symbol.code import Code
from ..symbol.layout import pattern_centres
from .outlines import Shape

_FINDER = 4  # A finder's outlines lie within this many modules of its centre, even with rough edges.


def inked(shapes: Iterable[Shape], code: Code) -> Iterator[Shape]:
    """A drawing is planned in one flat ink, which for a gradient is the stop with the least contrast."""
    palette = code.palette
    gradient = palette.gradient and palette.gradient.scaled(code.symbol.size)
    for shape in shapes:
        if shape.colour != palette.ink or not (gradient or palette.finder_ink):
            yield shape
            continue
        colours = [palette.finder_ink if _in_finder(one[:, 0], code).all() else None for one in shape.contours]
        for colour in dict.fromkeys(colours):
            contours = tuple(one for one, own in zip(shape.contours, colours, strict=True) if own == colour)
            yield replace(
                shape, contours=contours, colour=colour or shape.colour, gradient=None if colour else gradient
            )


def inks_at(points: np.ndarray, code: Code) -> np.ndarray:
    """[k, 3]: the ink at the points [k, 2], in modules."""
    palette, inks = code.palette, np.tile(np.array(code.palette.ink, float), (len(points), 1))
    if palette.gradient:
        inks = colours_at(palette.gradient.scaled(code.symbol.size), *points.T)
    if palette.finder_ink:
        inks[_in_finder(points, code, _FINDER + 2)] = palette.finder_ink  # A piece may be centred beside the finder.
    return inks


def _in_finder(points: np.ndarray, code: Code, reach: float = _FINDER) -> np.ndarray:
    patterns = pattern_centres(code.symbol.version, code.symbol.turns)
    centres = [(column + 0.5, row + 0.5) for row, column, is_finder in patterns if is_finder]
    return (np.abs(points[:, None] - centres).max(2) < reach).any(1)

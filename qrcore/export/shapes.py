"""The kinds of shape that a file has beside those of the code: a caption's and a logo's."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..render.outlines import Shape
from ..symbol.frame import Colour


class NonzeroShape(Shape):
    """It is filled by the nonzero rule, because its contours may overlap, as those of letters do."""


class CaptionShape(NonzeroShape):
    """A caption's band or its letters."""


@dataclass(frozen=True, eq=False)
class GradientShape(NonzeroShape):
    """A shape whose fill is a gradient, which keeps its end colours beyond its ends. `colour` is not painted."""

    stops: tuple[tuple[float, Colour], ...] = ()  # each with its offset, from 0 to 1
    opacities: tuple[float, ...] = ()  # of the stops
    ends: tuple[float, ...] = ()  # x and y of two points, or x, y and the radius of two circles
    matrix: tuple[float, ...] = (1, 0, 0, 1, 0, 0)  # from the units of `ends` to modules, in SVG's and PDF's order

    @property
    def is_radial(self) -> bool:
        return len(self.ends) == 6

    def matrix_to_pixels(self, origin: tuple[float, float], pitch: float) -> np.ndarray:
        return np.multiply(self.matrix, pitch) + np.array([0, 0, 0, 0, *origin])


def colours_of(*shapes: Shape) -> set[Colour]:
    stops = (shape.stops if isinstance(shape, GradientShape) else [(0, shape.colour)] for shape in shapes)
    return {colour for own in stops for _, colour in own}


def recoloured(shape: Shape, change: Callable[[Colour], Colour]) -> Shape:
    if isinstance(shape, GradientShape):
        return replace(shape, stops=tuple((offset, change(colour)) for offset, colour in shape.stops))
    return replace(shape, colour=change(shape.colour))

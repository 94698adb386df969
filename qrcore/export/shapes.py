"""The kinds of shape that a file has beside those of the code: a caption's and a logo's."""

from collections.abc import Callable
from dataclasses import replace

from ..render.outlines import Shape
from ..symbol.frame import Colour


class NonzeroShape(Shape):
    """It is filled by the nonzero rule, because its contours may overlap, as those of letters do."""


class CaptionShape(NonzeroShape):
    """A caption's band, its frame or its letters."""


def colours_of(*shapes: Shape) -> set[Colour]:
    stops = (shape.gradient.stops if shape.gradient else [(0, shape.colour)] for shape in shapes)
    return {colour for own in stops for _, colour in own}


def recoloured(shape: Shape, change: Callable[[Colour], Colour]) -> Shape:
    if shape.gradient:
        stops = tuple((offset, change(colour)) for offset, colour in shape.gradient.stops)
        return replace(shape, gradient=replace(shape.gradient, stops=stops))
    return replace(shape, colour=change(shape.colour))

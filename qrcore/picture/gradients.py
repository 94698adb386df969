"""Gradient ink: reading it as CSS writes it, and its colour at any point."""

import math
import re
from collections.abc import Callable

import numpy as np
import tinycss2
from tinycss2.ast import Node

from ..errors import QrError
from ..symbol.code import Gradient
from ..symbol.frame import Colour
from .css_colours import comma_separated

_MOST_STOPS = 32
_SIDES = {"left": (-1, 0), "right": (1, 0), "top": (0, -1), "bottom": (0, 1), "center": (0, 0)}
_PER_TURN = {"deg": 360, "grad": 400, "rad": math.tau, "turn": 1}
_CIRCLE = (0, 0, 0, 0, 0, 1)
_USUAL = {  # The ends and the matrix of a gradient that names no direction or shape.
    "linear-gradient": ((0, 0, 0, 1), (1, 0, 0, 1, 0, 0)),
    "radial-gradient": (_CIRCLE, (math.sqrt(0.5), 0, 0, math.sqrt(0.5), 0.5, 0.5)),
}
_RADIAL = re.compile(r"(?=.)(circle|ellipse)? ?(?:farthest-corner)? ?(?:at (.+))?")


def css_gradient(written: str, colour_of: Callable[[str], Colour | None]) -> Gradient | None:
    """A gradient over the unit square, or None if the text names no gradient. `colour_of` reads a stop's colour."""
    if "gradient(" not in written.lower():
        return None
    try:
        function = tinycss2.parse_one_component_value(written.lower().strip(" ;"), skip_comments=True)
        shape = {"linear-gradient": _linear, "radial-gradient": _radial}[function.name]
        items = comma_separated(function.arguments)
        given = shape(items[0])
        ends, matrix = given or _USUAL[function.name]
        stops = _stops(items[bool(given) :], colour_of)
    except (AttributeError, LookupError, ValueError, ArithmeticError, TypeError, RecursionError):
        raise QrError(
            f"ink cannot be {written!r}. Give a linear or radial gradient of 2 to {_MOST_STOPS} colours, with any "
            "positions in percents, such as linear-gradient(135deg, navy, purple 80%)."
        ) from None
    return Gradient(stops, (1.0,) * len(stops), ends, matrix)


def colours_at(gradient: Gradient, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """[..., 3]: the colours of a gradient from `css_gradient`, which may have been scaled."""
    across, _, _, down, left, top = gradient.matrix
    x, y, (dx, dy) = (x - left) / across - gradient.ends[0], (y - top) / down - gradient.ends[1], gradient.ends[-2:]
    if not gradient.is_radial:
        dx, dy = dx - gradient.ends[0], dy - gradient.ends[1]
    along = np.hypot(x, y) if gradient.is_radial else (x * dx + y * dy) / (dx**2 + dy**2)
    offsets, colours = zip(*gradient.stops, strict=True)
    return np.stack([np.interp(along, offsets, channel) for channel in np.transpose(colours)], -1)


def _linear(words: list[Node]) -> tuple[tuple[float, ...], tuple[float, ...]] | None:
    """The ends and the matrix for a direction, or None if these words give none. The line reaches the far corners."""
    if words[0].type == "dimension":
        angle = math.tau * words[0].value / _PER_TURN[words[0].unit]
        x, y = math.sin(angle), -math.cos(angle)
    elif words[0].serialize() == "to":
        x, y = np.sum([_SIDES[word.value] for word in words[1:]], 0, float).reshape(2).tolist()
    else:
        return None
    half = (abs(x) + abs(y)) / (x**2 + y**2) / 2
    return (-half * x, -half * y, half * x, half * y), (1, 0, 0, 1, 0.5, 0.5)


def _radial(words: list[Node]) -> tuple[tuple[float, ...], tuple[float, ...]] | None:
    """As `_linear`, for a shape and a centre. It is a unit circle that the matrix stretches to the farthest corner."""
    if not (found := _RADIAL.fullmatch(" ".join(word.serialize() for word in words))):
        return None
    centre = np.full(2, 0.5)
    for axis, word in enumerate((found[2] or "").split()):
        if word.endswith("%"):
            centre[axis] = float(word[:-1]) / 100
        else:
            centre += np.divide(_SIDES[word], 2)
    far = np.maximum(centre, 1 - centre)
    across, down = (math.hypot(*far),) * 2 if found[1] == "circle" else math.sqrt(2) * far
    return _CIRCLE, (across, 0, 0, down, *centre.tolist())


def _stops(items: list[list[Node]], colour_of: Callable[[str], Colour | None]) -> tuple[tuple[float, Colour], ...]:
    """From 0 to 1. Stops that have no position are spread evenly between those that have."""
    if not 2 <= len(items) <= _MOST_STOPS:
        raise ValueError
    offsets, colours = [], []
    for colour, *positions in items:
        offsets += [float(one.serialize().replace("%", "e-2")) for one in positions] or [math.nan]
        colours += [colour_of(colour.serialize())] * max(len(positions), 1)
    known = np.r_[np.nan_to_num(offsets[0]), offsets[1:-1], np.nan_to_num(offsets[-1], nan=1)]
    placed = np.flatnonzero(~np.isnan(known))
    spread = np.interp(range(len(known)), placed, np.maximum.accumulate(known[placed]))
    levels = np.array(colours, float)
    first, last = ([round(np.interp(end, spread, channel)) for channel in levels.T] for end in (0, 1))
    inside = (stop for stop in zip(spread.tolist(), colours, strict=True) if 0 < stop[0] < 1)
    return ((0.0, tuple(first)), *inside, (1.0, tuple(last)))  # type: ignore[arg-type, return-value]

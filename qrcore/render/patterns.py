"""The outlines of the finders, the alignment patterns and the border."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..picture.palette import as_colour
from ..scanner.model.grid import with_quiet_zone
from ..symbol.code import Code
from ..symbol.frame import QUIET_ZONE
from ..symbol.layout import pattern_centres
from .mark_paint import paints_for
from .outlines import Contour, Shape, rectangle, square


class Corners(NamedTuple):
    """A style of pattern, as the radii of its corners."""

    ring: float  # of the dark ring's outer edge, in modules
    hole: float  # of its inner edge
    centre: float  # of the central square, as a share of the radius that would make it a circle


# ZBar misses a ring that is a full circle, so even "round" keeps straight sides.
CORNERS = {"square": Corners(0, 0, 0), "rounded": Corners(0.8, 0.4, 0.35), "round": Corners(1.0, 0.6, 1)}
_GROWTH = 0.06  # A lens spreads light into dark, so dark is drawn this many modules wider.
_RIM = 2.4  # An alignment pattern ends this far from its centre. With a thinner rim, tilted shots are lost.
_ALIGNMENT_ROUNDING = (
    0.45,
    0.85,
)  # Its corners' share of a circle's radius, beside square finders and beside round ones.
_ON_A_FACE = 0.3  # An alignment pattern is still drawn if at most this share of it touches the edge of a face.
_UNDER_BORDER = 0.5  # A finder's light ground runs this far under the border, so that no hairline shows between them.

_INNER_CORNER = 1.4  # The separator's corner is rounded by this many times the ring's radius.


@dataclass(frozen=True, eq=False)
class Pattern:
    """A finder or an alignment pattern."""

    centre: tuple[float, float]  # x and y, in modules
    modules: tuple[slice, slice]  # its rows and columns, counted from the quiet zone's corner
    plate: Contour  # all that it covers, which for a finder includes the separator
    ink: tuple[Contour, ...]
    is_finder: bool


def patterns_of(code: Code, corners: Corners, locked: np.ndarray) -> list[Pattern]:
    """The code's finders, and each alignment pattern that is clear of the `locked` modules ([m, m])."""
    symbol = code.symbol
    growth = -_GROWTH if code.inverted else _GROWTH
    allowed = 0 if code.keep is not None or (code.lock and code.lock.exact) else _ON_A_FACE
    found, rounding = [], np.interp(corners.centre, (0, 1), _ALIGNMENT_ROUNDING)
    for row, column, is_finder in pattern_centres(symbol.version, symbol.turns):
        x, y, half = column + 0.5, row + 0.5, 3.5 if is_finder else 2.5
        down, across = (slice(round(at - half) + QUIET_ZONE, round(at + half) + QUIET_ZONE) for at in (y, x))
        if not is_finder and locked[down, across].mean() > allowed:
            continue
        if is_finder:
            core = 1.5 + growth
            rings = [square(3.5, corners.ring), square(2.5 - growth, corners.hole), square(core, corners.centre * core)]
        else:
            rings = [square(edge, rounding * edge) for edge in (_RIM, 1.5 - growth, 0.5 + growth)]
        ink = tuple(contour + np.array([x, y]) for contour in rings)
        plate = _finder_plate(x, y, corners) if is_finder else square(1.7, rounding * 1.7) + np.array([x, y])
        found.append(Pattern((x, y), (down, across), plate, ink, is_finder))
    return found


def covered_modules(patterns: list[Pattern], code: Code) -> np.ndarray:
    """[m, m] bool: the modules under the patterns and the border."""
    covered = with_quiet_zone(code.symbol.finders, True)
    for pattern in patterns:
        covered[pattern.modules] = True
    return covered


def border(code: Code, corners: Corners) -> Shape:
    """The quiet zone, in the paper's colour."""
    n, (left, top, _, _) = code.symbol.size, code.frame.box
    outer = rectangle(*((np.array(code.reach) - (left, top) * 2) / code.pitch))
    return Shape((outer, rectangle(0, 0, n, n, corners.ring)), code.palette.paper)


def opaque(patterns: list[Pattern], code: Code, colours: np.ndarray, strength: float) -> list[Shape]:
    """The finders in the palette's colours. An alignment pattern is painted like a mark on the `colours` under it."""
    finders = [one for one in patterns if one.is_finder]
    plates, inks = tuple(one.plate for one in finders), tuple(contour for one in finders for contour in one.ink)
    shapes = [Shape(plates, code.palette.paper), Shape(inks, code.palette.ink)]
    for pattern in patterns:
        if not pattern.is_finder:
            ground = np.broadcast_to(colours[pattern.modules].mean((0, 1)), (1, 2, 3)).copy()
            paper, ink = paints_for(np.array([[True, False]]) ^ code.inverted, ground, code, strength)[0]
            shapes += [Shape((pattern.plate,), as_colour(paper)), Shape(pattern.ink, as_colour(ink))]
    return shapes


def _finder_plate(x: float, y: float, corners: Corners) -> Contour:
    """The finder and its separator. Only the corner that points into the symbol is rounded."""
    is_left, is_top = x < 4, y < 4
    (left, right), (top, bottom) = (
        (at - 3.5 - _UNDER_BORDER, at + 4.5) if is_first else (at - 4.5, at + 3.5 + _UNDER_BORDER)
        for at, is_first in ((x, is_left), (y, is_top))
    )
    inner = ((not is_left and not is_top), (is_left and not is_top), (is_left and is_top), (not is_left and is_top))
    return rectangle(left, top, right, bottom, [_INNER_CORNER * corners.ring * is_inner for is_inner in inner])

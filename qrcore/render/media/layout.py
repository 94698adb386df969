"""Where a medium draws what: the patterns as distances from their edges, and the paper that stays bare."""

from dataclasses import dataclass
from math import copysign

import numpy as np

from ...symbol.code import Code
from ...symbol.frame import QUIET_ZONE
from ...symbol.layout import pattern_centres
from .sheet import Sheet

# The radii of a pattern's edges, from its dark core outwards. A lens spreads light into dark, so dark is wider.
_FINDER_EDGES = 1.54, 2.46, 3.53
_ALIGNMENT_EDGES = 0.56, 1.42, 2.0  # Decoders need only the centre, the light ring and a dark rim.
_SEPARATOR = 4.3  # The picture begins this far from a finder's centre.
_SHIFT = (3.5 + QUIET_ZONE - _SEPARATOR) / 2  # On the outer sides, the whole quiet zone stays clear.
_CORNERS = {"square": 0.35, "rounded": 0.9, "round": 1.2, "woven": 0.9}  # The radius of a finder's outer corners.

_RESERVE = 0.25  # A rim of paper this wide lies around a kept area.
_ON_LOCK = 0.3  # An alignment pattern is left out if more than this share of it would lie on the locked area.
_FAR = 9.0  # A distance that is too great to matter.


@dataclass(frozen=True, eq=False)
class Layout:
    """Each is a distance in modules, over the sheet. It is negative inside."""

    ink: np.ndarray  # from the dark parts of the patterns
    picture: np.ndarray  # from the part of the sheet that shows the picture
    frame: np.ndarray  # the same, with the alignment patterns as part of the picture


def lay_out(sheet: Sheet, code: Code, finders: str) -> Layout:
    n, x, y = code.symbol.size, sheet.x, sheet.y
    symbol = _from_square(x - n / 2, y - n / 2, n / 2, 0)
    shown = np.maximum(_from_box(sheet, code, code.frame.picture, 0), _from_box(sheet, code, code.area, QUIET_ZONE))
    picture = np.minimum(symbol, shown)  # A picture that is wider than the code runs on through the quiet zone.
    ink, locked = np.full(sheet.shape, _FAR, np.float32), sheet.mask(code.lock.area if code.lock else None)
    frame = picture.copy()
    for row, column, is_finder in pattern_centres(code.symbol.version, code.symbol.turns):
        down, across = y[:, 0] - row - 0.5, x[0] - column - 0.5
        near = np.ix_(np.abs(down) < 7, np.abs(across) < 7)
        dx, dy = across[near[1]], down[near[0]]
        if is_finder:
            radius = _CORNERS[finders]
            core, hole, ring = (_from_square(dx, dy, edge, radius * (edge / 3.5) ** 0.5) for edge in _FINDER_EDGES)
            clear = _from_square(
                dx - copysign(_SHIFT, column - n / 2),
                dy - copysign(_SHIFT, row - n / 2),
                _SEPARATOR + _SHIFT,
                1 + radius,
            )
            frame[near] = np.maximum(frame[near], -clear)
        else:
            core, hole, ring = (_from_square(dx, dy, edge, 0.8 * edge) for edge in _ALIGNMENT_EDGES)
            clear = (hole + ring) / 2
            if locked[near][hole < 0].mean() > _ON_LOCK:
                continue
        ink[near] = np.minimum(ink[near], np.minimum(core, np.maximum(ring, -hole)))
        picture[near] = np.maximum(picture[near], -clear)
    if code.keep is not None:
        reserve = _RESERVE - sheet.distance(sheet.kept > 0.01)
        picture, frame = np.maximum(picture, reserve), np.maximum(frame, reserve)
    return Layout(ink, picture, frame)


def _from_square(x: np.ndarray, y: np.ndarray, half: float, radius: float) -> np.ndarray:
    """The distance from a square about the origin, whose corners are rounded by `radius`."""
    x, y = np.abs(x) - half + radius, np.abs(y) - half + radius
    return np.hypot(x.clip(0), y.clip(0)) + np.maximum(x, y).clip(max=0) - radius


def _from_box(sheet: Sheet, code: Code, box: tuple[int, ...], inset: float) -> np.ndarray:
    left, top, right, bottom = (np.subtract(box, code.frame.box[:2] * 2) / code.pitch).tolist()
    return np.maximum(np.maximum(left - sheet.x, sheet.x - right), np.maximum(top - sheet.y, sheet.y - bottom)) + inset

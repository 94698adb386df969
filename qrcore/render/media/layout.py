"""Where a medium draws what: the patterns, the picture and the bare paper, as distances from their edges."""

from dataclasses import dataclass

import numpy as np

from ...symbol.code import Code
from ...symbol.frame import QUIET_ZONE
from ...symbol.layout import pattern_centres
from .sheet import Sheet

# The radii of a pattern's edges, from its dark core outwards. A lens spreads light into dark, so dark is wider.
_FINDER_EDGES = 1.54, 2.46, 3.53
_ALIGNMENT_EDGES = 0.56, 1.42, 2.0  # Decoders need only the centre, the light ring and a dark rim.
_SEPARATOR = 4.3  # The picture begins this far from a finder's centre.
_CORNERS = {"square": 0.35, "rounded": 0.9, "round": 1.2, "woven": 0.9}  # The radius of a finder's outer corners.
_SLIVER = 1.5  # A strip of picture that is narrower than this is not drawn beyond a finder's quiet zone.
_LEAST_STRIP = 5  # Nor is one narrower than this beyond a wide quiet zone.
_ON_LOCK = 0.3  # An alignment pattern is left out if more than this share of it would lie on the locked area.
_RESERVE = 0.25  # A rim of paper this wide lies around a kept area.
_SCAN_LINES = 0.45, 3.8  # The cross through a finder reaches this far from its middle lines, and along them.
_NEAR = 8.0  # A pattern matters only within this distance of its centre.


@dataclass(frozen=True, eq=False)
class Layout:
    """Each is a distance in modules, over the sheet. It is negative inside."""

    ink: np.ndarray  # from the dark parts of the patterns
    picture: np.ndarray  # from the part of the sheet that shows the picture
    frame: np.ndarray  # the same, with the alignment patterns as part of the picture
    scan_lines: np.ndarray  # from the cross through each finder, along which decoders look for it


def lay_out(sheet: Sheet, code: Code, finders: str) -> Layout:
    n, x, y, shown = code.symbol.size, sheet.x, sheet.y, _shown(code)
    picture = _from_box(x, y, shown)
    if (zone := code.frame.quiet_zone) > QUIET_ZONE:  # It is asked for to meet a specification, so all of it is plain.
        margins = np.abs(np.subtract(shown, (0, 0, n, n)))
        left, top, right, bottom = np.where(margins < zone + _LEAST_STRIP, zone + _NEAR, zone)
        beyond = -_from_box(x, y, (-left, -top, n + right, n + bottom)).astype(np.float32)
        picture = np.maximum(picture, np.minimum(_from_box(x, y, (0, 0, n, n)), beyond))
    frame, ink = picture.copy(), np.full(sheet.shape, _NEAR, np.float32)
    scan_lines, arm = ink.copy(), (*np.negative(_SCAN_LINES), *_SCAN_LINES)
    locked = sheet.mask(code.lock.area if code.lock else None)
    for row, column, is_finder in pattern_centres(code.symbol.version, code.symbol.turns):
        down, across = y[:, 0] - row - 0.5, x[0] - column - 0.5
        near = np.ix_(np.abs(down) < _NEAR, np.abs(across) < _NEAR)
        dx, dy = across[near[1]], down[near[0]]
        if is_finder:
            radius = _CORNERS[finders]
            core, hole, ring = (_from_square(dx, dy, edge, radius * (edge / 3.5) ** 0.5) for edge in _FINDER_EDGES)
            (left, right), (top, bottom) = (_clear(at, n, *shown[axis::2]) for axis, at in enumerate((column, row)))
            clear = _from_box(dx, dy, (left, top, right, bottom), 1 + radius)
            frame[near] = np.maximum(frame[near], -clear)
            scan_lines[near] = np.minimum(_from_box(dx, dy, arm), _from_box(dy, dx, arm))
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
    return Layout(ink, picture, frame, scan_lines)


def _shown(code: Code) -> tuple[float, ...]:
    """The box of the picture in modules. It is the symbol, and whatever more of the picture fits within a border."""
    area, picture = (np.subtract(box, code.frame.box[:2] * 2) / code.pitch for box in (code.area, code.frame.picture))
    start = np.maximum(picture[:2], area[:2] + QUIET_ZONE).clip(max=0)
    end = np.minimum(picture[2:], area[2:] - QUIET_ZONE).clip(code.symbol.size)
    return (*start.tolist(), *end.tolist())


def _clear(centre: int, modules: int, start: float, end: float) -> tuple[float, float]:
    """Along one axis: how far the paper reaches from a finder's centre, in a picture from `start` to `end`."""
    is_first = centre < modules / 2
    beyond = -start if is_first else end - modules
    outwards = 3.5 + QUIET_ZONE + (_SLIVER + 1) * (beyond < QUIET_ZONE + _SLIVER)
    return (-outwards, _SEPARATOR) if is_first else (-_SEPARATOR, outwards)


def _from_square(x: np.ndarray, y: np.ndarray, half: float, radius: float) -> np.ndarray:
    return _from_box(x, y, (-half, -half, half, half), radius)


def _from_box(x: np.ndarray, y: np.ndarray, box: tuple[float, ...], radius: float = 0) -> np.ndarray:
    """The distance from a box whose corners are rounded by `radius`."""
    left, top, right, bottom = box
    x, y = np.maximum(left - x, x - right) + radius, np.maximum(top - y, y - bottom) + radius
    return np.hypot(x.clip(0), y.clip(0)) + np.maximum(x, y).clip(max=0) - radius

"""The finders, the alignment patterns and the border, as sharp shapes.

On a photograph each pattern is like tinted glass: the picture under it is levelled to one tone, keeping its hues and
a little of its texture, and translucent ink and paper lie over that.
"""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor

from ..picture import Pixels
from ..picture.colour import luma
from ..picture.palette import as_colour, luma_of, shade
from ..picture.resize import resize
from ..scanner.model.grid import CELLS, with_quiet_zone
from ..scanner.model.loss import effort
from ..symbol.code import Code
from ..symbol.frame import QUIET_ZONE
from ..symbol.layout import pattern_centres
from .outlines import Contour, Shape, rectangle, square
from .raster import View, coverage
from .repaint import Painter
from .weaver import PITCH, enlarging


class Corners(NamedTuple):
    """A style of pattern: corner radii, in modules."""

    ring: float
    hole: float
    centre: float  # as a share of the radius that would make it a circle


# ZBar misses a ring that is a full circle, so even "round" keeps straight sides.
_STYLES = {"square": Corners(0, 0, 0), "rounded": Corners(0.8, 0.4, 0.35), "round": Corners(1.0, 0.6, 1)}
_GROWTH = 0.06  # A lens spreads light into dark, so dark is drawn this many modules wider.
_UNDER_BORDER = 0.5  # A finder's light ground runs this far under the border, so that no hairline shows between them.

_FINDER_CONTRAST, _ALIGNMENT_CONTRAST = 0.48, 0.27  # The luma between a pattern's dark and light, at no effort.
_CONTRAST_PER_EFFORT = 0.26
_SURROUNDINGS = 4.0  # A pattern's tones lie on either side of the picture's mean over this many modules.
_MIDDLE_SHIFT, _DARKEST, _LIGHTEST = -0.03, 0.04, 0.96
_LEAST_LIGHT, _LIGHT_PER_EFFORT = 0.62, 0.22
_DARK_OPACITY, _LIGHT_OPACITY, _OWN_TINT, _TINT_CHROMA = 0.1, 0.8, 0.3, 1.4

_GRAIN = 0.5  # Detail smaller than this many modules is texture.
_TEXTURE = 0.075  # The most luma that texture keeps under a pattern. ZBar takes a steeper slope for an edge.
_CROSS = 0.6  # Texture fades out within this many modules of the lines that detectors scan through a pattern.
_CHROMA = 0.4  # The share of the picture's chroma that is kept under a pattern.


@dataclass(frozen=True, eq=False)
class Pattern:
    """A finder or an alignment pattern."""

    centre: tuple[float, float]  # x and y, in modules
    half: float  # from the centre to the dark ring's outer edge
    plate: Contour  # all that it covers, which for a finder includes the separator
    ink: tuple[Contour, ...]
    is_finder: bool


def patterns_of(code: Code, style: str, locked: np.ndarray) -> list[Pattern]:
    """The code's finders, and each alignment pattern that does not touch a `locked` module ([m, m])."""
    symbol, corners = code.symbol, _STYLES[style]
    growth = -_GROWTH if code.inverted else _GROWTH
    found = []
    for row, column, is_finder in pattern_centres(symbol.version, symbol.turns):
        if not is_finder and locked[row : row + 5, column : column + 5].any():
            continue
        x, y, half = column + 0.5, row + 0.5, 3.5 if is_finder else 2.5
        core, scale = half - 2 + growth, half / 3.5
        rings = square(half, scale * corners.ring), square(half - 1 - growth, scale * corners.hole)
        ink = tuple(contour + np.array([x, y]) for contour in (*rings, square(core, corners.centre * core)))
        found.append(Pattern((x, y), half, _finder_plate(x, y, corners) if is_finder else ink[0], ink, is_finder))
    return found


def covered_modules(patterns: list[Pattern], code: Code) -> np.ndarray:
    """[m, m] bool: the modules under the patterns and the border."""
    covered = code.symbol.finders
    for pattern in patterns:
        (column, row), reach = map(int, pattern.centre), int(pattern.half)
        covered[row - reach : row + reach + 1, column - reach : column + reach + 1] = True
    return with_quiet_zone(covered, True)


def border(code: Code, style: str) -> Shape:
    """The quiet zone, in the paper's colour."""
    n, (left, top, _, _) = code.symbol.size, code.frame.box
    outer = rectangle(*((np.array(code.reach) - (left, top) * 2) / code.pitch))
    return Shape((outer, rectangle(0, 0, n, n, _STYLES[style].ring)), code.palette.paper)


def opaque(patterns: list[Pattern], code: Code) -> list[Shape]:
    """The patterns in the palette's exact colours."""
    grounds = tuple(one.plate if one.is_finder else square(2) + np.array(one.centre) for one in patterns)
    inks = tuple(contour for one in patterns for contour in one.ink)
    return [Shape(grounds, code.palette.paper), Shape(inks, code.palette.ink)]


def translucent(
    patterns: list[Pattern], code: Code, working: Pixels, strength: float, device: torch.device
) -> tuple[list[Shape], Painter]:
    """The patterns as tinted glass, and the painter that levels the picture under them."""
    grey = cv2.cvtColor(working, cv2.COLOR_RGB2GRAY).astype(np.float32) / 255
    m = len(grey) // PITCH
    tones, colours = resize(grey, (m, m)), resize(working, (m, m))
    inside = with_quiet_zone(np.ones(code.symbol.modules.shape, bool), False)
    around = cv2.GaussianBlur(np.where(inside, tones, luma_of(code.palette.paper)), (0, 0), _SURROUNDINGS)
    shapes, levels = [], []
    for one in patterns:
        column, row = (int(at) + QUIET_ZONE for at in one.centre)
        reach = int(one.half)
        under = np.s_[row - reach : row + reach + 1, column - reach : column + reach + 1]
        contrast = _FINDER_CONTRAST if one.is_finder else _ALIGNMENT_CONTRAST
        contrast = min(contrast + _CONTRAST_PER_EFFORT * effort(strength, code.symbol), 0.9)
        middle = np.clip(around[row, column] + _MIDDLE_SHIFT, contrast / 2 + _DARKEST, _LIGHTEST - contrast / 2)
        level = min(float(tones[under].mean()), middle - contrast / 2)
        light = max(
            middle + contrast / 2,
            min(float(tones[under].mean()), _LIGHTEST),
            min(_LEAST_LIGHT + _LIGHT_PER_EFFORT * effort(strength, code.symbol), _LIGHTEST),
        )
        shapes += _glass(one, code, colours[under].mean((0, 1)), level, light)
        levels.append(level)
    ground = cv2.GaussianBlur(resize(grey, (m * CELLS,) * 2), (0, 0), _GRAIN * CELLS)
    return shapes, _levelling(patterns, levels, torch.tensor(ground, device=device))


def _glass(pattern: Pattern, code: Code, ground: np.ndarray, dark: float, light: float) -> list[Shape]:
    """Ink and paper over a picture of the colour `ground`, once that has been levelled to the luma `dark`."""
    deep, pale = sorted((code.palette.ink, code.palette.paper), key=lambda colour: float(luma_of(colour)))
    paint = min(dark + (light - dark) / _LIGHT_OPACITY, 1)
    tint = shade(_OWN_TINT * ground + (1 - _OWN_TINT) * np.array(pale), paint, boost=_TINT_CHROMA)
    paints = (as_colour(shade(deep, dark)), _DARK_OPACITY), (as_colour(tint), (light - dark) / (paint - dark))
    ink, paper = paints[::-1] if code.inverted else paints
    gaps = (pattern.plate, *pattern.ink) if pattern.is_finder else pattern.ink[1:]
    return [Shape(gaps, *paper), Shape(pattern.ink, *ink)]


def _levelling(patterns: list[Pattern], levels: list[float], ground: Tensor) -> Painter:
    """`ground` is the picture's luma without its texture, on the working grid."""

    def paint(rgb: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
        ys, xs = rows.cpu().numpy(), columns.cpu().numpy()
        pitch, result = (len(xs) - 1) / float(xs[-1] - xs[0]), rgb.clone()
        for pattern, level in zip(patterns, levels, strict=True):
            (x, y), reach = pattern.centre, pattern.half + 1.1
            down, across = (slice(*np.searchsorted(at, (to - reach, to + reach))) for at, to in ((ys, y), (xs, x)))
            part = result[:, down, across]
            if not part.numel():
                continue
            origin = (0.5 - xs[across.start] * pitch, 0.5 - ys[down.start] * pitch)
            covered = coverage(
                [Shape((pattern.plate,), (0, 0, 0))], View((part.shape[2], part.shape[1]), origin, pitch)
            )
            grey = luma(part)
            smooth = enlarging(rows[down], len(ground)) @ ground @ enlarging(columns[across], len(ground)).T
            off_cross = torch.outer(_off_the_line(rows[down] - y), _off_the_line(columns[across] - x))
            texture = _TEXTURE * torch.tanh((grey - smooth) / _TEXTURE) * off_cross
            levelled = (
                (part - grey) * ((level + 0.1) / (smooth + 0.1)).clamp_(max=1) ** _CHROMA + level + texture
            ).clamp_(0, 1)
            part.lerp_(levelled, torch.tensor(covered, device=rgb.device).float() / 255)
        return result

    return paint


def _off_the_line(distance: Tensor) -> Tensor:
    return 1 - torch.exp(-((distance / _CROSS) ** 2))


def _finder_plate(x: float, y: float, corners: Corners) -> Contour:
    """The finder and its separator. Only the corner that points into the symbol is rounded."""
    is_left, is_top = x < 4, y < 4
    (left, right), (top, bottom) = (
        (at - 3.5 - _UNDER_BORDER, at + 4.5) if is_first else (at - 4.5, at + 3.5 + _UNDER_BORDER)
        for at, is_first in ((x, is_left), (y, is_top))
    )
    inner = ((not is_left and not is_top), (is_left and not is_top), (is_left and is_top), (not is_left and is_top))
    return rectangle(left, top, right, bottom, [1.4 * corners.ring * is_inner for is_inner in inner])

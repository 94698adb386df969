"""Patterns on a photograph, drawn like tinted glass.

The picture under a pattern is levelled to one dark tone, and keeps its hues and a little of its texture. The light
parts are translucent paper over that. So a pattern is sharp and has an even contrast, and the picture shows through.
"""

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
from .outlines import Shape
from .patterns import Pattern
from .raster import View, coverage
from .repaint import Painter
from .weaver import PITCH, enlarging

# A pattern's two tones, in luma. They lie on either side of the mean of its surroundings.
_SURROUNDINGS = 4.0  # The reach of that mean, in modules.
_BELOW_MEAN = 0.03  # The tones are centred this far below it.
_FINDER_CONTRAST, _ALIGNMENT_CONTRAST, _CONTRAST_PER_EFFORT = 0.48, 0.34, 0.26  # The gap between the tones.
_LEAST_LIGHT, _LIGHT_PER_EFFORT = 0.62, 0.22  # The light tone's floor, since quirc has one threshold for the page.
_DARKEST, _LIGHTEST = 0.04, 0.96

_DARK_OPACITY, _LIGHT_OPACITY = 0.1, 0.8  # Of the paint over a pattern's dark and light parts.
_OWN_TINT = 0.3  # The light paint takes this share of its colour from the picture, and the rest from the paper.
_TINT_CHROMA = 1.4  # That paint is this much more colourful than the mix, or it would look grey.

_GRAIN = 0.5  # Detail smaller than this many modules is texture.
_TEXTURE = 0.042  # Texture under a pattern stays within this much luma. zxing-cpp would see more as holes.
_CROSS = 0.6  # Texture fades out within this many modules of the lines that detectors scan through a pattern.
_CHROMA_POWER = 0.4  # Where the picture is darkened, its chroma falls by this power of its luma.


def glass(
    patterns: list[Pattern], code: Code, working: Pixels, strength: float, device: torch.device
) -> tuple[list[Shape], Painter]:
    """The patterns' shapes, and the painter that levels the picture under them."""
    grey = cv2.cvtColor(working, cv2.COLOR_RGB2GRAY).astype(np.float32) / 255
    m, asked = len(grey) // PITCH, effort(strength, code.symbol)
    colours = resize(working, (m, m))
    inside = with_quiet_zone(np.ones_like(code.symbol.modules), False)
    around = cv2.GaussianBlur(np.where(inside, luma_of(colours), luma_of(code.palette.paper)), (0, 0), _SURROUNDINGS)
    shapes, levels = [], []
    for pattern in patterns:
        ground = colours[pattern.modules].mean((0, 1))
        dark, light = _tones(pattern, float(luma_of(ground)), float(around[pattern.modules].mean()), asked)
        shapes += _shapes(pattern, code, ground, dark, light)
        levels.append(dark)
    smooth = cv2.GaussianBlur(resize(grey, (m * CELLS,) * 2), (0, 0), _GRAIN * CELLS)
    return shapes, _levelling(patterns, levels, torch.tensor(smooth, device=device))


def _tones(pattern: Pattern, own: float, around: float, asked: float) -> tuple[float, float]:
    """The luma of the pattern's dark and light parts. If the picture's `own` is more extreme, that is used."""
    contrast = (_FINDER_CONTRAST if pattern.is_finder else _ALIGNMENT_CONTRAST) + _CONTRAST_PER_EFFORT * asked
    half = min(contrast, _LIGHTEST - _DARKEST) / 2
    middle = min(max(around - _BELOW_MEAN, _DARKEST + half), _LIGHTEST - half)
    light = max(middle + half, own, _LEAST_LIGHT + _LIGHT_PER_EFFORT * asked)
    return min(middle - half, own), min(light, _LIGHTEST)


def _shapes(pattern: Pattern, code: Code, ground: np.ndarray, dark: float, light: float) -> list[Shape]:
    """Ink and paper over a picture of the colour `ground`, once that has been levelled to the luma `dark`."""
    deep, pale = sorted((code.palette.ink, code.palette.paper), key=lambda colour: float(luma_of(colour)))
    paint = min(dark + (light - dark) / _LIGHT_OPACITY, 1)
    tint = shade(_OWN_TINT * ground + (1 - _OWN_TINT) * np.array(pale), paint, boost=_TINT_CHROMA)
    paints = (as_colour(shade(deep, dark)), _DARK_OPACITY), (as_colour(tint), (light - dark) / (paint - dark))
    ink, paper = paints[::-1] if code.inverted else paints
    gaps = (pattern.plate, *pattern.ink) if pattern.is_finder else pattern.ink[1:]
    return [Shape(gaps, *paper), Shape(pattern.ink, *ink)]


def _levelling(patterns: list[Pattern], levels: list[float], smooth: Tensor) -> Painter:
    """`smooth` is the picture's luma without its texture, on the working grid."""

    def paint(rgb: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
        ys, xs = rows.cpu().numpy(), columns.cpu().numpy()
        pitch, result = (len(xs) - 1) / float(xs[-1] - xs[0]), rgb.clone()
        for pattern, level in zip(patterns, levels, strict=True):
            (left, top), (right, bottom) = pattern.plate.min((0, 1)), pattern.plate.max((0, 1))
            down = slice(*np.searchsorted(ys, (top - 1 / pitch, bottom + 1 / pitch)))
            across = slice(*np.searchsorted(xs, (left - 1 / pitch, right + 1 / pitch)))
            if not (part := result[:, down, across]).numel():
                continue
            origin = (0.5 - float(xs[across.start]) * pitch, 0.5 - float(ys[down.start]) * pitch)
            covered = coverage(
                [Shape((pattern.plate,), (0, 0, 0))], View((part.shape[2], part.shape[1]), origin, pitch)
            )
            ground = enlarging(rows[down], len(smooth)) @ smooth @ enlarging(columns[across], len(smooth)).T
            x, y = pattern.centre
            off_cross = torch.outer(_off_the_line(rows[down] - y), _off_the_line(columns[across] - x))
            part.lerp_(
                _levelled(part, ground, level, off_cross), torch.tensor(covered, device=rgb.device).float() / 255
            )
        return result

    return paint


def _levelled(rgb: Tensor, ground: Tensor, level: float, textured: Tensor) -> Tensor:
    """The picture moved from the luma `ground` to `level`. It keeps texture where `textured` is 1."""
    grey = luma(rgb)
    texture = _TEXTURE * torch.tanh((grey - ground) / _TEXTURE) * textured
    chroma = ((level + _DARKEST) / (ground + _DARKEST)).clamp_(max=1) ** _CHROMA_POWER
    return ((rgb - grey) * chroma + (level + texture)).clamp_(0, 1)


def _off_the_line(distance: Tensor) -> Tensor:
    return 1 - torch.exp(-((distance / _CROSS).square().clamp(max=25)))

"""Mosaic: rows of small tiles that echo the subject's outline, with grout between them."""

import cv2
import numpy as np
from contourpy import contour_generator

from ...picture import Pixels
from .painting import Laid, Pieces
from .pieces import Pieced
from .sheet import mixed, ramp
from .take import Take

_GROUND, _SUBJECT, _FACE = 0.58, 0.33, 0.22  # The side of a tile, in modules.
_PATTERN = 0.5  # The same in the patterns and the border, where two rows fill a ring.
_LARGEST = 0.66  # A larger tile would often cover the centres of two modules.
_SWAY = 0.5, 5  # Far from the subject, rows sway by about this many modules, over this many.
_UNEVEN = 0.06  # A tile's corners stray by about this share of its side.
_GROUT_WIDTH = 0.035  # In modules.
_GROUT, _GROUT_COVER = (96, 88, 78), 0.5  # Its colour, and how much it covers. More would mislead a decoder.
_GLEAM = 14  # The levels by which light catches a tile's edge.
_CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2


def _lay(take: Take, model: Pixels) -> Pieces:
    sheet, exposure, layout = take.sheet, take.exposure, take.layout
    is_fine, pictured = exposure.fine > 0.5, layout.picture < 0
    # Rows that followed the frame would line up with the modules, and show their grid.
    away = sheet.distance(exposure.inside | (np.hypot(sheet.x - sheet.modules / 2, sheet.y - sheet.modules / 2) < 0.5))
    echo = sheet.blurred(away, 0.2) + _SWAY[0] * ramp(away, 0, _SWAY[1]) * sheet.noise(take.random, _SWAY[1])
    on_ground = np.ma.array(echo, mask=~pictured | exposure.inside | is_fine)
    rows = _rows(take, on_ground, min(_GROUND / take.fineness, _LARGEST))
    for area, side in (
        (~pictured & (layout.ink > 0), _PATTERN),
        (layout.ink < 0, _PATTERN),
        (exposure.inside & pictured & ~is_fine, _SUBJECT / take.fineness),
        (is_fine & pictured, _FACE / take.fineness),
    ):
        rows += _rows(take, cv2.GaussianBlur(-sheet.distance(area), (0, 0), 1), side)
    outlines = np.concatenate(rows)
    centres, edges = outlines.mean(1), outlines[:, 1] - outlines[:, 0]
    colours = sheet.at(sheet.blurred(model, 0.07), centres)
    return Pieces(outlines, centres, np.arctan2(edges[:, 1], edges[:, 0]), colours.astype(np.float32))


def _rows(take: Take, depth: np.ndarray, side: float) -> list[np.ndarray]:
    """The tiles [n, 4, 2] of a row along each contour of `depth`, deepest first, so that outer rows stay whole."""
    sheet, rows = take.sheet, []
    contours = contour_generator(z=depth[::2, ::2], line_type="Separate")
    for level in np.arange(0.45 * side, np.ma.filled(depth, 0).max(), side)[::-1]:
        for line in contours.lines(level):
            points = (2 * np.asarray(line) + 0.5) / sheet.pitch - sheet.corner
            walked = np.r_[0, np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1))]
            stops = np.linspace(0, walked[-1], max(round(walked[-1] / side), 1) + 1)
            joints = np.stack([np.interp(stops, walked, axis) for axis in points.T], 1)
            along = np.diff(joints, axis=0) + 1e-6
            along /= np.linalg.norm(along, axis=1, keepdims=True)
            corners = side * (_CORNERS + take.random.normal(0, _UNEVEN, (len(along), 4, 2)))
            turned = corners[..., :1] * along[:, None] + corners[..., 1:] * (along[:, ::-1] * (-1, 1))[:, None]
            rows.append((joints[1:] + joints[:-1])[:, None] / 2 + turned)
    return rows


def _finish(pieces: Pieces, laid: Laid, random: np.random.Generator) -> Pixels:
    """Grout where tiles meet, and light from the top left on their edges."""
    joints = cv2.morphologyEx(laid.labels.astype(np.float32), cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)) > 0
    away = cv2.distanceTransform((~joints).view(np.uint8), cv2.DIST_L2, 3) / laid.pitch
    height = cv2.GaussianBlur((away / (2 * _GROUT_WIDTH)).clip(0, 1), (0, 0), laid.pitch / 50)
    grout = _GROUT_COVER * laid.shows * (1.6 - 2 * height).clip(0, 1)
    lit = laid.flat + (_GLEAM * laid.shows * laid.slope(height))[..., None]
    return cv2.convertScaleAbs(mixed(lit, np.array(_GROUT, np.float32), grout[..., None]).clip(0))


MEDIUM = Pieced(_lay, _finish, roughness=0).medium

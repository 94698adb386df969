"""Oil: broad strokes of broken colour that follow the picture's lines, then finer ones where the subject needs them."""

import cv2
import numpy as np

from ...picture import Pixels
from ...picture.raster import largest_difference
from .flow import flow
from .painting import Laid, Pieces
from .pieces import Pieced
from .take import Take

# Each brush's width and the length of its strokes, in modules, and the error in levels from which it is taken up.
_BRUSHES = ((0.5, 1.7, 0), (0.34, 1.2, 15), (0.19, 0.7, 27), (0.11, 0.32, 42))
_CENTRED = 0.62, 1.4  # Every module also gets a stroke of this size near its centre, for the fit to work with.
_FLOW_REACH = 0.7
_EDGE = 26  # A stroke stops short of a colour that differs from its own by this many levels.
_ALONG = np.array([-1, -0.88, -0.45, 0.1, 0.6, 0.9, 1])  # A stroke's outline: places along it, and its width at each.
_WIDTHS = np.array([0.45, 0.88, 1, 0.98, 0.84, 0.58, 0.25])
_BRISTLES = 14, 1.2  # Their ridges to a module: across a stroke, and along it.
_GRAIN = 64  # The bristles repeat after this many.
_SOFTNESS = 0.6  # In pixels. It smooths the edges of the strokes.
_RELIEF, _STREAKS = 0.03, 0.04  # How much the light on the paint's ridges, and its streaks, change a colour.


def _lay(take: Take, model: Pixels) -> Pieces:
    sheet, exposure, random = take.sheet, take.exposure, take.random
    angles = flow(take, _FLOW_REACH)
    care = 0.25 + exposure.priority + 3 * exposure.fine
    canvas, layers = np.zeros_like(model), []
    for width, length, tolerance in _BRUSHES:
        width, length = width / take.fineness, length / take.fineness
        soft = sheet.blurred(model, width / 4)
        error = sheet.blurred(largest_difference(canvas, model).astype(np.float32), width / 3) * care
        points = sheet.lattice(0.7 * np.sqrt(width * length) * (1 if tolerance == 0 else 0.75))
        points = random.permutation(points + random.uniform(-0.6, 0.6, points.shape) * width)
        points = points[sheet.at(error, points) >= tolerance]
        layer = [_strokes(take, soft, angles, points, width, length)]
        if tolerance == 0:
            centres = random.permutation(sheet.lattice(1))
            centres = centres[sheet.at(exposure.fine, centres) < 0.5]
            layer.append(_strokes(take, soft, angles, centres + random.normal(0, 0.05, centres.shape), *_CENTRED))
        for pieces in layer:
            corners = ((pieces.outlines + sheet.corner) * sheet.pitch).astype(np.int32)
            for outline, colour in zip(corners, pieces.colours.tolist(), strict=True):
                cv2.fillPoly(canvas, [outline], colour)
        layers += layer
    return Pieces(*map(np.concatenate, zip(*layers, strict=True)))


def _strokes(take: Take, picture: Pixels, flow: np.ndarray, points: np.ndarray, width: float, length: float) -> Pieces:
    sheet, random, count = take.sheet, take.random, len(points)
    own = sheet.at(flow, points)
    colours, angles = sheet.at(picture, points).astype(np.float32), own + random.normal(0, 0.1, count)
    angles += np.pi * random.integers(2, size=count)
    along, across = np.c_[np.cos(angles), np.sin(angles)], np.c_[-np.sin(angles), np.cos(angles)]
    reaches, turns = [], []
    for side in (-1, 1):
        reach = length / 2 * random.uniform(0.65, 1.3, count)
        ends = points + side * reach[:, None] * along
        is_over_edge = np.abs(sheet.at(picture, ends) - colours).mean(1) > _EDGE
        reaches.append(np.where(is_over_edge, np.minimum(reach, 0.7 * width), reach))
        turns.append(np.sin(2 * (sheet.at(flow, ends) - own)) / 2)
    u = np.where(_ALONG < 0, reaches[0][:, None], reaches[1][:, None]) * _ALONG
    bend = np.where(_ALONG < 0, turns[0][:, None], turns[1][:, None]) * u * np.abs(_ALONG) / 2
    half = width / 2 * random.uniform(0.8, 1.15, (count, 1)) * _WIDTHS
    u, v = np.c_[u, u[:, ::-1]], np.c_[bend + half, (bend - half)[:, ::-1]]
    return Pieces(
        points[:, None] + u[..., None] * along[:, None] + v[..., None] * across[:, None], points, angles, colours
    )


def _finish(pieces: Pieces, laid: Laid, random: np.random.Generator) -> Pixels:
    """Bristle marks along each stroke, and light from the top left on the ridges of the paint."""
    labels, count = laid.labels, len(pieces.angles)
    y, x = (np.arange(side, dtype=np.float32) / np.float32(laid.pitch) for side in labels.shape)
    cosine, sine = (turn(pieces.angles).astype(np.float32).take(labels) for turn in (np.cos, np.sin))
    thickness = random.random(count, np.float32).take(labels)
    across, along = (y[:, None] * cosine - x * sine) * _BRISTLES[0], (x * cosine + y[:, None] * sine) * _BRISTLES[1]
    grain = random.standard_normal((_GRAIN, _GRAIN), np.float32)
    bristles = cv2.remap(grain, across, along + _GRAIN * thickness, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
    light = laid.shows * (_RELIEF * laid.slope(bristles + 3 * thickness) + _STREAKS * bristles)
    soft = cv2.GaussianBlur(laid.flat, (0, 0), _SOFTNESS)
    gloss = cv2.convertScaleAbs(soft, alpha=0.5, beta=60)  # Light shows on dark paint too, but less.
    return cv2.add(soft, cv2.multiply(gloss, cv2.merge([light] * 3), dtype=cv2.CV_32F), dtype=cv2.CV_8U)


MEDIUM = Pieced(_lay, _finish, roughness=0.06).medium

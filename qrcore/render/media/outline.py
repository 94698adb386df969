"""The subject's outline on a sheet: from the mask that was given, or else from our own estimate."""

import cv2
import numpy as np

from ...subject.silhouette import silhouette
from .sheet import Sheet, mixed, ramp

_DOUBT = 0.4  # The estimate may be about this many modules off the true outline.
_SMOOTHING = 0.18  # An outline is smoothed over this many modules.
_EDGE_STEPS = 0.05, 0.13  # An estimated outline is certain where the colour steps by about this much across it.


def subject_distance(sheet: Sheet, colours: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distance from the outline, which is negative inside, and how certain the outline is nearby."""
    motif = sheet.motif
    if motif.subject is not None:
        return _from_outline(sheet, sheet.stretched(motif.subject)), np.ones(sheet.shape, np.float32)
    rough = sheet.stretched(silhouette(sheet.pixels, motif.priority, motif.faces))
    # Near the rough outline, each pixel goes to the side whose colour it is nearer to.
    inside, outside = (sheet.mean_nearby(colours, side, 1.5 * _DOUBT) for side in (rough, 1 - rough))
    step = inside - outside
    nearer = (_dot(colours - outside, step) / (_dot(step, step) + 1e-3)).clip(0, 1)
    soft = sheet.blurred(rough, _DOUBT)
    away = _from_outline(sheet, mixed(soft, nearer, ramp(np.abs(soft - 0.5), 0.48, 0.3)))
    smooth = sheet.blurred(colours, 0.1)
    slopes = (cv2.Sobel(smooth, -1, *axis, scale=sheet.pitch / 40) for axis in ((0, 1), (1, 0)))
    steps = np.sqrt(sum(_dot(slope, slope) for slope in slopes))
    return away, ramp(sheet.mean_nearby(steps, np.abs(away) < _SMOOTHING, 3 * _DOUBT), *_EDGE_STEPS)


def _from_outline(sheet: Sheet, mask: np.ndarray) -> np.ndarray:
    return sheet.blurred(sheet.distance(sheet.blurred(mask, _SMOOTHING) > 0.5), _SMOOTHING / 3)


def _dot(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return cv2.transform(one * other, np.ones((1, 3)))

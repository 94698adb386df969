"""Measuring the thinnest line of a picture in one ink, which a printer or a cutter must be able to hold."""

import cv2
import numpy as np

from ..picture.resize import scaled

_PITCH, _MOST_SIDE = 64, 3600  # Lines are measured at this many pixels per module, on a copy no larger than this.
_SOLID, _LEAST_SOLID = 0.1, 0.75  # In one ink, this share of a picture lies within this share of the range of its ends.
_THINNEST = 0.05  # A line tapers to nothing, so the width is given that this share of all the lines' length is under.
_SMOOTHING = 0.7  # In pixels of the copy. Without it, the steps of an edge would count as lines.
_LEVEL = 0.35  # The middle of a line is where its depth slopes by less than this.
_LOST_WIDTH = 1  # Smoothing the depth takes this many pixels off a line's width.


def thinnest_line(grey: np.ndarray, pitch: float) -> float | None:
    """In modules: the thinner of the lines of ink and the gaps between them. None unless there are only two tones."""
    dark, light = np.quantile(grey[::3, ::3], (0.02, 0.98))
    near_an_end = np.minimum(grey[::3, ::3] - dark, light - grey[::3, ::3]) <= _SOLID * (light - dark)
    if dark == light or near_an_end.mean() < _LEAST_SOLID:
        return None
    scale = min(_PITCH / pitch, _MOST_SIDE / max(grey.shape))
    is_dark = cv2.GaussianBlur(scaled(grey, scale), (0, 0), _SMOOTHING) < (dark + light) / 2
    return min(_thinnest(side) for side in (is_dark, ~is_dark)) / scale / pitch


def _thinnest(mask: np.ndarray) -> float:
    depth = cv2.GaussianBlur(cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, 5), (0, 0), 1)
    in_middle = mask & (cv2.magnitude(*np.gradient(depth)) < _LEVEL)
    return 2 * float(np.quantile(depth[in_middle], _THINNEST)) + _LOST_WIDTH

"""Measuring the thinnest line of a picture in one ink, which a printer or a cutter must be able to hold."""

import cv2
import numpy as np

from ..picture.resize import scaled

_SIDE = 2400  # Lines are measured on a copy of this size.
_SOLID, _LEAST_SOLID = 0.1, 0.75  # In one ink, this share of a picture lies within this share of the range of its ends.
_THINNEST = 0.05  # A line tapers to nothing, so the width is given that this share of all the lines' length is under.


def thinnest_line(grey: np.ndarray) -> float | None:
    """In pixels: the thinner of the lines of ink and the gaps between them. None unless there are only two tones."""
    dark, light = np.quantile(grey[::3, ::3], (0.02, 0.98))
    near_an_end = np.minimum(grey[::3, ::3] - dark, light - grey[::3, ::3]) <= _SOLID * (light - dark)
    if dark == light or near_an_end.mean() < _LEAST_SOLID:
        return None
    scale = _SIDE / max(grey.shape)
    is_dark = scaled(grey, scale) < (dark + light) / 2
    return min(_thinnest(side) for side in (is_dark, ~is_dark)) / scale


def _thinnest(mask: np.ndarray) -> float:
    depth = cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, 5)
    on_ridge = mask & (depth >= cv2.dilate(depth, np.ones((3, 3), np.uint8)))
    return 2 * float(np.quantile(depth[on_ridge], _THINNEST)) - 0.5

"""Letting marks pass behind the subject: a mark beside it is cut off at its outline."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from ..picture import Pixels
from ..picture.resize import resize
from ..symbol.code import Code
from ..symbol.frame import QUIET_ZONE
from .outlines import Contour, Shape, flattened, polygon
from .weaver import PITCH

_ANGLES = np.linspace(-np.pi, np.pi, 24, endpoint=False)  # The outline is looked for along these rays from a module,
_STEPS = np.linspace(0.2, 0.55, 15)  # and at these distances in modules. A mark always keeps its middle.
# If the subject's outline is not known, it is a step of this many levels towards a priority that is higher than this.
_EDGE, _SUBJECT = 60, 0.6


def behind_subject(shapes: Sequence[Shape], working: Pixels, code: Code) -> tuple[Shape, ...]:
    """Marks that stand alone, cut where they meet the subject. `working` is the picture at the Weaver's pitch."""
    n, zone = code.symbol.size, QUIET_ZONE * PITCH
    middles = np.indices((n, n), np.float32).reshape(2, -1, 1)[::-1] + 0.5
    rays = np.r_[0, (np.exp(1j * _ANGLES)[:, None] * _STEPS).ravel()]
    x, y = ((middles + np.stack([rays.real, rays.imag])[:, None]) * PITCH - 0.5).astype(np.float32)

    def along_rays(field: np.ndarray) -> np.ndarray:
        return cv2.remap(resize(field, (n * PITCH,) * 2), x, y, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)

    if code.subject is not None:
        inside = along_rays(code.subject) > 0.5
        blocked = inside & ~inside[:, :1]
    else:
        colours, priority = along_rays(working[zone:-zone, zone:-zone]).astype(np.int16), along_rays(code.priority)
        is_edge = np.abs(colours - colours[:, :1]).max(-1) > _EDGE
        blocked = is_edge & (priority > np.maximum(priority[:, :1], _SUBJECT))
    blocked = blocked[:, 1:].reshape(n, n, len(_ANGLES), len(_STEPS))
    reach = np.where(blocked.any(-1), _STEPS[blocked.argmax(-1)], 1)
    return tuple(replace(shape, contours=tuple(_cut(one, reach) for one in shape.contours)) for shape in shapes)


def _cut(contour: Contour, reach: np.ndarray) -> Contour:
    """The contour within the `reach` [n, n, rays] of its module."""
    column, row = contour[:, 0].mean(0).astype(int)
    if reach[row, column].min() >= 0.5:
        return contour
    points = flattened(contour, 6)
    offsets = points - (middle := np.array([column, row]) + 0.5)
    most = np.interp(np.arctan2(*offsets.T[::-1]), _ANGLES, reach[row, column], period=2 * np.pi)
    return polygon(middle + offsets * np.minimum(most / np.hypot(*offsets.T), 1)[:, None])

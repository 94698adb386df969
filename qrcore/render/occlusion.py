"""Letting marks pass behind the subject: a mark beside it is cut off at its outline."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import cv2
import numpy as np

from ..picture import Pixels
from ..picture.raster import largest_difference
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
    contours = [contour for shape in shapes for contour in shape.contours]
    if not contours:
        return tuple(shapes)
    middles = np.floor([contour[0, 0] for contour in contours]) + 0.5
    cut = map(_cut, contours, middles, _reaches(middles, working, code))
    return tuple(replace(shape, contours=tuple(islice(cut, len(shape.contours)))) for shape in shapes)


def _reaches(middles: np.ndarray, working: Pixels, code: Code) -> np.ndarray:
    """[marks, rays]: the distance from each of `middles` to the subject, or 1 if that is out of a mark's reach."""
    side, zone = code.symbol.size * PITCH, QUIET_ZONE * PITCH
    rays = np.r_[0, (np.exp(1j * _ANGLES)[:, None] * _STEPS).ravel()]
    x, y = ((middles.T[..., None] + np.stack([rays.real, rays.imag])[:, None]) * PITCH - 0.5).astype(np.float32)

    def along_rays(field: np.ndarray) -> np.ndarray:
        return cv2.remap(resize(field, (side, side)), x, y, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)

    if code.subject is not None:
        inside = along_rays(code.subject) > 0.5
        blocked = inside & ~inside[:, :1]
    else:
        colours, priority = along_rays(working[zone:-zone, zone:-zone]), along_rays(code.priority)
        is_edge = largest_difference(colours, colours[:, :1].repeat(len(rays), 1)) > _EDGE
        blocked = is_edge & (priority > np.maximum(priority[:, :1], _SUBJECT))
    blocked = blocked[:, 1:].reshape(-1, len(_ANGLES), len(_STEPS))
    return np.where(blocked.any(-1), _STEPS[blocked.argmax(-1)], 1)


def _cut(contour: Contour, middle: np.ndarray, reach: np.ndarray) -> Contour:
    """The contour within the `reach` of each ray from its module's `middle`."""
    if reach.min() >= 0.5:
        return contour
    offsets = flattened(contour, 6) - middle
    most = np.interp(np.arctan2(*offsets.T[::-1]), _ANGLES, reach, period=2 * np.pi)
    return polygon(middle + offsets * np.minimum(most / np.hypot(*offsets.T), 1)[:, None])

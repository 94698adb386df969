"""The direction in which a picture's own lines run, for strokes to follow."""

import cv2
import numpy as np

from ...picture.resize import resize, scaled
from .sheet import mixed, ramp
from .take import Take

_PITCH = 5  # Directions are found at this many pixels per module.
_WIDER, _WIDER_WEIGHT = 4, 0.15  # Lines this many times further away count this much, and decide where there are none.
_GROUND_WEIGHT = 0.05  # The ground's lines count for little, so that its strokes are long and calm.
_CALM = 2e-4  # Where there are no lines, strokes sweep across the picture. This is how much that counts as a line.
_SLANT, _SWAY, _SWEEP = 0.6, 0.28, 7  # That sweep's angle, by how much it varies, and over how many modules.


def flow(take: Take, reach: float) -> np.ndarray:
    """The angle of the lines within about `reach` modules, by the structure tensor, or else of the patterns."""
    sheet, exposure, shrink = take.sheet, take.exposure, _PITCH / take.sheet.pitch
    weight = scaled(mixed(_GROUND_WEIGHT, 1, exposure.priority), shrink)[..., None]
    lines = _doubled(cv2.GaussianBlur(scaled(exposure.colours, shrink), (0, 0), 0.7)) * weight**2
    near, far = (cv2.GaussianBlur(lines, (0, 0), width * _PITCH) for width in (reach, _WIDER * reach))
    # A slanted stroke does not line up with the modules, and so does not show their grid.
    sweep = 2 * scaled(_SLANT * take.random.choice([-1, 1]) + _SWAY * sheet.noise(take.random, _SWEEP), shrink)
    doubled = near + _WIDER_WEIGHT * far + _CALM * np.dstack([np.cos(sweep), np.sin(sweep)])
    edges = scaled(np.minimum(take.layout.ink, take.layout.picture), shrink)
    off_picture = ramp(scaled(take.layout.picture, shrink), -0.1, 0.1)[..., None]
    doubled = mixed(doubled, 0.01 * _doubled(edges[..., None]), off_picture)
    cosine, sine = cv2.split(resize(doubled.astype(np.float32), sheet.shape[::-1]))
    return np.arctan2(sine, cosine) / 2


def _doubled(channels: np.ndarray) -> np.ndarray:
    """[height, width, 2]: each line's strength, at twice its angle, so that opposite directions agree."""
    across, down = (np.atleast_3d(cv2.Sobel(channels, -1, *axis, scale=1 / 8)) for axis in ((1, 0), (0, 1)))
    return np.dstack([(down**2 - across**2).sum(2), -2 * (across * down).sum(2)])

"""The colours of marks, and their shapes. The arrays here have a value for each module and the quiet zone."""

import cv2
import numpy as np

from ..picture.palette import as_colour, luma_of, shade, warmed
from ..scanner.model.grid import without_quiet_zone
from ..symbol.code import Code
from .mark_styles import JOINED, SCALES, mark_shapes
from .outlines import Shape

_CONTRAST = (0, 0.5, 1.3), (0.3, 0.37, 0.7)  # For each strength, the luma by which paint differs from its ground.
_PAINT_RANGE = 0.06, 1  # The luma of the darkest and of the lightest paint.
_DARKEST_LIGHT, _LIGHTEST_DARK = 0.66, 0.34  # Light paint has at least the first luma, and dark at most the second.
_SPREAD = 1.5  # Paint takes its colour from the ground within about this many modules, so that neighbours match.
_CHROMA, _MOST_CHROMA = 1.5, 0.3  # Paint has this many times its ground's chroma, up to a limit.
_INK_TINT = 0.4  # Dark paint takes this share of the finders' chroma too.
_COLOUR_STEP = 20  # Marks that are this alike share one shape, so that a vector file has few paths.


def paints_for(is_light: np.ndarray, colours: np.ndarray, code: Code, strength: float) -> np.ndarray:
    """[m, m, 3]: the code's exact colours if it has them, and otherwise a deep or a pale shade of the picture's."""
    if code.palette.exact:
        return np.where((is_light ^ code.inverted)[..., None], code.palette.paper, code.palette.ink)
    around, tones = cv2.GaussianBlur(colours, (0, 0), _SPREAD), luma_of(colours)
    contrast = np.interp(strength, *_CONTRAST)
    light = (np.maximum(luma_of(around), tones) + contrast).clip(min=_DARKEST_LIGHT)
    dark = (np.minimum(luma_of(around), tones) - contrast).clip(max=_LIGHTEST_DARK)
    deep = np.array(code.palette.paper if code.inverted else code.palette.ink)
    hues = np.where(is_light[..., None], around, warmed(around) + _INK_TINT * (deep - deep.mean()))
    return shade(hues, np.where(is_light, light, dark).clip(*_PAINT_RANGE), _MOST_CHROMA, _CHROMA)


def painted_marks(style: str, sizes: np.ndarray, is_light: np.ndarray, paints: np.ndarray) -> list[Shape]:
    """An opaque mark in each module whose size is not 0."""
    drawn = sizes > 0
    steps = np.abs(sizes[..., None] - np.square(SCALES / SCALES[-1])).argmin(-1)
    if style in JOINED:  # Marks that run together have their full size, and one colour.
        paints, steps = paints.astype(float), np.full_like(steps, -1)
        for side in (drawn & is_light, drawn & ~is_light):
            labels = cv2.connectedComponents(side.view(np.uint8), connectivity=4)[1][side].astype(int)
            sums = np.stack([np.bincount(labels, channel) for channel in paints[side].T], 1)
            paints[side] = sums[labels] / np.bincount(labels)[labels, None]
    kinds, groups = np.unique(np.dstack([steps, np.rint(paints / _COLOUR_STEP)])[drawn], axis=0, return_inverse=True)
    shapes, members = [], drawn.copy()
    for group, step in enumerate(kinds[:, 0].astype(int)):
        members[drawn] = groups.ravel() == group
        shapes += mark_shapes(style, without_quiet_zone(members), as_colour(paints[members].mean(0)), SCALES[step])
    return shapes

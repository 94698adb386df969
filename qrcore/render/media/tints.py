"""The two colours that a print in colour wants at each place: a light wash, and the dark ink that lies on it."""

import cv2
import numpy as np

from ...picture.palette import luma_of, shade
from ...picture.resize import scaled
from .exposure import Exposure
from .sheet import Sheet, mixed, ramp

KEY_LUMA = 0.07
"""The luma of the key ink, which prints the patterns and the lines."""

_PITCH = 5  # Colours are chosen at this many pixels per module.
_COLOURFUL, _VIVID = (0.03, 0.25), (0.1, 0.5)  # Over these ranges of chroma, a colour decides the wash, and the ink.
_WASH_CHROMA, _INK_CHROMA = 1.35, 1.5  # They are this much more colourful than the picture, as far as they can be.
_GREY_LIFT, _COLOUR_LIFT = 0.3, 0.06  # The wash is this much lighter than the picture's greys, and than its colours.
_INK_DEPTH = 0.7  # A dull ink is no lighter than this share of the tone that it prints.
_KEYED = 0.9, 0.1  # The share of the key ink on the subject's greys, and on its vivid colours.

# A decoder compares each module with its surroundings. So a dark area can do with a dim wash, and a light one with a
# pale ink, which keeps the ground quiet. For these tones of the surroundings, these are the limits of the two lumas.
_SURROUNDINGS, _DARKEST_WASH, _PALEST_INK = (0.15, 0.9), (0.68, 0.92), (0.09, 0.41)
_REACH = 2.5  # The surroundings are what lies within about this many modules.
_VIVID_ROOM = 0.12  # A vivid subject may pass the first limit by this much, and the second by half of it.


def tints(sheet: Sheet, exposure: Exposure, pictured: np.ndarray, leeway: float) -> tuple[np.ndarray, np.ndarray]:
    """The wash and the ink in 0..255, at a low resolution. With less `leeway`, they are further apart."""
    colours, tone, priority, pictured = (
        scaled(array, _PITCH / sheet.pitch) for array in (exposure.colours, exposure.tone, exposure.priority, pictured)
    )
    palette, own, on_subject = sheet.motif.palette, luma_of(255 * colours), ramp(priority, 0, 0.8)
    colourful, vivid = (ramp(np.ptp(colours, axis=2), *chromas) for chromas in (_COLOURFUL, _VIVID))
    paper, room = float(luma_of(palette.paper)), _VIVID_ROOM * vivid * on_subject
    around = cv2.GaussianBlur(mixed(paper, tone, pictured), (0, 0), _REACH * _PITCH)
    darkest = mixed(paper, np.interp(around, _SURROUNDINGS, _DARKEST_WASH) - room, leeway)
    palest = mixed(KEY_LUMA, paper * np.interp(around, _SURROUNDINGS, _PALEST_INK) + room / 2, leeway)

    wash_luma = mixed(tone + _GREY_LIFT, own + _COLOUR_LIFT, colourful).clip(darkest, paper)
    ink_luma = np.minimum(own, mixed(_INK_DEPTH * tone, own, vivid)).clip(KEY_LUMA, palest)
    ink_luma = mixed(ink_luma, KEY_LUMA, mixed(*_KEYED, vivid) * on_subject)
    wash = shade(colours * palette.paper, wash_luma, boost=_WASH_CHROMA)
    ink = shade(255 * colours + ((1 - vivid) * tone)[..., None] * palette.ink, ink_luma, boost=_INK_CHROMA)
    return wash.astype(np.float32), ink.astype(np.float32)

"""Engraving: unbroken parallel lines that swell in the shadows and bend over the forms, as on a banknote."""

import numpy as np

from .plate import Screen
from .press import Press
from .swells import Lines
from .take import Take

_GROUND, _SUBJECT, _FACE = 1.2, 1.6, 3.6  # Lines to a module.
_RELIEF = 0.6  # In modules: how far the lines bend between the darkest form and the lightest.
_ROUNDING = 1.2  # And how far they bend over the subject as a whole.
_WAVE, _WAVE_LENGTH = 0.7, 13.0  # The height and the length, in modules, of the waves in the ground's lines.
_GROUND_SLANT, _SUBJECT_SLANT = -0.3, 0.55  # In radians. Lines that run another way set the subject apart.
_NUDGE, _GAP = 0.28, 0.1


def _screen(take: Take) -> Screen:
    sheet, exposure, random = take.sheet, take.exposure, take.random
    x, y = sheet.x * int(random.choice([-1, 1])), sheet.y
    waves = _WAVE * np.sin(2 * np.pi * ((x + y / 2) / _WAVE_LENGTH + random.random()))
    relief = _RELIEF * sheet.blurred(exposure.tone, 0.7) + _ROUNDING * sheet.blurred(exposure.subject, 1.5)
    ground, form = y + _GROUND_SLANT * x + waves, y + _SUBJECT_SLANT * x + relief
    on_face = take.finest > 0.5
    areas = [on_face, exposure.inside]
    lines = take.fineness * np.select(areas, [_FACE * form, _SUBJECT * form], _GROUND * ground)
    down, across = (
        np.where(on_face | exposure.inside, *slopes)
        for slopes in zip(np.gradient(form), np.gradient(ground), strict=True)
    )
    return Screen(np.abs(2 * (lines % 1) - 1), Lines(np.arctan2(-across, down)), _NUDGE, _GAP)


MEDIUM = Press(_screen, keyline=0.1, ground=(0.24, 0.75)).medium

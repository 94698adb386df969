"""Engraving: unbroken parallel lines that swell in the shadows, and ripple to carry the code."""

import numpy as np

from .plate import Screen
from .press import Press
from .swells import Lines
from .take import Take

# Lines must run through the modules' centres. Each choice is the lines that one module crosses, sideways and downwards.
_COARSE, _USUAL, _FINE = (0, 1), (1, 1), (1, 2)
_FINENESS_STEPS = 0.8, 1.25  # Past each of these, the subject's lines are the next finer choice.
_FACE, _FACE_SLANT = 3.6, 0.55  # On a face, they are free to follow its form: lines to a module, and their slope.
_RELIEF = 0.6  # In modules: how far they bend there between the darkest form and the lightest.
_RIPPLE = 0.28  # A line takes about this many modules to swerve.
_WAVER = 0.03  # Lines waver by this share of their spacing, as a hand makes them.


def _screen(take: Take) -> Screen:
    """A line runs through the centre of each dark module, and swerves by half its spacing around each light one."""
    sheet, exposure, random = take.sheet, take.exposure, take.random
    step, side = np.searchsorted(_FINENESS_STEPS, take.fineness), int(random.choice([-1, 1]))
    ground, subject = (_COARSE, _USUAL, _USUAL)[step], (_USUAL, _USUAL, _FINE)[step]
    # Lines that run another way set the subject apart.
    across = np.where(exposure.inside, -side * subject[0], side * ground[0])
    down = np.where(exposure.inside, subject[1], ground[1])
    ripple = sheet.blurred(1 - take.module_signs, _RIPPLE) / 4 + _WAVER * sheet.noise(random, 1.5)
    lines = across * (sheet.x - 0.5) + down * (sheet.y - 0.5) + ripple

    is_fine = take.finest > 0.5
    form = sheet.y - side * _FACE_SLANT * sheet.x + _RELIEF * sheet.blurred(exposure.tone, 0.7)
    lines = np.where(is_fine, _FACE * take.fineness * form, lines)
    return Screen(np.abs(2 * (lines % 1) - 1), Lines(np.arctan2(-across, down)), gap=0.13)


MEDIUM = Press(_screen, keyline=0.1, ground=(0.14, 0.8)).medium

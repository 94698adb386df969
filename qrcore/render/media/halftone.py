"""Halftone: bold round dots on a diagonal screen, and fine ones on a face, as in a pop art print."""

import numpy as np

from .plate import Screen
from .press import Press
from .swells import Dots
from .take import Take

_FACE = 3.6  # Rows of dots to a module, on a face.
_FINE_FROM = 1.25  # From this fineness, the subject has twice as many rows as the ground.
_DARK = 0.42  # Below this tone the dots are of paper, in solid ink.
_UNEVEN = 0.02  # Dots differ by about this share of their cell, as they do on newsprint.


def _screen(take: Take) -> Screen:
    """A dot lies on each module's centre and carries the code. One on each corner puts the picture's tone right."""
    sheet, exposure = take.sheet, take.exposure
    is_fine = (exposure.subject > 0.5) & (take.fineness > _FINE_FROM)
    rate = np.where(take.finest > 0.5, _FACE * take.fineness / 2**0.5, 1 + is_fine).astype(np.float32)
    u, v = ((rate * diagonal + 0.5) % 1 - 0.5 for diagonal in (sheet.x + sheet.y - 1, sheet.x - sheet.y))
    # The share of its cell that a dot covers when it reaches each place. Past a quarter of pi, it meets its neighbours.
    covered = np.interp(np.pi * (u * u + v * v), (0, np.pi / 4, 1, np.pi / 2), (0, np.pi / 4, 0.91, 1))
    covered *= 1 + _UNEVEN * sheet.noise(take.random, 0.5)
    levels = np.where(sheet.blurred(exposure.tone, 0.8) > _DARK, 1 - covered, covered)
    centres = np.dstack([sheet.x - (u + v) / rate / 2, sheet.y - (u - v) / rate / 2])
    return Screen(levels, Dots(centres), gap=0.1)


MEDIUM = Press(_screen, keyline=0.1, ground=(0.1, 0.86)).medium

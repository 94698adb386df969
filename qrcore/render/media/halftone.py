"""Halftone: round dots on a slanted screen, bold on the ground and fine on the subject, as in a pop art print."""

import numpy as np

from .plate import Screen
from .press import Press
from .swells import Dots
from .take import Take

# Rows of dots to a module. Finer dots on the ground would gather into blotches, which show the code.
_GROUND, _SUBJECT, _FACE = 1.05, 1.7, 3.6
_ANGLES = 0.68, 0.78  # In radians. A screen in step with the modules would show their grid.
_DARK = 0.42  # Below this tone the dots are of paper, in solid ink.
_NUDGE, _GAP = 0.4, 0.12


def _screen(take: Take) -> Screen:
    sheet, exposure, random = take.sheet, take.exposure, take.random
    angle = float(random.uniform(*_ANGLES) * random.choice([-1, 1]))
    cosine, sine = float(np.cos(angle)), float(np.sin(angle))
    rate = take.fineness * np.select([take.finest > 0.5, exposure.inside], [_FACE, _SUBJECT], _GROUND)
    u, v = (rate * at % 1 - 0.5 for at in (sheet.x * cosine + sheet.y * sine, sheet.y * cosine - sheet.x * sine))
    # The share of its cell that a dot covers when it reaches each place. Past a quarter of pi, it meets its neighbours.
    covered = np.interp(np.pi * (u * u + v * v), (0, np.pi / 4, 1, np.pi / 2), (0, np.pi / 4, 0.91, 1))
    levels = np.where(sheet.blurred(exposure.tone, 0.8) > _DARK, 1 - covered, covered)
    to_dots = -np.dstack([u * cosine - v * sine, u * sine + v * cosine]) / rate[..., None]
    return Screen(levels, Dots(to_dots), _NUDGE, _GAP)


MEDIUM = Press(_screen, keyline=0.1, ground=(0.1, 0.86)).medium

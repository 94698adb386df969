"""The photographs that every code is tried in. A pitch here is that of a symbol 33 modules across."""

from dataclasses import replace

import numpy as np

from .camera import DARK_PAGE, LIGHT_PAGE, Shot

_USUAL_MODULES = 33
# A finer symbol gets fewer pixels a module, but only so far, because people print it larger or move closer.
_PITCH_RANGE = (0.85, 1.2)


def _screen(pitch: float, tilt: float, page: float, seed: int) -> Shot:
    """A screen, or a good print in even light, through a good camera."""
    return Shot(pitch, tilt, page, seed=seed)


def _paper(pitch: float, blur: float, exposure: float, noise: float, shadow: float, page: float, seed: int) -> Shot:
    """A small print indoors: few pixels a module, coarse noise, and dim or uneven light."""
    return Shot(pitch, 10, page, blur, exposure, seed=seed, shadow=shadow, noise=noise, grain=0.7)


SCREEN_SHOTS = (
    _screen(6.5, 20, DARK_PAGE, 1),
    _screen(4.3, 5, LIGHT_PAGE, 2),
    _screen(10, 10, LIGHT_PAGE, 3),
    _screen(4.5, 33, DARK_PAGE, 4),
    _screen(6.5, 33, LIGHT_PAGE, 5),
    _screen(4.3, 20, DARK_PAGE, 6),
    _screen(8, 30, DARK_PAGE, 7),
    _screen(13, 20, DARK_PAGE, 8),
)
PAPER_SHOTS = (
    _paper(4.5, 0.75, 0.8, 5.5, 0, DARK_PAGE, 11),
    _paper(5.2, 0.55, 0.5, 3.8, 0.85, LIGHT_PAGE, 12),
    _paper(5.0, 0.95, 0.35, 3.2, 0, LIGHT_PAGE, 13),
    _paper(4.0, 0.75, 0.85, 6.0, 0.2, DARK_PAGE, 14),
    _paper(4.8, 0.55, 0.45, 4.2, 0.85, LIGHT_PAGE, 15),
    _paper(7.5, 1.4, 0.6, 5.0, 0.2, LIGHT_PAGE, 16),
    _paper(4.2, 1.2, 0.3, 4.5, 0, LIGHT_PAGE, 17),
    _paper(5.3, 0.55, 0.5, 3.8, 0.7, LIGHT_PAGE, 18),
)
VERDICT_SHOTS = (*SCREEN_SHOTS[:5], *PAPER_SHOTS[:7])


def for_symbol(shot: Shot, modules: int) -> Shot:
    """The shot as it is taken of a symbol that many modules across."""
    return replace(shot, pitch=shot.pitch * float(np.clip(_USUAL_MODULES / modules, *_PITCH_RANGE)))

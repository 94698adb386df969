"""The photographs that every code is tried in. A pitch here is that of a symbol 33 modules across."""

from dataclasses import replace

from .camera import DARK_PAGE, LIGHT_PAGE, Shot

_USUAL_MODULES = 33
# A denser symbol gets fewer pixels per module, but only within this range, because people then move closer.
_PITCH_RANGE = (0.85, 1.2)

_PRINT = Shot(4.5, tilt=10, contrast=0.8, grain=0.7)
_PAPER_CONDITIONS = (
    replace(_PRINT, pitch=4.5, blur=0.55, exposure=0.85, noise=5.5, page=DARK_PAGE),  # a sticker on something dark
    replace(_PRINT, pitch=5.3, blur=0.4, exposure=0.7, noise=3.8, shadow=0.8),  # in the phone's own shadow
    replace(_PRINT, pitch=5.0, blur=0.8, exposure=0.5, noise=3.2),  # a dim room
    replace(_PRINT, pitch=4.1, blur=0.6, exposure=1.0, noise=6.2, shadow=0.2, page=DARK_PAGE),  # small and noisy
    replace(_PRINT, pitch=4.9, blur=0.4, exposure=0.6, noise=4.2, shadow=0.85),  # a deep shadow
    replace(_PRINT, pitch=7.8, blur=1.4, exposure=0.75, noise=4.0, shadow=0.1),  # too close to focus
    replace(_PRINT, pitch=4.0, blur=1.3, exposure=0.45, noise=4.5),  # far away, with a shaking hand
    replace(_PRINT, pitch=5.1, blur=0.4, exposure=0.6, noise=3.9, shadow=0.75),  # a lighter shadow
)

PAPER_SHOTS = tuple(replace(shot, seed=100 + index) for index, shot in enumerate(_PAPER_CONDITIONS))
"""A small print indoors: few pixels per module, coarse noise, and dim or uneven light."""

SCREEN_SHOTS = tuple(
    Shot(pitch, tilt, page, seed=1 + index)
    for index, (pitch, tilt, page) in enumerate(
        [
            (6.5, 20, DARK_PAGE),
            (4.3, 5, LIGHT_PAGE),
            (10, 10, LIGHT_PAGE),
            (4.5, 33, DARK_PAGE),
            (6.5, 33, LIGHT_PAGE),
            (4.3, 20, DARK_PAGE),
            (6.5, 5, LIGHT_PAGE),
            (10, 33, DARK_PAGE),
            (16, 20, LIGHT_PAGE),
        ]
    )
)
"""A screen, or a good print in even light, from far away to filling the frame."""

VERDICT_SHOTS = (*SCREEN_SHOTS[:6], *PAPER_SHOTS[:6])
"""The shots of the verdict. It skips the slowest, and the most blurred, which test the version and not the drawing."""


def for_symbol(shot: Shot, modules: int) -> Shot:
    """The shot as it is taken of a symbol that many modules across."""
    return replace(shot, pitch=shot.pitch * min(max(_USUAL_MODULES / modules, _PITCH_RANGE[0]), _PITCH_RANGE[1]))

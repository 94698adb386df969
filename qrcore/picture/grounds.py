"""Choosing a ground on which every part of a cut-out shows."""

from collections.abc import Sequence

import cv2
import numpy as np

from ..symbol.frame import Colour
from . import Pixels
from .resize import within

WHITE, DARK = (255, 255, 255), (20, 20, 20)
GROUNDS = (WHITE, DARK, (205, 205, 205))
"""The grounds to try, in order. The grey is for artwork with both white and black parts."""

_SIDE = 384  # An outline's colours are taken from a copy of this size.
_SOLID = 0.4  # A pixel belongs to the artwork from this share of its greatest opacity.
_LEAST_DIFFERENCE = 16  # A part shows if its colour is this far from the ground's, in the units of `_appearance`.
_MOST_HIDDEN = 0.1  # A ground may hide this share of the outline, such as a highlight.


def outline_colours(pixels: Pixels, alpha: np.ndarray, ground: Colour) -> np.ndarray:
    """[n, 3]: the artwork's own colours where it meets the `ground` that it is shown on."""
    small, opacity = within(pixels, _SIDE), within(alpha, _SIDE) / 255
    solid = opacity > _SOLID * opacity.max()
    rim = solid & ~cv2.erode(solid.view(np.uint8), np.ones((5, 5), np.uint8)).view(bool)
    return ((small[rim] - np.array(ground)) / opacity[rim, None] + ground).clip(0, 255)


def hides(ground: Colour, outline: np.ndarray) -> bool:
    """Whether a part of the artwork with this `outline` would vanish on `ground`."""
    return _hidden_share(ground, outline) > _MOST_HIDDEN


def best_ground(outline: np.ndarray, grounds: Sequence[Colour] = GROUNDS) -> Colour:
    """The first ground that hides nothing, or else the one that hides least."""
    return min(grounds, key=lambda ground: max(_hidden_share(ground, outline), _MOST_HIDDEN))


def _hidden_share(ground: Colour, outline: np.ndarray) -> float:
    colours = _appearance(np.vstack([ground, outline]))
    return np.count_nonzero(np.linalg.norm(colours[1:] - colours[0], axis=1) < _LEAST_DIFFERENCE) / len(colours)


def _appearance(colours: np.ndarray) -> np.ndarray:
    """Lab, with less weight on chroma and on differences among dark tones, which glare and print wash out."""
    lightness, a, b = cv2.cvtColor(colours[None].astype(np.float32) / 255, cv2.COLOR_RGB2Lab)[0].T
    return np.c_[lightness**2 / 100, a / 2, b / 2]

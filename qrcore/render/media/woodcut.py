"""Woodcut: bold, tapering cuts that follow the picture's own lines."""

import cv2
import numpy as np

from .flow import flow
from .plate import Screen
from .press import Press
from .sheet import mixed
from .swells import Lines
from .take import Take

_GROUND, _SUBJECT, _FACE = 1.45, 2.5, 4.6  # Cuts to a module.
_FLOW_REACH = 0.9  # Cuts follow the lines within about this many modules.
_ROUNDS = 7  # More rounds give longer cuts with fewer forks.
_PULL, _PULL_WIDTH = 9, 0.26  # How hard a module's centre draws a stripe to it, and over what share of their spacing.
_UNEVEN = 0.07  # Cuts differ in width by about this share of their spacing, as a hand makes them.


def _screen(take: Take) -> Screen:
    """Noise that is smoothed along the flow and sharpened across it, again and again, grows into stripes.

    Each round pulls ink onto the centres of the dark modules, and a cut through the light ones.
    """
    sheet, exposure, fineness, random = take.sheet, take.exposure, take.fineness, take.random
    angle = flow(take, _FLOW_REACH)
    spacing = sheet.pitch / fineness / mixed(mixed(_GROUND, _SUBJECT, exposure.subject), _FACE, take.finest)
    rows, columns = np.indices(sheet.shape, np.float32)
    right, down = spacing * np.cos(angle), spacing * np.sin(angle)

    def both_ways(x: np.ndarray, y: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
        return [cv2.convertMaps(columns + side * x, rows + side * y, cv2.CV_16SC2) for side in (-1, 1)]

    def mean_at(values: np.ndarray, maps: list[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
        one, other = (cv2.remap(values, *each, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT) for each in maps)
        return (one + other) / 2

    near, far, beside = both_ways(0.4 * right, 0.4 * down), both_ways(right, down), both_ways(-down / 2, right / 2)
    stripes = sheet.noise(random, 0.16 / fineness)
    at_centres = np.exp(-0.5 * np.square(sheet.from_centre * sheet.pitch / spacing / _PULL_WIDTH))
    pull = _PULL * take.module_signs * at_centres * take.free
    for _ in range(_ROUNDS):
        stripes += pull
        for along in (near, far):
            stripes = stripes + 2 * mean_at(stripes, along)
        stripes = cv2.GaussianBlur(stripes - mean_at(stripes, beside), (0, 0), 0.9)
        stripes /= np.sqrt(2 * sheet.blurred(stripes**2, 0.22 / fineness)) + 1e-6
    uneven = _UNEVEN * sheet.noise(random, 0.7 / fineness) * (1 - exposure.fine)
    return Screen((0.5 + np.arcsin(0.98 * stripes.clip(-1, 1)) / np.pi + uneven).clip(0, 1), Lines(angle), gap=0.11)


MEDIUM = Press(_screen, roughness=0.025, ground=(0.08, 0.83)).medium

"""The one verdict on whether a picture holds a code well enough. Real decoders give it."""

from dataclasses import dataclass

import numpy as np

from ...picture import Pixels
from ...symbol.code import Code
from ...symbol.frame import region
from .baseline import passes
from .camera import DARK_PAGE, LIGHT_PAGE, Shot, photograph, to_grey
from .decoders import finds_a_symbol, zxing
from .reading import as_it_is

_EVERY_SHOT = 0.3  # robustness. Below it a picture is meant for one use: a screen at arm's length


@dataclass(frozen=True)
class Verdict:
    ok: bool
    reason: str = ""  # why it fails
    remedy: str = ""  # what the user can do about that
    found: bool = True  # False if a decoder missed the finders, so that they need strengthening more than the data


def verdict(pixels: Pixels, code: Code) -> Verdict:
    """Only zxing-cpp, which is always installed, is asked, so that the verdict is the same on every machine."""
    grey = to_grey(pixels[region(code.frame.reach(code.symbol.size))])
    if as_it_is(zxing, grey) != {code.text}:
        return Verdict(False, "The file does not read as the text.", "Raise the robustness.", finds_a_symbol(grey))
    for shot in _shots(code.robustness):
        photo = photograph(grey, code.pitch, shot)
        if passes(zxing, photo, shot, code.text, code.symbol.size) is False:
            return Verdict(False, "It fails in a simulated photograph.", "Raise the robustness.", finds_a_symbol(photo))
    return Verdict(True)


def _shots(robustness: float) -> list[Shot]:
    """Few and decisive: far and tilted on each page, then close, where texture shows."""
    pitch, tilt = (float(np.interp(robustness, (0, 0.5, 1), ends)) for ends in ((8, 4.5, 3.5), (0, 25, 35)))
    shots = [
        Shot(pitch, tilt, DARK_PAGE, seed=1),
        Shot(pitch + 1, tilt, LIGHT_PAGE, dot_gain=0.15 * robustness, seed=2),
        Shot(9, 10, LIGHT_PAGE, seed=3),
    ]
    return shots if robustness >= _EVERY_SHOT else shots[1:2]

"""Real decoders have the last word."""

from collections.abc import Callable

import numpy as np

from ..errors import QrError
from ..picture import Pixels
from ..progress import Progress, part, silent
from ..scanner.camera import DARK_PAGE, LIGHT_PAGE, Shot, photograph, to_grey
from ..scanner.decoders import finds_a_symbol, zxing
from ..scanner.inspection import inspect
from ..scanner.risk import Demand
from ..scanner.search import as_it_is
from ..scanner.trial import passes
from ..symbol.code import Code
from ..symbol.frame import region

_ATTEMPTS = 7
_MODEL_ATTEMPTS = 2  # that the model may turn down, speaking for ZBar. It alone never makes a refusal
_EVERY_SHOT = 0.3  # robustness. Below it a picture is meant for one use: a screen at arm's length
_FIRST_STEP = 0.12  # of robustness, added to what failed; each later step is larger


def until_it_scans(code: Code, attempt: Callable[[Demand, Progress], Pixels], progress: Progress = silent) -> Pixels:
    """The first picture from `attempt` that passes, asking more each time of the part that failed."""
    demand = Demand(code.robustness, code.robustness)
    for index in range(_ATTEMPTS):
        pixels = attempt(demand, part(progress, 1 - 0.25**index, 1 - 0.25 ** (index + 1)))
        weak = weakness(pixels, code)
        if weak is None and index < _MODEL_ATTEMPTS and inspect(pixels, code).correction_left() < 0:
            weak = Demand(1, 0)
        if weak is None:
            progress(1)
            return pixels
        step = _FIRST_STEP * 1.4**index
        demand = Demand(demand.data + step * weak.data, demand.patterns + step * weak.patterns)
    raise QrError(
        f"Real decoders could not read this picture at robustness {code.robustness:g}, even strengthened "
        f"{_ATTEMPTS - 1} times. Use the default method and shapes, a shorter text or a calmer picture."
    )


def weakness(pixels: Pixels, code: Code) -> Demand | None:
    """None if the picture passes at its code's robustness; otherwise the share of the blame for each part.

    Only zxing-cpp, which is always installed, is asked, so that the result is the same on every machine.
    """
    grey, n = to_grey(pixels), code.symbol.size
    reads = as_it_is(zxing, grey)
    if reads - {code.text}:
        return Demand(1, 1)
    grey = grey[region(code.frame.reach(n))]
    if not reads and not as_it_is(zxing, grey):  # a small code in a large poster is read alone
        return _blame(grey)
    for shot in _shots(code.robustness):
        photo = photograph(grey, code.pitch, shot)
        if passes(zxing, photo, shot, code.text, n) is False:
            return _blame(photo)
    return None


def _blame(grey: np.ndarray) -> Demand:
    return Demand(1, 0.3) if finds_a_symbol(grey) else Demand(0.5, 1)


def _shots(robustness: float) -> list[Shot]:
    """Few and decisive: far and tilted on each page, then close, where texture shows."""
    pitch, tilt = (float(np.interp(robustness, (0, 0.5, 1), ends)) for ends in ((8, 4.5, 3.5), (0, 25, 35)))
    shots = [
        Shot(pitch, tilt, DARK_PAGE, seed=1),
        Shot(pitch + 1, tilt, LIGHT_PAGE, dot_gain=0.15 * robustness, seed=2),
        Shot(9, 10, LIGHT_PAGE, seed=3),
    ]
    return shots if robustness >= _EVERY_SHOT else shots[1:2]

"""Photographs of one code, tried on real decoders, with a plain code of the same width as the control."""

from copy import copy
from dataclasses import replace
from functools import lru_cache

import numpy as np

from ...picture.memo import memos
from ...symbol.layout import modules_across
from ...symbol.qart import plain_symbol
from .camera import Shot, photograph, reduced
from .decoders import Decoder, Read
from .reading import framed
from .shots import for_symbol

_FINEST_PITCH = 20  # The picture is reduced to this many pixels per module, since no shot resolves more.
_PLAIN_PITCH, _PLAIN_BORDER = 12, 3  # pixels per module, and modules of quiet zone
_PLAIN_TEXT = "https://qr.test/a"  # it fits version 1

_memo_of = memos(4)


class Photographs:
    """The simulated photographs of the code at `read`. Each is taken once, and decoded once by each decoder."""

    def __init__(self, grey: np.ndarray, read: Read) -> None:
        self._read, self._pitch = read, min(read.pitch, _FINEST_PITCH)
        self._memo = _memo_of(grey, read.corners).setdefault(read.modules, {})
        if reduced not in self._memo:
            self._memo[reduced] = reduced(framed(grey, read), self._pitch / read.pitch).copy()
        self._grey = self._memo[reduced]
        self._control = read.version

    def against(self, version: int) -> "Photographs":
        """The same code, printed as wide as a plain code of `version`, and photographed from that code's distance."""
        other = copy(self)
        other._control = version
        return other

    def photo(self, shot: Shot) -> np.ndarray:
        shot = self._as_taken(shot)
        if shot not in self._memo:
            self._memo[shot] = photograph(self._grey, self._pitch, shot)
        return self._memo[shot]

    def _as_taken(self, shot: Shot) -> Shot:
        modules = modules_across(self._control)
        return replace(shot, pitch=for_symbol(shot, modules).pitch * (modules / self._read.modules))

    def texts(self, decoder: Decoder, shot: Shot) -> set[str]:
        """What `decoder` reads in the middle of the photograph. A neighbour at the frame's edge does not count."""
        key = decoder, self._as_taken(shot)
        if key not in self._memo:
            photo = self.photo(shot)
            middle = len(photo) * np.array([(0.4, 0.4), (0.6, 0.4), (0.6, 0.6), (0.4, 0.6)])
            self._memo[key] = {read.text for read in decoder(photo) if read.overlaps(middle)}
        return self._memo[key]

    def is_fair(self, decoder: Decoder, shot: Shot) -> bool:
        """Whether `decoder` reads a plain code in this shot. If not, a miss is no fault of the picture."""
        return _reads_plain_code(decoder, shot, self._control, self._read.inverted)


@lru_cache(maxsize=4096)
def _reads_plain_code(decoder: Decoder, shot: Shot, version: int, inverted: bool) -> bool:
    photo = photograph(_plain_code(version, inverted), _PLAIN_PITCH, for_symbol(shot, modules_across(version)))
    return bool(decoder(photo))


@lru_cache(maxsize=4)
def _plain_code(version: int, inverted: bool) -> np.ndarray:
    """An ordinary black and white code. Its text is fixed, so that its reads can be cached for every user's text."""
    symbol = plain_symbol(_PLAIN_TEXT, version, "L")
    light = np.pad(symbol.modules, _PLAIN_BORDER) == inverted
    return np.kron(light, np.full((_PLAIN_PITCH, _PLAIN_PITCH), 255, np.uint8))

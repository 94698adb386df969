"""What code a flat picture holds, and where: the locator, the soft readings and the decoder, put together."""

from dataclasses import dataclass, replace

import numpy as np

from ...symbol.code import Symbol
from ...symbol.layout import TURNS, modules_across
from ...symbol.matching import cost, likely_messages, nearest_symbol
from ...symbol.recovery import consensus, recover
from ..decode.decoders import Read, zxing
from .locator import Sighting, aligned, best_aligned, close_up, locate
from .soft_bits import soft_readings

# In standard deviations of chance. Pictures with no code reach about 8 on the patterns, and 4.5 on a message.
_WORTH_READING, _PLAINLY_A_CODE, _PLAINLY_THE_MESSAGE = 6, 9.5, 5.5
_PLAINLY_NEARER = 0.25  # of the mismatch of a symbol with standard padding: a freer one always fits a little better
_ASKEW = 0.5  # modules by which a corner may be off a square's
_TRIED = 3  # sightings that are read: a poster may hold several codes


@dataclass(frozen=True, eq=False)
class Found:
    sighting: Sighting
    reading: np.ndarray  # [n, n], positive for dark
    symbol: Symbol | None = None  # what it holds, where that is proven, or plainly the text that was expected
    message: np.ndarray | None = None  # that symbol's data bits, up to the terminator


def identify(grey: np.ndarray, text: str | None, reads: list[Read]) -> Found | None:
    """The code that holds `text` if there is one, otherwise the clearest. `reads` are a decoder's, of this picture."""
    sightings = [sighting for sighting in locate(grey) if sighting.strength >= _WORTH_READING][:_TRIED]
    flat = [read for read in reads if read.text and is_upright(read)]
    sightings += [best_aligned(grey, _outlined(read))[0] for read in flat]  # some are too small for the locator
    # Part of a tilted code lines up with an upright grid, so there only a proven symbol counts.
    expected = [] if reads and not flat else [read.text for read in flat] + ([] if text is None else [text])
    found: list[Found] = []
    for sighting in sightings:
        if not any(one.symbol and _overlap(one.sighting, sighting) for one in found):
            found.append(_read(grey, sighting, expected))
            if (symbol := found[-1].symbol) and text in (None, symbol.text):
                return found[-1]
    plain = [one for one in found if one.symbol or (one.sighting.strength >= _PLAINLY_A_CODE and not reads)]
    return min(plain, key=lambda one: one.symbol is None, default=None)


def is_upright(read: Read) -> bool:
    """Whether a decoder's outline is a square with level sides, as far as a decoder can tell."""
    offsets = np.abs(read.corners - read.corners.mean(0))
    return bool(np.abs(offsets - offsets.mean()).max() <= _ASKEW * 2 * offsets.mean() / read.modules + 1)


def text_of(symbol: Symbol) -> str | None:
    """What a clean print of a symbol reads as, in whatever modes and charset it is written."""
    light = np.pad(~symbol.modules, 4, constant_values=True)
    reads = zxing(np.kron(light, np.full((3, 3), 255, np.uint8)))
    return reads[0].text if reads else None


def _read(grey: np.ndarray, sighting: Sighting, expected: list[str]) -> Found:
    readings = soft_readings(close_up(grey, sighting))
    version, turns, reading = sighting.version, sighting.turns, consensus(readings)
    recovered = recover(readings, version, turns)
    if recovered and (text := text_of(recovered.symbol)):
        symbol, message = replace(recovered.symbol, text=text), recovered.message
        # The message is proven, but its padding may only have been assumed to be the standard's.
        freer = nearest_symbol(text, message, version, turns, reading)
        symbol = freer if cost(freer, reading) < _PLAINLY_NEARER * cost(symbol, reading) else symbol
    elif matched := _matched(expected, version, turns, reading):
        symbol, message = matched
    else:
        return Found(sighting, reading)
    closer = aligned(grey, sighting, np.where(symbol.modules, -1, 1))
    return Found(replace(closer, strength=sighting.strength), reading, symbol, message)


def _matched(texts: list[str], version: int, turns: int, reading: np.ndarray) -> tuple[Symbol, np.ndarray] | None:
    for text in texts:
        for agreement, message in likely_messages(text, version, turns, reading):
            if agreement >= _PLAINLY_THE_MESSAGE:
                symbol = nearest_symbol(text, message, version, turns, reading)
                if text_of(symbol) == text:  # without an ECI, a decoder has to guess the charset
                    return symbol, message
    return None


def _outlined(read: Read) -> list[Sighting]:
    (left, top), (right, bottom) = read.corners.min(0), read.corners.max(0)
    version = (read.modules - modules_across(0)) // 4
    return [Sighting(left, top, (right - left + bottom - top) / 2, version, turns) for turns in TURNS]


def _overlap(one: Sighting, other: Sighting) -> bool:
    apart = np.array([one.left - other.left, one.top - other.top])
    return bool(((apart > -one.side) & (apart < other.side)).all())

"""The messages that other encoders write for a text: their modes, segments and charsets (ISO/IEC 18004, 7.4)."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import groupby

import numpy as np
from segno import consts, encoder

from .stream import bits_of, count_bits, data_stream

_NUMERIC, _ALPHANUMERIC, _BYTE, _KANJI = (
    consts.MODE_NUMERIC,
    consts.MODE_ALPHANUMERIC,
    consts.MODE_BYTE,
    consts.MODE_KANJI,
)
_CHARSETS = {"utf-8": 26, "latin-1": 3, "shift_jis": 20}  # Each has its ECI number.
_SIXTHS = {_NUMERIC: 20, _ALPHANUMERIC: 33, _BYTE: 48, _KANJI: 78}  # sixths of a bit that a character takes
_FIXED_BITS = {3: 16, 5: 0, 9: 8}  # The bits after the mode indicator, for structured append and both FNC1 modes.
_LONG_RUNS = re.compile(rb"([0-9]{20,})|([0-9A-Z $%*+./:-]{20,})")  # python-qrcode gives these their own segments

Segments = list[tuple[int, bytes]]


@lru_cache(maxsize=8)
def messages(text: str, version: int) -> list[np.ndarray]:
    """Each distinct way to write `text`, as bits without the terminator. The plainest come first."""
    written = []
    for charset, number in _CHARSETS.items():
        with suppress(UnicodeError):
            for segments in _segmentations(text.encode(charset), charset, version):
                body = "".join(_segment(mode, data, version) for mode, data in segments)
                written += [body, f"{consts.MODE_ECI:04b}{number:08b}{body}"]
    return [bits_of(message) for message in dict.fromkeys(written)]


def own_message(text: str, version: int) -> np.ndarray:
    """The bits that this package writes for `text`, without the terminator."""
    bits = data_stream(text, version, "L").bits
    return bits[: message_length(bits, version)]


def message_length(bits: np.ndarray, version: int) -> int | None:
    """How many of a symbol's data bits come before the terminator. None if they are not valid segments."""

    def number(start: int, width: int) -> int:
        return sum(int(bit) << (width - 1 - place) for place, bit in enumerate(bits[start : start + width]))

    at = 0
    while at + 4 <= len(bits) and (mode := number(at, 4)):
        at += 4
        if mode in _SIXTHS:
            width = count_bits(mode, version)
            at += width - (-number(at, width) * _SIXTHS[mode] // 6)
        elif mode == consts.MODE_ECI:
            at += (8, 8, 16, 24)[number(at, 2)]
        elif mode in _FIXED_BITS:
            at += _FIXED_BITS[mode]
        else:
            return None
    return at if at <= len(bits) else None


def _segmentations(data: bytes, charset: str, version: int) -> Iterator[Segments]:
    yield [(_BYTE, data)]
    densest = encoder.find_mode(data)
    if densest != _KANJI or charset == "shift_jis":
        yield [(densest, data)]
    if not data.translate(None, consts.ALPHANUMERIC_CHARS):
        yield [(_ALPHANUMERIC, data)]
    if charset != "shift_jis":  # its second bytes can look like letters, so it cannot be split byte by byte
        yield _shortest(data, version)
        modes = (_BYTE, _NUMERIC, _ALPHANUMERIC)
        yield [(modes[index % 3], run) for index, run in enumerate(_LONG_RUNS.split(data)) if run]


def _shortest(data: bytes, version: int) -> Segments:
    """The mix of modes that takes the fewest bits, by dynamic programming."""
    opening = {mode: 6 * (4 + count_bits(mode, version)) for mode in (_BYTE, _ALPHANUMERIC, _NUMERIC)}
    # For each mode of the last character: the sixths of a bit spent so far, and the mode of every character.
    best: dict[int, tuple[int, bytes]] = {0: (0, b"")}
    for byte in data:
        holds = (True, byte in consts.ALPHANUMERIC_CHARS, byte in b"0123456789")
        best = {
            mode: min(
                (_SIXTHS[mode] + (spent if last == mode else spent + -spent % 6 + opening[mode]), modes + bytes([mode]))
                for last, (spent, modes) in best.items()
            )
            for mode, allowed in zip(opening, holds, strict=True)
            if allowed
        }
    runs = groupby(zip(min(best.values())[1], data, strict=True), key=lambda pair: pair[0])
    return [(mode, bytes(byte for _, byte in run)) for mode, run in runs]


def _segment(mode: int, data: bytes, version: int) -> str:
    segment = encoder.make_segment(data, mode)
    return f"{mode:04b}{segment.char_count:0{count_bits(mode, version)}b}" + "".join(map(str, segment.bits))

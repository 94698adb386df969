"""Text to data bits, and which of the bits are free for the picture."""

import re
from dataclasses import dataclass, field, replace

import numpy as np
from segno import consts, encoder

from ..errors import QrError
from .layout import VERSIONS, capacity

FREE_SPACES = ("padding", "digits", "none")

_URL = re.compile(r"[a-z][a-z0-9+.-]*://\S+|www\.\S+", re.IGNORECASE)
_PASTED_WITH_A_URL = " \t\r\n\u00a0\u200b\ufeff"
_UTF8_HEADER = "0111" + "00011010"  # ECI 26
_MOST_CHARACTERS = 7089
_PAD_BITS = np.unpackbits(np.array([0xEC, 0x11], np.uint8)).astype(bool)


@dataclass(frozen=True, eq=False)
class Stream:
    """The data bits of one symbol. The solver keeps `bits` except where `free` is set."""

    bits: np.ndarray
    free: np.ndarray
    # Rows of bit positions, each a number that must stay decimal: 10 bits for three digits of a tail.
    digit_groups: np.ndarray = field(default_factory=lambda: np.zeros((0, 10), int))


def clean_text(text: str) -> str:
    """The text to encode: a URL loses the white space pasted around it, anything else is kept as it is."""
    if not isinstance(text, str):
        raise QrError(f"The text is a {type(text).__name__}. Give a string.")
    if not text:
        raise QrError("The text is empty. Type the link or text that the code should hold.")
    if re.search("[\ud800-\udfff]", text):
        raise QrError("The text holds bytes that are not UTF-8. Type or paste it again.")
    stripped = text.strip(_PASTED_WITH_A_URL)
    return stripped if _URL.fullmatch(stripped) else text


def smallest_version(text: str, level: str, free_space: str = "padding") -> int:
    text = _lead_in(text, free_space)
    if len(text) <= _MOST_CHARACTERS:
        mode, count, payload = _segment(text)
        for version in VERSIONS:
            if len(_header(text, mode, count, version)) + len(payload) <= capacity(version, level):
                return version
    most = (capacity(40, level) - len(_header(text, consts.MODE_BYTE, 0, 40))) // 8
    remedy = "Shorten it" + (", lower the level," if level != "L" else "")
    raise QrError(
        f"The text is {len(text.encode())} bytes long; a QR code holds {most} at level {level}. "
        f"{remedy} or put it on a web page and encode the link."
    )


def data_stream(text: str, version: int, level: str, free_space: str = "padding") -> Stream:
    """Encode `text` (clause 7.4). The picture may use the pad bytes, a tail of digits after a URL, or nothing."""
    needed = smallest_version(text, level, free_space)
    if version < needed:
        raise QrError(
            f"This text needs version {needed} or more at level {level}; version is set to {version}. "
            "Set it to auto or shorten the text."
        )
    text, room = _lead_in(text, free_space), capacity(version, level)
    mode, count, payload = _segment(text)
    message = _header(text, mode, count, version) + payload
    groups = np.zeros((0, 10), int)
    if free_space == "digits":
        start = len(message) + 4 + count_bits(consts.MODE_NUMERIC, version)
        groups = start + np.arange(max(room - start, 0) // 10 * 10).reshape(-1, 10)
        if groups.size:
            message += _header("", consts.MODE_NUMERIC, 3 * len(groups), version) + "0" * groups.size
    stream = stream_of(bits_of(message), room, free_space == "padding")
    stream.free[groups] = True
    return replace(stream, digit_groups=groups)


def stream_of(message: np.ndarray, room: int, free_padding: bool) -> Stream:
    """A message in a symbol of `room` data bits. The padding is the standard's unless it is free."""
    ended = len(message) + 4
    bits = np.r_[message, np.zeros(4 + -ended % 8, bool), padding(room)]
    # OpenCV looks for a second terminator after an ECI, and finds one in the zeros that fill the codeword.
    ended += 4 * np.array_equal(message[:4], bits_of(_UTF8_HEADER[:4]))
    return Stream(bits[:room], (np.arange(room) >= ended) & free_padding)


def padding(bits: int) -> np.ndarray:
    """So many bits of the standard's pad codewords."""
    return np.resize(_PAD_BITS, bits)


def bits_of(digits: str) -> np.ndarray:
    return np.frombuffer(digits.encode(), np.uint8) == ord("1")


def text_with_tail(text: str, stream: Stream, bits: np.ndarray) -> str:
    """What a symbol with `free_space` = `digits` reads as, given its solved data bits."""
    numbers = bits[stream.digit_groups] @ (1 << np.arange(9, -1, -1))
    return _lead_in(text, "digits") + "".join(f"{number:03}" for number in numbers)


def _lead_in(text: str, free_space: str) -> str:
    if free_space != "digits":
        return text
    if not _URL.fullmatch(text) or "#" in text:
        raise QrError("A digit tail needs a URL without a # in it. Set free space to padding for this text.")
    return text + "#"


def _segment(text: str) -> tuple[int, int, str]:
    """Mode, character count and payload bits, in the densest mode that holds the whole text."""
    data = text.encode()
    if data.isdigit():
        mode = consts.MODE_NUMERIC
    else:
        mode = consts.MODE_BYTE if data.translate(None, consts.ALPHANUMERIC_CHARS) else consts.MODE_ALPHANUMERIC
    segment = encoder.make_segment(data, mode)
    return mode, segment.char_count, "".join(map(str, segment.bits))


def _header(text: str, mode: int, count: int, version: int) -> str:
    # Without the ECI, ZBar guesses a wrong charset; with it, some readers fail on plain ASCII.
    charset = "" if text.isascii() else _UTF8_HEADER
    return f"{charset}{mode:04b}{count:0{count_bits(mode, version)}b}"


def count_bits(mode: int, version: int) -> int:
    return consts.CHAR_COUNT_INDICATOR_LENGTH[mode][encoder.version_range(version)]

"""Encodes a text as data bits, and marks the bits that the solver may change to follow the picture."""

import re
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np
from segno import consts, encoder

from ..errors import QrError
from .layout import VERSIONS, capacity

_URL = re.compile(r"[a-z][a-z0-9+.-]*://\S+|www\.\S+", re.IGNORECASE)
_LINE_BREAK = re.compile("[\n\r\v\f\x85\u2028\u2029]")
# Unicode's white space, then the zero-width characters and direction marks that come along with pasted text.
_INVISIBLE = "".join(filter(str.isspace, map(chr, range(0x3001)))) + "\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"
_UTF8_HEADER = "0111" + "00011010"  # ECI 26
_MOST_CHARACTERS = 7089
_PAD_BITS = np.unpackbits(np.array([0xEC, 0x11], np.uint8)).astype(bool)


@dataclass(frozen=True, eq=False)
class Stream:
    """The data bits of one symbol. The solver keeps `bits` except where `free` is set."""

    bits: np.ndarray
    free: np.ndarray
    # Each row holds the positions of the 10 bits that encode three appended digits. Their value must stay under 1000.
    digit_groups: np.ndarray = field(default_factory=lambda: np.zeros((0, 10), int))


def clean_text(text: str) -> str:
    """The text to encode, without what typing or pasting left around it.

    A URL loses the white space around it. Any other text of one line loses only the line breaks around it. A text of
    several lines is kept exactly.
    """
    if not isinstance(text, str):
        raise QrError(f"The text must be a string, not {type(text).__name__}.")
    if is_blank(text):
        raise QrError("The text is empty. Type the link or text that the code should hold.")
    if re.search("[\ud800-\udfff]", text):
        raise QrError("The text contains bytes that are not UTF-8. Type or paste it again.")
    if is_url(text):
        return text.strip(_INVISIBLE)
    lines = [line for line in _LINE_BREAK.split(text) if not is_blank(line)]
    return lines[0] if len(lines) == 1 else text


def is_blank(text: str) -> bool:
    """Whether the text is empty, or has only white space and zero-width characters."""
    return not text.strip(_INVISIBLE)


def is_url(text: str) -> bool:
    """Whether the text is one link that starts with `scheme://` or `www.`, apart from white space around it."""
    return bool(_URL.fullmatch(text.strip(_INVISIBLE)))


def smallest_version(text: str, level: str, free_space: str = "padding") -> int:
    """The first version that holds the text at this level. A text that fits no version is refused."""
    text = _text_before_digits(text, free_space)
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
    text, room = _text_before_digits(text, free_space), capacity(version, level)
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
    """Terminate and pad a message to `room` data bits. With `free_padding`, the solver may change the padding."""
    ended = len(message) + 4
    bits = np.r_[message, np.zeros(4 + -ended % 8, bool), padding(room)]
    # OpenCV looks for a second terminator after an ECI, and finds one in the zeros that fill the codeword.
    ended += 4 * np.array_equal(message[:4], bits_of(_UTF8_HEADER[:4]))
    return Stream(bits[:room], (np.arange(room) >= ended) & free_padding)


def padding(bits: int) -> np.ndarray:
    """The standard's pad codewords, repeated to a length of `bits`."""
    return np.resize(_PAD_BITS, bits)


def bits_of(digits: str) -> np.ndarray:
    return np.frombuffer(digits.encode(), np.uint8) == ord("1")


def text_with_tail(text: str, stream: Stream, bits: np.ndarray) -> str:
    """What a symbol with `free_space` = `digits` reads as, given its solved data bits."""
    numbers = bits[stream.digit_groups] @ (1 << np.arange(9, -1, -1))
    return _text_before_digits(text, "digits") + "".join(f"{number:03}" for number in numbers)


def _text_before_digits(text: str, free_space: str) -> str:
    if free_space != "digits":
        return text
    if not _URL.fullmatch(text) or "#" in text:
        raise QrError("Digits can be appended only to a URL without a # in it. Set free space to padding instead.")
    return text + "#"


@lru_cache(maxsize=4)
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

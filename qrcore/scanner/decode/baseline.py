"""Trying a picture on real decoders, with a plain code of the same text as the control."""

from functools import lru_cache

import numpy as np

from ...symbol.layout import modules_across
from ...symbol.qart import plain_symbol
from ...symbol.stream import smallest_version
from .camera import Shot, photograph
from .decoders import Decoder, texts

_PLAIN_PITCH = 6


def passes(decoder: Decoder, photo: np.ndarray, shot: Shot, text: str, modules: int) -> bool | None:
    """Whether `decoder` reads `text`, and only that, in a photo of a symbol so many `modules` across.

    None where it would not read a plain code of that size either, so that the picture is not to blame.
    """
    if texts(decoder, photo) == {text}:
        return True
    return False if _plain_passes(decoder, shot, text, modules) else None


@lru_cache(maxsize=1024)
def _plain_passes(decoder: Decoder, shot: Shot, text: str, modules: int) -> bool:
    return texts(decoder, photograph(_plain(text, modules), _PLAIN_PITCH, shot)) == {text}


@lru_cache(maxsize=4)
def _plain(text: str, modules: int) -> np.ndarray:
    try:
        version = max(smallest_version(text, "L"), (modules - modules_across(0)) // 4)
    except ValueError:  # another encoder's Kanji or mixed modes hold more than ours
        return np.zeros((modules, modules), np.uint8)
    light = np.pad(~plain_symbol(text, version, "L", mask=2).modules, 3, constant_values=True)
    return np.kron(light, np.full((_PLAIN_PITCH, _PLAIN_PITCH), 255, np.uint8))

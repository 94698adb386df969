"""The valid symbol of a known text that is nearest to a picture, whatever encoder made the picture's."""

from collections.abc import Iterator

import numpy as np

from . import qart
from .code import Symbol
from .encodings import messages
from .layout import LEVELS, Layout, capacity, layout
from .stream import stream_of


def likely_messages(text: str, version: int, turns: int, reading: np.ndarray) -> list[tuple[float, np.ndarray]]:
    """The encodings of `text`, best first, each with its agreement with a soft `reading` in standard deviations.

    Only the message's own bits count: free padding can agree with any picture.
    """
    upright = np.rot90(reading, -turns).ravel()
    ranked = []
    for message in messages(text, version):
        agreements = []
        for plan in _plans(version, message):
            modules = np.concatenate([block.modules[: block.data_bits] for block in plan.blocks])[: len(message)]
            dark = plan.blanks.reshape(len(plan.blanks), -1)[:, modules] ^ message
            soft = upright[modules]
            agreements.append(np.where(dark, soft, -soft).sum(1).max() / (np.linalg.norm(soft) + 1e-9))
        if agreements:
            ranked.append((float(max(agreements)), message))
    return sorted(ranked, key=lambda entry: -entry[0])


def nearest_symbol(text: str, message: np.ndarray, version: int, turns: int, preference: np.ndarray) -> Symbol:
    """The symbol of `message` that costs least, over levels, masks, and standard or free padding."""
    symbols = [
        qart.nearest(text, stream_of(message, capacity(version, plan.level), free), plan, preference, turns=[turns])
        for plan in _plans(version, message)
        for free in (False, True)
    ]
    return min(symbols, key=lambda symbol: cost(symbol, preference))


def cost(symbol: Symbol, preference: np.ndarray) -> float:
    return float(np.abs(preference)[symbol.modules != (preference > 0)].sum())


def _plans(version: int, message: np.ndarray) -> Iterator[Layout]:
    return (layout(version, level) for level in LEVELS if len(message) <= capacity(version, level))

"""The valid symbol of a known text that is nearest to a picture, whichever encoder made the picture's code.

Symbols, readings and preferences are all upright here.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from . import qart
from .code import Symbol
from .encodings import messages
from .layout import LEVELS, Layout, capacity, layout
from .stream import stream_of


def likely_messages(text: str, version: int, reading: np.ndarray) -> list[tuple[float, np.ndarray]]:
    """The encodings of `text`, best first, each with its agreement with a soft `reading` in standard deviations.

    Only the message's own bits count, because free padding can be made to agree with any picture.
    """
    ranked = []
    for message in messages(text, version):
        agreements = []
        for plan in _layouts(version, message):
            modules = plan.data_modules[: len(message)]
            dark = plan.blanks.reshape(len(plan.blanks), -1)[:, modules] ^ message
            soft = reading.ravel()[modules]
            agreements.append(np.where(dark, soft, -soft).sum(1).max() / (np.linalg.norm(soft) + 1e-9))
        if agreements:
            ranked.append((float(max(agreements)), message))
    return sorted(ranked, key=lambda entry: -entry[0])


def nearest_symbol(
    text: str, message: np.ndarray, version: int, preference: np.ndarray, levels: Sequence[str] = LEVELS
) -> Symbol:
    """The symbol of `message` that costs least, over `levels`, masks, and standard or free padding."""
    symbols = [
        qart.nearest(text, stream_of(message, capacity(version, plan.level), free), plan, preference, turns=[0])
        for plan in _layouts(version, message)
        if plan.level in levels
        for free in (False, True)
    ]
    return min(symbols, key=lambda symbol: cost(symbol, preference))


def cost(symbol: Symbol, preference: np.ndarray) -> float:
    """The summed preference of the modules that have the other colour."""
    return float(np.abs(preference)[symbol.modules != (preference > 0)].sum())


def _layouts(version: int, message: np.ndarray) -> Iterator[Layout]:
    return (layout(version, level) for level in LEVELS if len(message) <= capacity(version, level))

"""What the text and the user's choices leave open to the solver."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

import numpy as np

from ..errors import QrError
from ..options.making import ROTATIONS, Choices
from ..symbol.layout import LEVELS, MASKS, TURNS, VERSIONS, Layout, layout
from ..symbol.stream import data_stream, smallest_version

FOR_PRINT = 0.7
"""From this robustness up, the symbol has larger modules and more error correction."""


def versions_of(text: str, choices: Choices) -> range:
    """The versions that hold the text, and that the user allows. A text that fits none is refused."""
    level = choices.level or LEVELS[0]
    if choices.version is not None:
        data_stream(text, choices.version, level, choices.free_space)
        return range(choices.version, choices.version + 1)
    return range(smallest_version(text, level, choices.free_space), VERSIONS[-1] + 1)


@lru_cache(maxsize=32)
def layouts_of(text: str, version: int, robustness: float, choices: Choices) -> list[Layout]:
    """The levels of a version that hold the text, from the one that leaves the most bits to the picture.

    For print, level L is passed over if a higher one fits.
    """
    fitting = []
    for level in LEVELS if choices.level is None else [choices.level]:
        with suppress(QrError):  # No version at all holds the text at this level.
            if smallest_version(text, level, choices.free_space) <= version:
                fitting.append(layout(version, level))
    return (fitting[1:] or fitting) if robustness >= FOR_PRINT else fitting


def masks_of(choices: Choices) -> Sequence[int]:
    return MASKS if choices.mask is None else [choices.mask]


def turns_of(choices: Choices) -> Sequence[int]:
    return TURNS if choices.rotation is None else [ROTATIONS.index(choices.rotation)]


@lru_cache(maxsize=32)
def fixed_modules(text: str, layout: Layout, free_space: str) -> np.ndarray:
    """[n, n] bool, upright: the data modules that the text decides, so that the picture cannot."""
    fixed = ~data_stream(text, layout.version, layout.level, free_space).free
    modules = np.zeros(layout.size**2, bool)
    for block in layout.blocks:
        modules[block.modules[: block.data_bits]] = fixed[block.data]
    return modules.reshape(layout.roles.shape)

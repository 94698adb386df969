"""What the text and the user's choices fix, and which versions, levels, masks and rotations remain to search."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

import numpy as np

from ..errors import QrError
from ..options.making import ROTATIONS, Choices
from ..symbol.layout import LEVELS, MASKS, TURNS, VERSIONS, Layout, layout
from ..symbol.stream import data_stream, smallest_version

LEAST_AUTO_VERSION = 2
"""Version 1 has no alignment pattern and fails when tilted, so it is used only if the user asks for it."""

PRINT_ROBUSTNESS = 0.7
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
    """A layout for each level at which the text fits this version, starting with the one that has the most free bits.

    For print, level L is skipped if a higher one fits.
    """
    fitting = []
    for level in LEVELS if choices.level is None else [choices.level]:
        with suppress(QrError):  # No version at all holds the text at this level.
            if smallest_version(text, level, choices.free_space) <= version:
                fitting.append(layout(version, level))
    return (fitting[1:] or fitting) if robustness >= PRINT_ROBUSTNESS else fitting


def masks_of(choices: Choices) -> Sequence[int]:
    return MASKS if choices.mask is None else [choices.mask]


def turns_of(choices: Choices) -> Sequence[int]:
    return TURNS if choices.rotation is None else [ROTATIONS.index(choices.rotation)]


@lru_cache(maxsize=32)
def fixed_modules(text: str, layout: Layout, free_space: str) -> np.ndarray:
    """[n, n] bool, upright: the data modules that the text decides, so that the picture cannot."""
    modules = np.zeros(layout.size**2, bool)
    modules[layout.data_modules] = ~data_stream(text, layout.version, layout.level, free_space).free
    return modules.reshape(layout.roles.shape)

"""What the text and the user's choices leave open to the solver."""

from collections.abc import Sequence

import numpy as np

from ..options.making import ROTATIONS, Choices
from ..symbol.layout import LEVELS, MASKS, TURNS, VERSIONS, Layout
from ..symbol.stream import data_stream, smallest_version


def versions_of(text: str, level: str, choices: Choices) -> range:
    """The versions that hold the text at `level`, and that the user allows. A text that fits none is refused."""
    if choices.version is not None:
        data_stream(text, choices.version, level, choices.free_space)
        return range(choices.version, choices.version + 1)
    return range(smallest_version(text, level, choices.free_space), VERSIONS[-1] + 1)


def levels_of(choices: Choices) -> Sequence[str]:
    """From the level that leaves the most bits to the picture, to the one that corrects the most errors."""
    return LEVELS if choices.level is None else [choices.level]


def masks_of(choices: Choices) -> Sequence[int]:
    return MASKS if choices.mask is None else [choices.mask]


def turns_of(choices: Choices) -> Sequence[int]:
    return TURNS if choices.rotation is None else [ROTATIONS.index(choices.rotation)]


def fixed_modules(text: str, layout: Layout, free_space: str) -> np.ndarray:
    """[n, n] bool, upright: the data modules that the text decides, so that the picture cannot."""
    fixed = ~data_stream(text, layout.version, layout.level, free_space).free
    modules = np.zeros(layout.size**2, bool)
    for block in layout.blocks:
        modules[block.modules[: block.data_bits]] = fixed[block.data]
    return modules.reshape(layout.roles.shape)

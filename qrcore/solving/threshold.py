"""The papers' way to choose a symbol: follow a black and white copy of the picture, highest priority first."""

import numpy as np

from ..options.making import Choices
from ..picture import Mask
from ..picture.resize import resize
from ..symbol import qart
from ..symbol.code import Symbol
from ..symbol.layout import Layout
from .fixed import fixed_modules, masks_of, turns_of


def threshold_symbol(grey: np.ndarray, priority: Mask, text: str, layout: Layout, choices: Choices) -> Symbol:
    """The symbol for a square in grey, with its message turned away from the subject (Wu et al., IV-B)."""
    order = resize(priority, (layout.size, layout.size)) + 1e-3  # A weight of 0 would lose the wanted colour.
    message = fixed_modules(text, layout, choices.free_space)
    turn = max(turns_of(choices), key=lambda turn: np.linalg.norm(_centre(np.rot90(message, turn)) - _centre(order)))
    wanted = np.where(threshold_picture(grey, layout.size), order, -order)
    return qart.solve(
        text, layout, wanted, free_space=choices.free_space, masks=masks_of(choices), turns=[turn], greedy=True
    )


def threshold_picture(grey: np.ndarray, modules: int) -> np.ndarray:
    """True for the modules that are no lighter than the mean (GladCoder, Eq. 1)."""
    small = resize(grey.astype(np.float32), (modules, modules))
    return small <= small.mean()


def _centre(weights: np.ndarray) -> np.ndarray:
    return (np.indices(weights.shape) * weights).sum((1, 2)) / weights.sum()

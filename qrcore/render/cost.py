"""What each module would cost to render dark or light: the solver's input."""

import numpy as np
import torch

from ..picture import Mask
from ..picture.resize import resize
from ..scanner.grid import to_grid
from ..scanner.model import scanner
from ..symbol.frame import QUIET_ZONE


def preference(grey: np.ndarray, priority: Mask, modules: int, robustness: float) -> np.ndarray:
    """[n, n] for the symbol's square of a picture: positive wants dark, by as much as light would cost more."""
    at = (torch.arange(len(grey)) + 0.5) * modules / len(grey)
    grid = to_grid(torch.tensor(grey) / 255, at, at, modules)
    samples, thresholds = scanner(modules, grid.device).see(grid)
    lead = (samples[0] - 0.85 * thresholds[1:3].mean(0) - 0.15 * 0.5)[
        QUIET_ZONE:-QUIET_ZONE, QUIET_ZONE:-QUIET_ZONE
    ].numpy()
    return ((0.15 - lead).clip(0) ** 1.5 - (0.15 + lead).clip(0) ** 1.5) * (1 + resize(priority, (modules, modules)))

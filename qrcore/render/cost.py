"""What each module would cost to render light or dark: the solver's input."""

import numpy as np
import torch

from ..picture import Mask
from ..picture.resize import within
from ..scanner.grid import to_grid, without_quiet_zone
from ..scanner.model import scanner
from .visibility import visibility

_LIGHT, _DARK = 0.1, 0.081  # luma by which the renderer takes a module past the threshold
_MOST_PITCH = 20  # pixels a module that are looked at
_POWER = 2.7  # above the renderer's 2, since a large move drags its neighbours' thresholds along


def module_costs(grey: np.ndarray, priority: Mask, modules: int) -> np.ndarray:
    """[2, n, n] for the symbol's square of a picture: the cost of a light module, and of a dark one."""
    grey = within(grey, _MOST_PITCH * modules)
    at = (torch.arange(len(grey)) + 0.5) * modules / len(grey)
    grid = to_grid(torch.tensor(grey) / 255, at, at, modules)
    sight = scanner(modules, grid.device).see(grid)
    lead = sight.far - sight.usual_threshold
    moves = torch.stack([_LIGHT - lead, _DARK + lead]).relu()
    return without_quiet_zone(moves**_POWER * visibility(grid, priority, modules)).numpy()


def preference(costs: np.ndarray) -> np.ndarray:
    """[n, n]: positive wants dark, by as much as light would cost more."""
    return costs[0] - costs[1]

"""What each module would cost to render light or dark: the solver's input."""

import numpy as np
import torch
from torch import Tensor

from ..picture import Mask
from ..picture.resize import within
from ..scanner.model.grid import gaussian_rows, to_grid, without_quiet_zone
from ..scanner.model.sampling import scanner
from .visibility import protection, visibility

_MOST_PITCH = 20  # pixels a module that are looked at
_MARGIN = 0.09  # luma by which the renderer takes a module past the threshold
_POWER = 2.7  # above the renderer's 2, since a large move drags its neighbours' thresholds along
_MORE_PROTECTION = 2.0  # a power: choosing the symbol spares the subject at no cost in reads, unlike rendering
_PULL, _MIDDLE = 0.03, 0.45  # of a threshold, towards this luma, by the modules that the picture does not control

_WINDOW = 2.0  # modules: a Gaussian as wide as ZBar's narrowest window
_OWN_LEAD = 0.02  # luma below that window's mean, at which a module reads dark with no help
_CROWDED = 0.55  # the share of modules around that need such help, above which none is to be had
_LOOSENED = 0.42  # the most of them that are then left to chance


def module_costs(grey: np.ndarray, priority: Mask, modules: int) -> np.ndarray:
    """[2, n, n] for the symbol's square of a picture: the cost of a light module, and of a dark one."""
    grey = within(grey, _MOST_PITCH * modules)
    at = (torch.arange(len(grey)) + 0.5) * modules / len(grey)
    grid = to_grid(torch.tensor(grey) / 255, at, at, modules)
    sight = scanner(modules, grid.device).see(grid)
    lead = sight.far - (1 - _PULL) * sight.usual_threshold - _PULL * _MIDDLE
    costs = torch.stack([_MARGIN - lead, _MARGIN + lead]).relu() ** _POWER * visibility(grid, priority, modules)
    costs *= protection(priority, modules, grid.device) ** _MORE_PROTECTION
    return without_quiet_zone(costs * ~_loosened(sight.far, lead < 0)).numpy()


def preference(costs: np.ndarray) -> np.ndarray:
    """[n, n]: positive wants dark, by as much as light would cost more."""
    return costs[0] - costs[1]


def _loosened(tones: Tensor, wants_dark: Tensor) -> Tensor:
    """Scattered modules of each wide, flat, dark area, which reads as light unless some of it is light.

    At no cost either way, they are the ones that the solver gives up for error correction, so half turn light.
    """
    at = torch.arange(len(tones))
    window = gaussian_rows(at, at, _WINDOW)
    helpless = wants_dark & (tones > window @ tones @ window.T - _OWN_LEAD)
    crowding = (window @ helpless.float() @ window.T - _CROWDED) / (1 - _CROWDED)
    evenly = (0.7549 * at[:, None] + 0.5698 * at) % 1  # a low-discrepancy sequence
    return evenly < _LOOSENED * crowding.relu().square()

"""What the scanner model makes of a picture that should show a given symbol."""

from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ..symbol.code import Symbol
from ..symbol.frame import QUIET_ZONE
from .grid import with_quiet_zone
from .model import scanner


@dataclass(frozen=True)
class Demand:
    """Robustness asked of the data modules and of the patterns that a detector looks for. It may pass 1."""

    data: float
    patterns: float


class Risk:
    """Called on a working grid, a differentiable loss: how far the modules fall short of the margins demanded."""

    def __init__(self, symbol: Symbol, demand: Demand, device: torch.device) -> None:
        def field(modules: np.ndarray, quiet: float) -> Tensor:
            return torch.tensor(with_quiet_zone(modules.astype(np.float32), quiet), device=device)

        self._scanner = scanner(symbol.size, device)
        self._sign = 1 - 2 * field(symbol.modules, 0)
        solid = field(symbol.solid, 1)
        self._margin = torch.lerp(
            solid.new_tensor(0.03 + 0.12 * demand.data), solid.new_tensor(0.07 + 0.14 * demand.patterns), solid
        )
        samples = solid.new_tensor([1.0] + [0.2] * 9)[:, None, None] * field(np.ones(symbol.solid.shape), 0.2)
        self._weight = solid.new_tensor([0.6, 1, 1, 0.15, 0.15])[:, None, None, None] * samples

    def leads(self, grid: Tensor) -> Tensor:
        samples, thresholds = self._scanner.see(grid)
        return self._sign * (samples - thresholds[:, None])

    def __call__(self, grid: Tensor) -> Tensor:
        return (self._weight * F.softplus(self._margin - self.leads(grid), 60)).sum()

    def margins(self, grid: Tensor) -> Tensor:
        """[n, n]: the luma by which each module leads a common decoder's threshold. Negative reads wrong."""
        inner = slice(QUIET_ZONE, -QUIET_ZONE)
        return self.leads(grid)[1:3, 0].mean(0)[inner, inner]

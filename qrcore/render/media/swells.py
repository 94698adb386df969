"""How a swell spreads over a screen: along a line, or over the whole of a dot."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ...scanner.model.grid import gaussian_rows
from ...symbol.frame import QUIET_ZONE
from .sheet import Sheet

_BLUR = 0.15  # The width, in modules, of the Gaussian that interpolates the swells.
_TAPER = (0.11, 0.21, 0.29, 0.21, 0.11)  # A swell is drawn out along its line with these weights, over one module.

Spread = Callable[[Tensor], Tensor]
"""Takes the swells at the knots, and gives each cell's."""


@dataclass(frozen=True, eq=False)
class Lines:
    """Lines swell and thin smoothly along their length, so that their ends taper."""

    angles: np.ndarray  # over the sheet: the direction in which they run

    def spread(self, sheet: Sheet, knots: Tensor, cells: Tensor) -> Spread:
        points = places(knots).cpu().numpy()
        angles = knots.new_tensor(sheet.at(self.angles, points.reshape(-1, 2))).view(points.shape[:2])
        steps = knots.new_tensor(np.linspace(-0.5, 0.5, len(_TAPER)))[:, None, None, None]
        along = (places(knots) + steps * torch.stack([angles.cos(), angles.sin()], -1)).flatten(0, 1)
        weights, blur = knots.new_tensor(_TAPER)[:, None, None], gaussian_rows(cells, knots, _BLUR)

        def tapered(swells: Tensor) -> Tensor:
            taps = sample(swells[None], along, sheet).view(-1, *swells.shape)
            return blur @ (weights * taps).sum(0) @ blur.T

        return tapered


@dataclass(frozen=True, eq=False)
class Dots:
    """A dot swells as a whole, so that it stays round."""

    centres: np.ndarray  # [height, width, 2]: the centre of the dot at each pixel of the sheet, in modules

    def spread(self, sheet: Sheet, knots: Tensor, cells: Tensor) -> Spread:
        points = places(cells).cpu().numpy()
        dots = knots.new_tensor(sheet.at(self.centres, points.reshape(-1, 2))).view(points.shape)
        return lambda swells: sample(swells[None], dots, sheet)[0]


def places(at: Tensor) -> Tensor:
    """[side, side, 2]: x and y of a grid of the positions `at`."""
    return torch.stack(torch.meshgrid(at, at, indexing="xy"), -1)


def sample(values: Tensor, points: Tensor, sheet: Sheet) -> Tensor:
    """`values` [channels, side, side] cover the symbol and its quiet zone, and `points` are in modules."""
    half = sheet.modules / 2
    return F.grid_sample(values[None], (points[None] - half) / (half + QUIET_ZONE), align_corners=False)[0]

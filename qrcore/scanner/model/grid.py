"""The working grid: the symbol and its quiet zone at a fixed number of cells per module, whatever the canvas."""

from typing import TypeVar

import numpy as np
import torch
from torch import Tensor

from ...symbol.code import Code
from ...symbol.frame import QUIET_ZONE, Box, region

CELLS = 5  # Cells per module. Fewer is faster, and more sees finer texture.

Values = TypeVar("Values", Tensor, np.ndarray)


def centres(modules: int, per_module: int, device: torch.device | str = "cpu") -> Tensor:
    """Evenly spaced points along the symbol and its quiet zone, in modules from the symbol's edge."""
    count = (modules + 2 * QUIET_ZONE) * per_module
    return (torch.arange(count, dtype=torch.float32, device=device) + 0.5) / per_module - QUIET_ZONE


def pixel_centres(code: Code, area: Box, device: torch.device | str = "cpu") -> tuple[Tensor, Tensor]:
    """The rows and the columns of an area of the canvas, in modules from the symbol's top left corner."""
    rows, columns = (
        (torch.arange(area[axis], area[axis + 2], dtype=torch.float32, device=device) + 0.5 - code.frame.box[axis])
        / code.pitch
        for axis in (1, 0)
    )
    return rows, columns


def to_grid(luma: Tensor, rows: Tensor, columns: Tensor, modules: int) -> Tensor:
    """Resample `luma`, whose pixels lie at `rows` and `columns`, onto the grid. Differentiable."""
    cells = centres(modules, CELLS, luma.device)
    down, across = (_overlaps(cells, pixels) for pixels in (rows, columns))
    return (down @ luma.square() @ across.T + 1e-6).sqrt()  # A lens averages light, about luma squared.


def canvas_grid(luma: Tensor, code: Code) -> Tensor:
    """The grid of a whole canvas's `luma`. Differentiable."""
    area = code.frame.reach(code.symbol.size)
    return to_grid(luma[region(area)], *pixel_centres(code, area, luma.device), code.symbol.size)


def gaussian_rows(points: Tensor, knots: Tensor, sigma: float) -> Tensor:
    """Blurring and sampling along one axis, as a matrix. Far tails are cut, since denormal floats are slow."""
    spread = ((points[:, None] - knots) / sigma).square()
    spread -= spread.amin(1, keepdim=True)
    weights = torch.exp(-0.5 * spread.clamp(max=25)) * (spread < 25)
    return weights / weights.sum(1, keepdim=True)


def per_cell(modules: np.ndarray) -> np.ndarray:
    """A value for each module, repeated over the module's cells."""
    return modules.astype(np.float32).repeat(CELLS, 0).repeat(CELLS, 1)


def with_quiet_zone(modules: np.ndarray, value: float | bool) -> np.ndarray:
    return np.pad(modules, QUIET_ZONE, constant_values=value)


def without_quiet_zone(modules: Values) -> Values:
    return modules[..., QUIET_ZONE:-QUIET_ZONE, QUIET_ZONE:-QUIET_ZONE]


def _overlaps(cells: Tensor, pixels: Tensor) -> Tensor:
    """The share of each cell that each pixel covers. A cell past the last pixel repeats it."""
    cell, pixel = 1 / CELLS, float(pixels[-1] - pixels[0]) / max(len(pixels) - 1, 1)
    cells = cells.clamp(pixels[0], pixels[-1])
    weights = ((cell + pixel) / 2 - (cells[:, None] - pixels).abs()).clamp_(0, min(cell, pixel))
    return weights / weights.sum(1, keepdim=True)

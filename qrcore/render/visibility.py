"""How much a change of luma shows."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ..picture import Mask
from ..picture.resize import resize
from ..scanner.model.grid import CELLS, centres, gaussian_rows
from ..symbol.code import Code
from ..symbol.frame import QUIET_ZONE

_PROTECTION = 2.0  # how much more a change counts where the priority is white
_MASKING = 30.0  # how much less, for each unit of luma of the texture around it
_GRAIN, _REACH = 0.2, 2.9  # modules: the finest detail that is not texture, and how far texture hides a change
_MOST_MEAN = 1.3  # a picture with nowhere to hide a change must scan all the same

# Each against the square of a change, module for module.
_SLOPE = 0.24  # the square of its slope, in luma a module: more gives softer marks
_MESH = 200.0  # the part of it that repeats from module to module, which the eye picks out however faint
_SHIFT = 1.5  # a broad shift of tone, which must not become a vignette
_IN_PATTERNS = 0.27  # a change in a finder or the quiet zone, which show in any case


def protection(priority: Mask, modules: int, device: torch.device) -> Tensor:
    """[m, m]: how much more a change counts for the priority alone."""
    return 1 + _PROTECTION * torch.tensor(np.pad(resize(priority, (modules,) * 2), QUIET_ZONE, "edge"), device=device)


def visibility(grid: Tensor, priority: Mask, modules: int) -> Tensor:
    """[m, m]: high on the subject, in skin and in sky, and low in texture and along edges."""
    cells, middles = (centres(modules, count, grid.device) for count in (CELLS, 1))
    blur, around = gaussian_rows(cells, cells, _GRAIN), gaussian_rows(middles, cells, _REACH)
    texture = (around @ (grid - blur @ grid @ blur.T).square() @ around.T).sqrt()
    shows = protection(priority, modules, grid.device) / (1 + _MASKING * texture)
    return shows / (shows.mean() / _MOST_MEAN).clamp(min=1)


class Harm:
    """A differentiable loss on the working grid. `patterns` is the share of each cell that they cover."""

    def __init__(self, grid: Tensor, code: Code, patterns: Tensor, mesh_shows: bool) -> None:
        n = code.symbol.size
        cells, middles = (centres(n, count, grid.device) for count in (CELLS, 1))
        by_module, enlarge = visibility(grid, code.priority, n), gaussian_rows(cells, middles, 0.45)
        self._shows = enlarge @ by_module @ enlarge.T * (1 - (1 - _IN_PATTERNS) * patterns)
        self._data = 1 - patterns
        self._mesh_shows = _MESH * mesh_shows * by_module * F.avg_pool2d(self._data[None], CELLS)[0]
        around = gaussian_rows(middles, cells, 1.2)
        self._stripes = torch.stack([around, around * torch.cos(2 * torch.pi * cells)])

    def __call__(self, change: Tensor, shift: Tensor) -> Tensor:
        """Of a `change` that comes on top of a broad `shift`."""
        shows, stripes = self._shows, self._stripes
        size = (shows * change.square() + _SHIFT * shift.square()).sum() / CELLS**2
        slope = (shows[1:] * change.diff(dim=0).square()).sum() + (shows[:, 1:] * change.diff(dim=1).square()).sum()
        mesh = (self._mesh_shows * (stripes @ (self._data * change) @ stripes.flip(0).mT).square()).sum()
        return size + _SLOPE * slope + mesh

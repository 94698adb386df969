"""Wu et al.'s dots, as functions of position in modules, so that they can be drawn at any resolution."""

import torch
from torch import Tensor

from ...symbol.frame import QUIET_ZONE

_EDGE = 0.05  # An outline is anti-aliased over this many modules to each side.
_WAIST = 0.35  # A liquid dot reaches this share of its width along the diagonals, and further along the axes.


def dot(shape: str, rows: Tensor, columns: Tensor, width: float) -> Tensor:
    """The opacity of a dot, `width` modules across, in every module. Eq. 13-15 define square, gaussian and star."""
    y, x = (rows % 1 - 0.5).abs()[:, None], (columns % 1 - 0.5).abs()
    if shape == "square":
        return _inside(torch.maximum(y, x) - width / 2)
    if shape == "round":
        return _inside(torch.hypot(y, x) - width / torch.pi**0.5)  # This radius gives the square's area.
    if shape == "lines":
        return _inside(y - width / 2).expand(-1, len(columns))
    if shape == "liquid":  # This dot tapers towards each neighbour, so that dots of one colour join.
        return _inside(torch.sqrt(y * x) - _WAIST * width)
    distance = torch.hypot(y, x) if shape == "gaussian" else y + x
    return torch.exp(-distance.square() / (2 * (width / 2) ** 2))


def spread(values: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
    """Draw `values` [m, m], one for each module of the symbol and its quiet zone, as squares."""
    borders = torch.arange(1, len(values), device=values.device) - QUIET_ZONE
    return _bands(rows, borders) @ values @ _bands(columns, borders).T


def _bands(at: Tensor, borders: Tensor) -> Tensor:
    """[len(at), len(borders) + 1]: for each point, its anti-aliased share in each band between `borders`."""
    before = _inside(at[:, None] - borders)
    return before.diff(dim=1, prepend=torch.zeros_like(at)[:, None], append=torch.ones_like(at)[:, None])


def _inside(signed_distance: Tensor) -> Tensor:
    return (0.5 - signed_distance / (2 * _EDGE)).clamp_(0, 1)

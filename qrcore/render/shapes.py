"""The shapes of dots and finders, as functions of position in modules, so that they serve any resolution."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from ..errors import require_choice
from ..scanner.grid import with_quiet_zone
from ..symbol.code import Symbol
from ..symbol.frame import QUIET_ZONE
from ..symbol.layout import Role

DOTS = ("auto", "square", "round", "gaussian", "star")
FINDERS = ("square", "rounded", "round")

_EDGE = 0.05  # half the width of an outline's ramp, in modules
_CORNER = {"square": 0.0, "rounded": 0.3, "round": 1.0}  # a ring's corner radius, as a share of its half-width


@dataclass(frozen=True)
class Shapes:
    dots: str = "auto"  # the method's own: free strokes for the default renderer, squares for Wu et al.'s
    finders: str = "square"

    def __post_init__(self) -> None:
        require_choice("dots", self.dots, DOTS)
        require_choice("finders", self.finders, FINDERS)


def dot(shape: str, rows: Tensor, columns: Tensor, width: float) -> Tensor:
    """0..1: a dot `width` modules across in every module (Wu et al., Eq. 13-15, and round)."""
    y, x = (rows % 1 - 0.5).abs()[:, None], (columns % 1 - 0.5).abs()
    if shape == "square":
        return _inside(torch.maximum(y, x) - width / 2)
    if shape == "round":
        return _inside(torch.hypot(y, x) - width / torch.pi**0.5)  # the square's area
    distance = torch.hypot(y, x) if shape == "gaussian" else y + x
    return torch.exp(-distance.square() / (2 * (width / 2) ** 2))


def spread(values: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
    """Draw `values` [..., m, m], one for each module of the symbol and its quiet zone, as squares."""
    middles = torch.arange(values.shape[-1], device=values.device) + 0.5 - QUIET_ZONE
    down, across = (
        _inside((at.clamp(middles[0], middles[-1])[:, None] - middles).abs() - 0.5) for at in (rows, columns)
    )
    return down @ values @ across.T


def patterns(symbol: Symbol, finders: str, rows: Tensor, columns: Tensor) -> tuple[Tensor, Tensor]:
    """0..1: where the finders, the alignment patterns and the quiet zone are dark, and where they are light."""
    solid, is_dark = with_quiet_zone(symbol.solid, True), with_quiet_zone(symbol.modules, False)
    layers = torch.tensor(np.stack([solid & is_dark, solid]), dtype=torch.float32, device=rows.device)
    dark, covered = spread(layers, rows, columns)
    if finders != "square":
        corners = (3, symbol.size - 4)
        for row, column in ((r, c) for r in corners for c in corners if symbol.roles[r, c] == Role.FINDER):
            y, x = (rows - row - 0.5).abs()[:, None], (columns - column - 0.5).abs()
            rings = [_inside(_rounded_square(y, x, half, _CORNER[finders] * half)) for half in (3.5, 2.5, 1.5)]
            dark = torch.where(torch.maximum(y, x) < 4, rings[0] - rings[1] + rings[2], dark)
    return dark, covered - dark


def quiet_zone_fade(modules: int, at: Tensor, open_before: bool, open_after: bool) -> Tensor:
    """1 along one axis, falling to 0 over the outer part of the quiet zone on a side where the picture goes on."""
    room = torch.full_like(at, 1)
    if open_before:
        room = torch.minimum(room, at + QUIET_ZONE)
    if open_after:
        room = torch.minimum(room, modules + QUIET_ZONE - at)
    room = (room / 0.8).clamp(0, 1)
    return room * room * (3 - 2 * room)


def _rounded_square(y: Tensor, x: Tensor, half: float, radius: float) -> Tensor:
    y, x = y - (half - radius), x - (half - radius)
    return torch.hypot(y.clamp(min=0), x.clamp(min=0)) + torch.maximum(y, x).clamp(max=0) - radius


def _inside(signed_distance: Tensor) -> Tensor:
    return (0.5 - signed_distance / (2 * _EDGE)).clamp_(0, 1)

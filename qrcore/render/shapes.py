"""The shapes of dots and finders, as functions of position in modules, so that they serve any resolution."""

from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ..errors import require_choice
from ..scanner.model.grid import with_quiet_zone
from ..symbol.code import Symbol
from ..symbol.frame import QUIET_ZONE
from ..symbol.layout import Role

DOTS = ("auto", "square", "round", "gaussian", "star")
FINDERS = ("square", "rounded", "round")

_EDGE = 0.05  # half the width of an outline's ramp, in modules
# Corner radii in modules: of a finder's ring outside and inside, and of its centre. ZBar misses a round ring.
_CORNERS = {"rounded": (0.8, 0.5, 0.5), "round": (0.8, 0.5, 1.5)}


@dataclass(frozen=True)
class Shapes:
    dots: str = "auto"  # the method's own: free strokes for the default renderer, squares for Wu et al.'s
    finders: str = "square"

    def __post_init__(self) -> None:
        require_choice("dots", self.dots, DOTS)
        require_choice("finders", self.finders, FINDERS)


USUAL_SHAPES = Shapes()


@dataclass(frozen=True)
class Outline:
    """Of the patterns, in modules."""

    edge: float = _EDGE
    growth: float = 0  # of dark into light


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
    borders = torch.arange(1, values.shape[-1], device=values.device) - QUIET_ZONE
    return _bands(rows, borders, _EDGE) @ values @ _bands(columns, borders, _EDGE).T


def patterns(
    symbol: Symbol, finders: str, rows: Tensor, columns: Tensor, outline: Outline = Outline()
) -> tuple[Tensor, Tensor]:
    """0..1: where the finders, the alignment patterns and the quiet zone are dark, and where they are light."""
    solid, is_dark = with_quiet_zone(symbol.solid, True), with_quiet_zone(symbol.modules, False)
    layers = torch.tensor(np.stack([solid & is_dark, solid]), dtype=torch.float32, device=rows.device)
    # A thin band lies over each border between modules. It is dark if either side is, and that is the growth.
    doubled = layers.repeat_interleave(2, 1).repeat_interleave(2, 2)
    grown = F.max_pool2d(doubled[:1], 2, 1)
    banded = torch.cat([grown, F.avg_pool2d(doubled[1:], 2, 1).maximum(grown)])
    borders = torch.arange(1, len(solid), device=rows.device)[:, None] - QUIET_ZONE
    borders = (borders + rows.new_tensor([-outline.growth, outline.growth])).ravel()
    dark, covered = _bands(rows, borders, outline.edge) @ banded @ _bands(columns, borders, outline.edge).T
    if finders != "square":
        corners, halves = (3, symbol.size - 4), (3.5 + outline.growth, 2.5 - outline.growth, 1.5 + outline.growth)
        for row, column in ((r, c) for r in corners for c in corners if symbol.roles[r, c] == Role.FINDER):
            y, x = (rows - row - 0.5).abs()[:, None], (columns - column - 0.5).abs()
            squares = zip(halves, _CORNERS[finders], strict=True)
            rings = [_inside(_rounded_square(y, x, *square), outline.edge) for square in squares]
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


def _bands(at: Tensor, borders: Tensor, edge: float) -> Tensor:
    """[len(at), len(borders) + 1]: how much of each point lies in each band that `borders` part."""
    before = _inside(at[:, None] - borders, edge)
    return before.diff(dim=1, prepend=torch.zeros_like(at)[:, None], append=torch.ones_like(at)[:, None])


def _inside(signed_distance: Tensor, edge: float = _EDGE) -> Tensor:
    return (0.5 - signed_distance / (2 * edge)).clamp_(0, 1)

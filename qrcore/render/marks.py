"""Marks with clean outlines: which modules need one, and how strong it must be."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import torch
from torch import Tensor

from ..picture.palette import luma_of
from ..picture.resize import resize
from ..scanner.model.grid import CELLS, centres, gaussian_rows
from ..scanner.model.loss import ScanLoss
from ..symbol.code import Code
from ..symbol.frame import QUIET_ZONE
from .ground import Ground
from .mark_paint import EXTREMES, exact, tone_on_tone
from .mark_styles import footprint
from .outlines import Shape

# A mark's depth is the luma by which it moves its module. Its costs are weighed against the scanner loss.
_COST, _SQUARED_COST = 0.25, 0.7  # The first keeps marks few, and the second keeps them faint.
_PRIORITY_COST = 1.0  # A mark costs this much more where the priority is white.
_WOVEN_COST = 3.0  # A change that is left to the Weaver is planned at this many times a mark's cost.
_DEEPEST = 0.22  # Texture that hides a change of this depth never needs a mark.
_FAINTEST = 0.06  # A mark with less depth than this is left out.

# A light mark on a light ground, or a dark one on a dark ground, goes against that ground. Such marks fill the gaps
# between the others and make a mesh, so they cost more and must be deeper to be drawn.
_AGAINST_COST, _AGAINST_DEPTH = 8.0, 0.1
_GROUND_REACH = 2.0  # A ground's luma is its mean over about this many modules.
_MIDDLE_GREYS = 0.45, 0.51  # Below the first it is dark, and above the second it is light.

# A lone mark looks like a flaw. It needs this many marks in a square of this side, unless the texture is fainter.
_LEAST_COMPANY, _COMPANY_SIDE, _BARE = 5, 7, 0.005
_LEAST_SHARE = 0.045  # So do all the marks of a picture, if they are in less than this share of its modules.

# A broad shift of tone, which nobody notices, does the work of many marks.
_TONE_SPACING = 4.0  # Modules between the points that set it.
_TONE_COST, _MOST_TONE = 3.0, 0.18
_TONE_FLOOR = 0.15  # The shift grows with the picture's luma plus this, so that black stays nearly black.

_STEPS = 10
_DEPTH_RATE, _TONE_RATE = 0.14, 0.04  # The luma by which Adam's first step may move each.
_DECAYS = 0.5, 0.9  # Of Adam's mean gradient and mean square.


@dataclass(frozen=True, eq=False)
class Marks:
    shapes: tuple[Shape, ...]
    modules: np.ndarray  # [m, m] bool: the modules that have a mark
    tone: Tensor  # the broad shift of tone, as a gain and an offset on the working grid


def plan_marks(
    code: Code,
    style: str,
    ground: Ground,
    grid: Tensor,
    loss: ScanLoss,
    free: Tensor,
    area: np.ndarray,
    hidden: np.ndarray,
) -> Marks:
    """The fewest and faintest marks within `area` that bring the scanner loss of `grid` down.

    A module gets no mark if it needs less than its depth in `hidden`, since the Weaver will see to that.
    `free` is on the working grid, and is 1 where the tone may shift.
    """
    calm = area & (hidden < _DEEPEST)
    if not calm.any():
        return Marks((), calm, grid.new_zeros(2, *grid.shape))
    sign, tones, palette = loss.sign.cpu().numpy(), luma_of(ground.colours), code.palette
    own = dict(
        zip((-1, 1), (palette.paper, palette.ink) if code.inverted else (palette.ink, palette.paper), strict=True)
    )
    paints = np.where(sign < 0, *EXTREMES)
    if palette.exact:
        paints[calm] = np.where(sign < 0, luma_of(own[-1]), luma_of(own[1]))[calm]
    is_light = np.interp(cv2.GaussianBlur(tones, (0, 0), _GROUND_REACH), _MIDDLE_GREYS, (0, 1))
    against = np.where(sign > 0, is_light, 1 - is_light)
    costs = (1 + _PRIORITY_COST * ground.priority) * np.where(calm, 1 + _AGAINST_COST * against, _WOVEN_COST)
    covers = np.where(calm[:, None, :, None], footprint(style)[:, None], area[:, None, :, None])
    depths, tone = _fit(grid, loss, covers, paints, np.abs(paints - tones).clip(_FAINTEST), costs, free)

    drawn = calm & (depths > np.maximum(_FAINTEST, hidden + _AGAINST_DEPTH * against * (hidden > 0)))
    company = cv2.boxFilter(drawn.astype(np.float32), -1, (_COMPANY_SIDE,) * 2, normalize=False)
    is_a_pattern = (company >= _LEAST_COMPANY) & (drawn.sum() >= _LEAST_SHARE * area.sum())
    drawn &= is_a_pattern | (ground.texture < _BARE) | (hidden == 0)
    tones += resize((tone[0] * grid + tone[1]).cpu().numpy(), tones.shape)
    shapes = []
    for side in (-1, 1):
        if not (chosen := drawn & (sign == side)).any():
            continue
        if palette.exact:
            shapes += exact(style, chosen, tones, side * depths, own[side], palette.flat and ground.is_bare(area))
        else:
            shapes += tone_on_tone(style, chosen, tones, side * depths, ground.colours)
    return Marks(tuple(shapes), drawn, tone)


def _fit(
    grid: Tensor,
    loss: ScanLoss,
    covers: np.ndarray,
    paints: np.ndarray,
    spans: np.ndarray,
    costs: np.ndarray,
    free: Tensor,
) -> tuple[np.ndarray, Tensor]:
    """Each module's depth, and the shift of tone. A module's span is the luma between its ground and its paint."""
    m = len(spans)
    cover, paint, span, cost = map(grid.new_tensor, (covers, paints, spans, costs))
    opacity_per_depth, paint = cover / span[:, None, :, None], paint[:, None, :, None]
    knots = grid.new_tensor(np.linspace(-QUIET_ZONE, m - QUIET_ZONE, round(m / _TONE_SPACING) + 1))
    smooth = gaussian_rows(centres(m - 2 * QUIET_ZONE, CELLS, grid.device), knots, 0.6 * _TONE_SPACING)
    gain_per_tone, lifted = free / (0.5 + _TONE_FLOOR), grid + _TONE_FLOOR

    def total(depth: Tensor, tone: Tensor) -> Tensor:
        toned = torch.addcmul(grid, gain_per_tone * (smooth @ tone @ smooth.T), lifted).view(m, CELLS, m, CELLS)
        marked = torch.lerp(toned, paint, depth[:, None, :, None] * opacity_per_depth).view_as(grid)
        harm = (
            cost * depth * (_COST + _SQUARED_COST * depth)
        ).sum() + _TONE_COST * _TONE_SPACING**2 * tone.square().sum()
        return loss(marked) + harm

    most = grid.new_full((len(knots),) * 2, _MOST_TONE)
    depth, tone = _minimise(total, [(torch.zeros_like(span), span), (-most, most)], (_DEPTH_RATE, _TONE_RATE))
    gain = gain_per_tone * (smooth @ tone @ smooth.T)
    return depth.cpu().numpy(), torch.stack([gain, _TONE_FLOOR * gain])


def _minimise(
    loss: Callable[..., Tensor], limits: Sequence[tuple[Tensor, Tensor]], rates: Sequence[float]
) -> list[Tensor]:
    """Adam from zero, within each value's limits, with rates that fall to nothing. torch.optim is slow to import."""
    values, means, squares = ([torch.zeros_like(low) for low, _ in limits] for _ in range(3))
    for step in range(1, _STEPS + 1):
        gradients = torch.autograd.grad(loss(*(value.requires_grad_() for value in values)), values)
        share = (1 - (step - 1) / _STEPS) / (1 - _DECAYS[0] ** step)
        for index, (gradient, mean, square) in enumerate(zip(gradients, means, squares, strict=True)):
            mean.lerp_(gradient, 1 - _DECAYS[0])
            square.lerp_(gradient.square(), 1 - _DECAYS[1])
            spread = (square / (1 - _DECAYS[1] ** step)).sqrt_().add_(1e-3)
            values[index] = (values[index].detach() - share * rates[index] * mean / spread).clamp_(*limits[index])
    return values

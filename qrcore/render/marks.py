"""Marks with clean outlines: which modules need one, and how strong it must be."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import torch
from torch import Tensor

from ..picture.palette import as_colour, luma_of, shade
from ..picture.resize import resize
from ..scanner.model.grid import CELLS, centres, gaussian_rows, with_quiet_zone
from ..scanner.model.loss import ScanLoss
from ..symbol.code import Code
from ..symbol.frame import QUIET_ZONE
from .ground import Ground
from .mark_styles import JOINED, footprint, mark_shapes
from .outlines import Shape

# A mark's depth is the luma by which it moves its module. Its costs are weighed against the scanner loss.
_COST, _SQUARED_COST = 0.25, 0.7  # The first keeps marks few, and the second keeps them faint.
_PRIORITY_COST = 1.0  # A mark costs this much more where the priority is white.
_AGAINST_GROUND = 8.0  # A light mark on a light ground, or a dark one on a dark ground, costs this many times more.
_MIDDLE = 0.48  # A ground with more luma than this is light.
_FAINTEST = 0.06  # A mark with less depth than this is left out.
_FAINTEST_AGAINST = 0.1
_COMPANY_SIDE, _LEAST_COMPANY, _BARE = 7, 5, 0.07
_DEEPEST = 0.22
_WOVEN_COST = 3.0
_MOST_CHROMA = 0.3
_EVENNESS = 2.0  # Marks take the depth of their neighbours within about this many modules.

# A broad shift of tone, which nobody notices, does the work of many marks.
_TONE_SPACING = 4.0  # Modules between the points that set it.
_TONE_COST, _MOST_TONE = 3.0, 0.18
_TONE_FLOOR = 0.15  # The shift grows with the picture's luma plus this, so that black stays nearly black.

_STEPS = 10
_DEPTH_RATE, _TONE_RATE = 0.14, 0.04  # The luma by which Adam's first step may move each.
_DECAYS = 0.5, 0.9  # Of Adam's mean gradient and mean square.

_EXTREMES = 0.02, 0.98  # The luma of the darkest and the lightest tone-on-tone mark.
_OPAQUE_DEPTH = 0.4  # A mark of this depth is opaque. Fainter ones let the picture through.
_CHROMA = 2.0  # A mark's paint is this much more colourful than its ground, or it would look grey.
_OPACITY_STEP, _COLOUR_STEP = 0.2, 20  # Marks that are this alike share one shape, so that a vector file has few paths.
_SIZES = np.array([0.58, 0.72, 0.86, 1.0])  # In exact colours, a mark is the smallest of these that will do.
_LENS = 0.6  # The blur of a far shot, in a full mark's radii.

_SYMBOL = np.s_[QUIET_ZONE:-QUIET_ZONE, QUIET_ZONE:-QUIET_ZONE]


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
    sign, tones = loss.sign.cpu().numpy(), luma_of(ground.colours)
    exact = np.where(with_quiet_zone(code.symbol.modules, False)[..., None], code.palette.ink, code.palette.paper)
    paints = np.where(calm & code.palette.exact, luma_of(exact), np.where(sign < 0, *_EXTREMES))
    against = np.interp(sign * (cv2.GaussianBlur(tones, (0, 0), _EVENNESS) - _MIDDLE), (-0.03, 0.03), (0, 1))
    costs = (1 + _PRIORITY_COST * ground.priority) * np.where(calm, 1 + _AGAINST_GROUND * against, _WOVEN_COST)
    covers = np.where(calm[:, None, :, None], footprint(style)[:, None], area[:, None, :, None])
    depths, tone = _fit(grid, loss, covers, paints, np.abs(paints - tones).clip(0.05), costs, free)
    drawn = calm & (depths > np.maximum(_FAINTEST, hidden + _FAINTEST_AGAINST * against * (hidden > 0)))
    company = cv2.boxFilter(drawn.astype(np.float32), -1, (_COMPANY_SIDE,) * 2, normalize=False)
    drawn &= (company >= _LEAST_COMPANY) | (hidden < _BARE)
    shifted = tones + resize((tone[0] * grid + tone[1]).cpu().numpy(), tones.shape)
    shapes = []
    for side in (-1, 1):
        if not (chosen := drawn & (sign == side)).any():
            continue
        evened = _evened(depths, chosen, style in JOINED)
        if code.palette.exact:
            is_one_size = style in JOINED or (code.palette.flat and ground.is_bare(area))
            sizes = np.ones_like(depths) if is_one_size else _sizes(shifted, side * evened, paints)
            for size in np.unique(sizes[chosen]):
                shapes += mark_shapes(style, (chosen & (sizes == size))[_SYMBOL], as_colour(exact[chosen][0]), 1, size)
        else:
            shapes += _tone_on_tone(style, chosen, side * evened, shifted, ground.colours)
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


def _evened(depths: np.ndarray, chosen: np.ndarray, joined: bool) -> np.ndarray:
    """Neighbouring marks look meant when they are equally strong. Marks that run together get one depth."""
    weight = cv2.GaussianBlur(chosen.astype(np.float32), (0, 0), _EVENNESS) + 1e-6
    evened = np.maximum(cv2.GaussianBlur(chosen * depths, (0, 0), _EVENNESS) / weight, depths)
    return _mean_of_joined(evened**6, chosen) ** (1 / 6) if joined else evened


def _mean_of_joined(values: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """`values` [m, m], averaged over each group of `chosen` modules that touch."""
    labels = cv2.connectedComponents(chosen.astype(np.uint8), connectivity=4)[1].astype(int)
    return (np.bincount(labels.ravel(), values.ravel()) / np.bincount(labels.ravel()).clip(1))[labels]


def _sizes(tones: np.ndarray, moves: np.ndarray, paints: np.ndarray) -> np.ndarray:
    """The smallest opaque marks that move the luma `tones` by `moves`, as a lens sees them. A lens mixes light."""
    needed = np.abs((tones + moves) ** 2 - tones**2) / (np.abs(paints**2 - tones**2) + 1e-3)
    seen = 1 - np.exp(-0.5 * (_SIZES / _LENS) ** 2)
    return _SIZES[np.searchsorted(seen[:-1] / seen[-1], needed)]


def _tone_on_tone(
    style: str, chosen: np.ndarray, moves: np.ndarray, tones: np.ndarray, colours: np.ndarray
) -> list[Shape]:
    """Marks in shades of the `colours` under them, which move the luma `tones` by `moves`."""
    if style in JOINED:
        tones = _mean_of_joined(tones, chosen)
        colours = np.dstack([_mean_of_joined(channel, chosen) for channel in colours.transpose(2, 0, 1)])
    room = np.where(moves > 0, _EXTREMES[1] - tones, tones - _EXTREMES[0]).clip(0.05, _OPAQUE_DEPTH)
    opacities = (np.ceil(np.abs(moves) / room / _OPACITY_STEP) * _OPACITY_STEP).clip(_OPACITY_STEP, 1)
    paints = shade(
        colours,
        (tones + moves / opacities).clip(*_EXTREMES),
        np.ptp(colours, axis=2, keepdims=True).clip(255 * _MOST_CHROMA) / 255,
        _CHROMA,
    )
    groups = np.full(chosen.shape, -1)
    keys = np.dstack([opacities, np.rint(paints / _COLOUR_STEP)])[chosen]
    groups[chosen] = np.unique(keys, axis=0, return_inverse=True)[1].ravel()
    shapes = []
    for members in (groups == group for group in range(groups.max() + 1)):
        shapes += mark_shapes(style, members[_SYMBOL], as_colour(paints[members].mean(0)), float(opacities[members][0]))
    return shapes

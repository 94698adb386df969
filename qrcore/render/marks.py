"""Marks with clean outlines: which modules need one, and how strong it must be."""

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
from .fit import Parameter, fit
from .ground import Ground
from .mark_paint import PAINT_RANGE, exact, tone_on_tone
from .mark_styles import footprint
from .outlines import Shape

# A mark's depth is the luma by which it moves its module. The costs of depth are weighed against the scanner loss.
_COST, _SQUARED_COST = 0.25, 0.7  # The first keeps marks few, and the second keeps them faint.
_PRIORITY_COST = 1.0  # A mark costs this much more where the priority is white.
_WEAVER_COST = 3.0  # A change that is left to the Weaver is planned at this many times a mark's cost.
_DEEPEST = 0.22  # Texture that hides a change of this depth never needs a mark.
_FAINTEST = 0.06  # A mark with less depth than this is left out.

# A filler is a light mark on a light ground, or a dark one on a dark ground. Fillers close the gaps between the other
# marks and make a mesh, so they cost more and must be deeper to be drawn.
_FILLER_COST, _FILLER_DEPTH = 11.0, 0.1
_GROUND_REACH = 2.0  # A ground's luma is its mean over about this many modules.
_MIDDLE_GREYS = 0.45, 0.51  # A ground is dark below the first luma, and light above the second.

# A few stray marks look like flaws, so the Weaver makes those changes instead.
_LEAST_NEIGHBOURS, _NEIGHBOURHOOD = 5, 7  # A mark is stray unless a square of 7 modules around it has 5 marks.
_LEAST_SHARE = 0.045  # All marks are stray if they fill less than this share of the modules that may have one.
_LEAST_TEXTURE = 0.005  # In luma. On smoother ground the Weaver would leave a stain, so a stray mark stays.

# A broad shift of tone is hard to notice, and does the work of many marks.
_TONE_SPACING = 4.0  # The modules between its control points.
_TONE_BLUR = 0.6 * _TONE_SPACING  # The width of the Gaussian that interpolates between them.
_TONE_COST, _MOST_TONE = 3.0, 0.18
_TONE_FLOOR = 0.15  # The shift is proportional to the picture's luma plus this, so that black stays nearly black.

_STEPS = 10  # Of the fit, which moves the depths and the shift of tone together.
_DEPTH_RATE, _TONE_RATE = 0.14, 0.04  # The luma by which the first step may move each.


@dataclass(frozen=True, eq=False)
class Marks:
    shapes: tuple[Shape, ...]
    modules: np.ndarray  # [m, m] bool: the modules that have a mark
    tone: Tensor | None = None  # the broad shift of tone, as a gain and an offset on the working grid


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
    """The fewest and faintest marks that bring down the scanner loss of `grid`, the picture's working grid.

    `area` is [m, m] bool: the modules that may have a mark. `hidden` is [m, m]: the depth that the Weaver can hide in
    each, below which no mark is drawn. `free` is on the working grid, and is 1 where the tone may shift.
    """
    calm = area & (hidden < _DEEPEST)
    if not calm.any():
        return Marks((), calm)
    sign, tones, palette = loss.sign.cpu().numpy(), luma_of(ground.colours), code.palette
    dark, light = (palette.paper, palette.ink) if code.inverted else (palette.ink, palette.paper)
    paints = np.where(sign < 0, *PAINT_RANGE)
    if palette.exact:
        paints[calm] = np.where(sign < 0, luma_of(dark), luma_of(light))[calm]
    on_light = np.interp(cv2.GaussianBlur(tones, (0, 0), _GROUND_REACH), _MIDDLE_GREYS, (0, 1))
    filler = np.where(sign > 0, on_light, 1 - on_light)
    costs = (1 + _PRIORITY_COST * ground.priority) * np.where(calm, 1 + _FILLER_COST * filler, _WEAVER_COST)
    covers = np.where(calm[:, None, :, None], footprint(style)[:, None], area[:, None, :, None])
    depths, tone = _fit(grid, loss, covers, paints, np.abs(paints - tones).clip(_FAINTEST), costs, free)

    can_hide = hidden > 0
    drawn = calm & (depths > np.maximum(_FAINTEST, hidden + _FILLER_DEPTH * filler * can_hide))
    drawn &= ~(_stray(drawn, area) & can_hide & (ground.texture >= _LEAST_TEXTURE))
    tones += resize((tone[0] * grid + tone[1]).cpu().numpy(), tones.shape)
    shapes = []
    for side, colour in ((-1, dark), (1, light)):
        if not (chosen := drawn & (sign == side)).any():
            continue
        if palette.exact:
            shapes += exact(style, chosen, tones, side * depths, colour)
        else:
            shapes += tone_on_tone(style, chosen, tones, side * depths, ground.colours)
    return Marks(tuple(shapes), drawn, tone)


def _stray(marked: np.ndarray, area: np.ndarray) -> np.ndarray:
    """[m, m] bool: the modules where marks are too sparse to look like a pattern."""
    neighbours = cv2.boxFilter(marked.astype(np.float32), -1, (_NEIGHBOURHOOD,) * 2, normalize=False)
    return (neighbours < _LEAST_NEIGHBOURS) | (marked.sum() < _LEAST_SHARE * area.sum())


def _fit(
    grid: Tensor,
    loss: ScanLoss,
    covers: np.ndarray,
    paints: np.ndarray,
    spans: np.ndarray,
    costs: np.ndarray,
    free: Tensor,
) -> tuple[np.ndarray, Tensor]:
    """Each module's depth, and the shift of tone, that minimise the scanner loss plus their own costs.

    `covers` is [m, CELLS, m, CELLS]: the share of each cell that its module's mark covers. The other arrays are [m, m]:
    the luma of each module's paint, the luma between that paint and its ground, and the factor on its cost.
    """
    m = len(spans)
    cover, paint, span, cost = map(grid.new_tensor, (covers, paints, spans, costs))
    opacity_per_depth, paint = cover / span[:, None, :, None], paint[:, None, :, None]
    knots = grid.new_tensor(np.linspace(-QUIET_ZONE, m - QUIET_ZONE, round(m / _TONE_SPACING) + 1))
    smooth = gaussian_rows(centres(m - 2 * QUIET_ZONE, CELLS, grid.device), knots, _TONE_BLUR)
    gain_per_tone, lifted = free / (0.5 + _TONE_FLOOR), grid + _TONE_FLOOR

    def marked(depth: Tensor, tone: Tensor) -> Tensor:
        toned = torch.addcmul(grid, gain_per_tone * (smooth @ tone @ smooth.T), lifted).view(m, CELLS, m, CELLS)
        return torch.lerp(toned, paint, depth[:, None, :, None] * opacity_per_depth).view_as(grid)

    def total_cost(depth: Tensor, tone: Tensor) -> Tensor:
        cost_of_marks = (cost * depth * (_COST + _SQUARED_COST * depth)).sum()
        return cost_of_marks + _TONE_COST * _TONE_SPACING**2 * tone.square().sum()

    most = grid.new_full((len(knots),) * 2, _MOST_TONE)
    parameters = Parameter(torch.zeros_like(span), span, _DEPTH_RATE), Parameter(-most, most, _TONE_RATE)
    depth, tone = fit(loss, marked, total_cost, parameters, _STEPS)
    gain = gain_per_tone * (smooth @ tone @ smooth.T)
    return depth.cpu().numpy(), torch.stack([gain, _TONE_FLOOR * gain])

"""Marks with clean outlines: which modules need one, and how large it must be."""

from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np
import torch
from torch import Tensor

from ..picture.palette import luma_of
from ..scanner.model.grid import CELLS, centres, gaussian_rows
from ..scanner.model.loss import ScanLoss
from ..symbol.code import Code
from ..symbol.frame import QUIET_ZONE
from .fit import Parameter, fit
from .ground import Ground
from .mark_paint import painted_marks, paints_for
from .mark_styles import SCALES, footprints
from .outlines import Shape
from .weaver import with_fields

# A mark's size is the share that it has of a full mark's area, and its depth is the luma by which it moves its module.
_COST, _SQUARED_COST = 0.35, 1.2  # Of depth, against the scanner loss. One keeps marks few, and the other small.
_PRIORITY_COST = 4.0  # A mark costs this much more where the priority is white.
_FAINTEST = 0.05  # A mark with less depth than this is left out.
_PRIORITY_DEPTH = 0.03  # Where the priority is white, a mark needs this much more. Error correction covers the rest.
# OpenCV reads a module by the share of it that is light. So a mark has at least this size if its ground alone would
# read wrong. That limit fades as the ground's own margin rises through this range.
_LEAST_REVERSING, _REVERSING = 0.85, (-0.01, 0.06)

# A filler is a light mark on a light ground, or a dark one on a dark ground. Fillers close the gaps between the other
# marks and make a mesh, so they cost more and must be deeper to be drawn.
_FILLER_COST, _FILLER_DEPTH = 10.0, 0.05
_GROUND_REACH = 2.0  # A ground's luma is its mean over about this many modules.
_MIDDLE_GREYS = 0.45, 0.51  # A ground is dark below the first luma, and light above the second.

# A broad shift of tone is hard to notice, and does the work of many marks.
_TONE_SPACING = 4.0  # The modules between its control points.
_TONE_BLUR = 0.6 * _TONE_SPACING  # The width of the Gaussian that interpolates between them.
_TONE_COST, _MOST_TONE = 3.5, 0.18
_TONE_FLOOR = 0.15  # The shift is proportional to the picture's luma plus this, so that black stays nearly black.
# So does more local contrast, which takes the picture's own lights and darks past the threshold.
_CLARITY_REACH = 3.0  # Luma moves away from its mean over about this many modules.
_CLARITY_COST, _MOST_CLARITY = 0.05, 0.7

_STEPS = 14  # Of the fit, which moves the sizes and the shift of tone together.
_START = 0.7  # Marks start at this size, because a tiny one only adds noise, and so would never grow.
_SIZE_RATE, _TONE_RATE, _CLARITY_RATE = 0.3, 0.04, 0.2  # The first step may change each by this much.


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
    boldness: float,
) -> Marks:
    """The fewest and smallest marks that bring down the scanner loss of `grid`, the picture's working grid.

    `area` is [m, m] bool: the modules that may have a mark. `hidden` is [m, m]: the depth that the Weaver can hide in
    each, below which no mark is drawn. `free` is on the working grid, and is 1 where the tone may shift.
    `boldness` is the strength, which sets the contrast of the paint.
    """
    is_light, tones = loss.sign.cpu().numpy() > 0, luma_of(ground.colours)
    paints = paints_for(is_light, ground.colours, code, boldness)
    spans = np.where(is_light, 1, -1) * (luma_of(paints) - tones)  # the depth of a full mark
    on_light = np.interp(cv2.GaussianBlur(tones, (0, 0), _GROUND_REACH), _MIDDLE_GREYS, (0, 1))
    filler = np.where(is_light, on_light, 1 - on_light)
    costs = (1 + _PRIORITY_COST * ground.priority) * (1 + _FILLER_COST * filler)
    spans, fullest = spans.clip(_FAINTEST), 1.0 * (area & (spans > _FAINTEST))
    fitted = partial(_fit, style, grid, loss, free, luma_of(paints), spans, costs)
    sizes, _ = fitted(0 * fullest, fullest)
    least = _FAINTEST + _FILLER_DEPTH * filler + _PRIORITY_DEPTH * ground.priority**2
    drawn = sizes * spans > np.maximum(least, hidden)
    # The marks that stay, and the tone, make up for those that were left out. What is hidden stands for the Weaver.
    sign = np.where(is_light, 1, -1)
    threshold = cv2.GaussianBlur(tones + sign * sizes * spans, (0, 0), _GROUND_REACH)
    smallest = drawn * np.interp(sign * (tones - threshold), _REVERSING, (_LEAST_REVERSING, 0))
    sizes, tone = fitted(smallest, np.where(drawn, 1, np.minimum(hidden / spans, fullest)))
    drawn &= sizes * spans > _FAINTEST / 2
    return Marks(tuple(painted_marks(style, sizes * drawn, is_light, paints)), drawn, tone)


def _fit(
    style: str,
    grid: Tensor,
    loss: ScanLoss,
    free: Tensor,
    paints: np.ndarray,
    spans: np.ndarray,
    costs: np.ndarray,
    smallest: np.ndarray,
    fullest: np.ndarray,
) -> tuple[np.ndarray, Tensor]:
    """The size of each module's mark, and the shift of tone, that minimise the scanner loss plus their own costs.

    The arrays are [m, m]: the luma of each mark's paint, its depth at full size, the factor on its cost, and the limits
    of its size.
    """
    m, paint, span, cost, low, high = len(spans), *map(grid.new_tensor, (paints, spans, costs, smallest, fullest))
    start = torch.lerp(low, high, _START)
    steps = grid.new_tensor(np.r_[-1e-3, np.square(SCALES / SCALES[-1])])  # A size of 0 must have a gradient.
    rings = grid.new_tensor(np.diff(footprints(style), axis=0, prepend=0)).flatten(1)  # what each scale adds
    knots = grid.new_tensor(np.linspace(-QUIET_ZONE, m - QUIET_ZONE, round(m / _TONE_SPACING) + 1))
    smooth = gaussian_rows(centres(m - 2 * QUIET_ZONE, CELLS, grid.device), knots, _TONE_BLUR)
    cells = centres(m - 2 * QUIET_ZONE, CELLS, grid.device)
    inside = (cells > 0) & (cells < m - 2 * QUIET_ZONE)
    blur = gaussian_rows(cells, cells[inside], _CLARITY_REACH)
    around = blur @ grid[inside][:, inside] @ blur.T

    def fields(tone: Tensor, clarity: Tensor) -> Tensor:
        lift, stretch = free * (smooth @ torch.stack([tone / (0.5 + _TONE_FLOOR), clarity]) @ smooth.T)
        return torch.stack([lift + stretch, _TONE_FLOOR * lift - around * stretch])

    def marked(growth: Tensor, tone: Tensor, clarity: Tensor) -> Tensor:
        size = start + growth
        toned = with_fields(grid, fields(tone, clarity)).clamp(0, 1).view(m, CELLS, m, CELLS)
        cover = ((size[..., None] - steps[:-1]) / steps.diff()).clamp(0, 1) @ rings
        cover = cover.view(m, m, CELLS, CELLS).transpose(1, 2)
        light = torch.lerp(toned.square(), paint.square()[:, None, :, None], cover)  # A lens mixes light.
        return (light.reshape(grid.shape) + 1e-6).sqrt()

    def total_cost(growth: Tensor, tone: Tensor, clarity: Tensor) -> Tensor:
        size = start + growth
        cost_of_marks = (cost * size * span * (_COST + _SQUARED_COST * size * span)).sum()
        return cost_of_marks + _TONE_SPACING**2 * (_TONE_COST * tone.square() + _CLARITY_COST * clarity.square()).sum()

    ones = grid.new_ones(len(knots), len(knots))
    parameters = (
        Parameter(low - start, high - start, _SIZE_RATE),
        Parameter(-_MOST_TONE * ones, _MOST_TONE * ones, _TONE_RATE),
        Parameter(0 * ones, _MOST_CLARITY * ones, _CLARITY_RATE),
    )
    growth, tone, clarity = fit(loss, marked, total_cost, parameters, _STEPS)
    return (start + growth).cpu().numpy(), fields(tone, clarity)

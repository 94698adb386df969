"""Marks with clean outlines: which modules need one, and how large it must be."""

from dataclasses import dataclass

import cv2
import numpy as np
import torch
from torch import Tensor

from ..picture.palette import luma_of
from ..scanner.model.grid import CELLS, centres, gaussian_rows, per_cell, without_quiet_zone
from ..scanner.model.loss import ScanLoss
from ..symbol.code import Code
from ..symbol.frame import QUIET_ZONE
from .fit import Parameter, fit
from .ground import Ground
from .mark_paint import painted_marks, paints_for
from .mark_styles import footprint
from .outlines import Shape
from .weaver import with_fields

# A mark's size is the share that it has of a full mark's area, and its depth is the luma by which it moves its module.
_COST, _SQUARED_COST = 0.35, 1.2  # Of depth, against the scanner loss. One keeps marks few, and the other small.
_PRIORITY_COST = 4.0  # A mark costs this much more where the priority is white.
_FAINTEST = 0.07  # A mark with less depth than this is left out.
_PRIORITY_DEPTH = 0.06  # Where the priority is white, a mark needs this much more. Error correction covers the rest.
# OpenCV takes a module for light if more of it is light than of the whole symbol. So a mark whose ground alone would
# read wrong has a least size, which is given here for each share of the symbol that has the mark's colour.
_LEAST_REVERSING = (0.33, 0.47), (0.7, 1)
_REVERSING = -0.01, 0.06  # That limit fades as the ground's own margin rises through this range.

# A filler is a light mark on a light ground, or a dark one on a dark ground. Fillers close the gaps between the other
# marks and make a mesh, so they cost more and must be deeper to be drawn, as far as error correction is spare.
_FILLER_COST, _FILLER_DEPTH = 10.0, 0.03
_GROUND_REACH = 2.0  # A ground's luma is its mean over about this many modules.
_MIDDLE_GREYS = 0.45, 0.51  # A ground is dark below the first luma, and light above the second.
# A speck on a smooth ground, such as a dot of an old code, may misread. Its mark is whole, and is no filler.
_SPECK = 0.05, 0.15  # A module has a speck as the luma of its middle departs this far from the ground's.

# A broad shift of tone is hard to notice, and does the work of many marks.
_TONE_BLUR = 2.4  # It is blurred over this many modules.
_TONE_COST, _MOST_TONE = 3.5, 0.18
_TONE_FLOOR = 0.15  # The shift is proportional to the picture's luma plus this, so that black stays nearly black.

_STEPS = 7, 3  # Of the fit that chooses the marks, and of the one that sizes them.
_SIZE_POWER = 1.8  # A mark's size is this power of its share of a full mark's effect, since its middle counts most.
_START = 0.65  # The share of a full mark that the fit starts from.
_SIZE_RATE, _TONE_RATE = 0.3, 0.06  # The first step may change each by this much.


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
    sign, tones = loss.sign.cpu().numpy(), luma_of(ground.colours)
    paints = paints_for(sign > 0, ground.colours, code, boldness)
    around = cv2.GaussianBlur(tones, (0, 0), _GROUND_REACH)
    on_light = np.interp(around, _MIDDLE_GREYS, (0, 1))
    middles = grid[CELLS // 2 :: CELLS, CELLS // 2 :: CELLS].cpu().numpy()
    on_speck = np.interp(sign * (around - middles), _SPECK, (0, 1)) * (hidden == 0)
    filler = np.where(sign > 0, on_light, 1 - on_light) * (1 - on_speck) * code.spare_correction
    costs = (1 + _PRIORITY_COST * ground.priority) * (1 + _FILLER_COST * filler)
    spans = (sign * (luma_of(paints) - tones)).clip(_FAINTEST)  # the depth of a full mark
    model, none = _Model(style, grid, loss, free, luma_of(paints), spans, costs), np.zeros_like(tones)
    fullest = area * (spans > _FAINTEST)

    shares, tone = model.fitted(_START * (1 - filler), none, none, fullest, none > 0, _STEPS[0])
    depths = shares**_SIZE_POWER * spans
    least = _FAINTEST + _FILLER_DEPTH * filler + _PRIORITY_DEPTH * ground.priority**2
    drawn = (shares * spans > least) & (depths > hidden)

    # The marks that stay, and the tone, make up for those that were left out. What is hidden stands for the Weaver.
    threshold = cv2.GaussianBlur(tones + sign * depths, (0, 0), _GROUND_REACH)
    alike = (1 + sign * without_quiet_zone(sign).mean()) / 2
    reversing = np.interp(sign * (tones - threshold), _REVERSING, (1, 0)) * np.interp(alike, *_LEAST_REVERSING)
    smallest = drawn * np.maximum(reversing, on_speck)
    largest = np.where(drawn, 1, np.minimum(hidden / spans, fullest))
    shares, tone = model.fitted(shares, tone, smallest, largest, drawn, _STEPS[1])
    sizes = np.maximum(shares**_SIZE_POWER, smallest)
    drawn &= shares * spans > _FAINTEST / 2
    return Marks(tuple(painted_marks(style, drawn * sizes, sign > 0, paints)), drawn, model.fields(tone))


class _Model:
    """What marks and a shift of tone do to the scanner's readings, and what they cost.

    Each effect is measured once on the working grid, and is then taken to be proportional to its cause. So the fit
    has only one value for each module. All arrays are [m, m]: the luma of each mark's paint, its depth at full size,
    and the factor on its cost.
    """

    def __init__(
        self,
        style: str,
        grid: Tensor,
        loss: ScanLoss,
        free: Tensor,
        paints: np.ndarray,
        spans: np.ndarray,
        costs: np.ndarray,
    ) -> None:
        m, read = len(paints), loss.scanner.readings
        self._loss, self._plain = loss, read(grid)
        cover, paint = grid.new_tensor(footprint(style)).tile(m, m), grid.new_tensor(per_cell(paints**2))
        self._mark_effect = read(torch.lerp(grid.square(), paint, cover).sqrt()) - self._plain  # A lens mixes light.

        self._lift = free * grid.new_tensor([1, _TONE_FLOOR])[:, None, None] / (0.5 + _TONE_FLOOR)
        lifted = read(with_fields(grid, _MOST_TONE / 2 * self._lift).clamp(0, 1))
        self._tone_effect = (lifted - self._plain) / (_MOST_TONE / 2)
        cells, middles = (centres(m - 2 * QUIET_ZONE, count, grid.device) for count in (CELLS, 1))
        self._to_cells, self._to_modules = (gaussian_rows(at, middles, _TONE_BLUR) for at in (cells, middles))

        self._linear = grid.new_tensor(np.stack([_COST * costs * spans, 0 * spans]))
        self._squared = grid.new_tensor(np.stack([_SQUARED_COST * costs * spans**2, np.full_like(spans, _TONE_COST)]))

    def fitted(
        self, shares: np.ndarray, tone: np.ndarray, low: np.ndarray, high: np.ndarray, covered: np.ndarray, steps: int
    ) -> np.ndarray:
        """Better `shares` of a full mark's effect, from `low` to `high`, and a better `tone`.

        Marks hide the tone of the `covered` modules.
        """
        most, as_tensor = np.full_like(tone, _MOST_TONE), self._plain.new_tensor
        start, lowest, highest = map(as_tensor, np.array([[shares.clip(low, high), tone], [low, -most], [high, most]]))
        tone_effect, blur = self._tone_effect * as_tensor(~covered), self._to_modules

        def readings(change: Tensor) -> Tensor:
            share, shift = start + change
            return self._plain.addcmul(share, self._mark_effect).addcmul(blur @ shift @ blur.T, tone_effect)

        def cost(change: Tensor) -> Tensor:
            values = start + change
            return (values * self._linear.addcmul(self._squared, values)).sum()

        parameter = Parameter(lowest - start, highest - start, as_tensor([_SIZE_RATE, _TONE_RATE])[:, None, None])
        [change] = fit(self._loss.of_readings, readings, cost, [parameter], steps)
        return (start + change).clamp(lowest, highest).cpu().numpy()

    def fields(self, tone: np.ndarray) -> Tensor:
        """A fitted shift of tone, as a gain and an offset on the working grid."""
        return self._lift * (self._to_cells @ self._lift.new_tensor(tone) @ self._to_cells.T)

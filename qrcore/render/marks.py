"""Marks with clean outlines: which modules need one, and how strong it must be."""

from collections.abc import Callable

import cv2
import numpy as np
import torch
from torch import Tensor

from ..picture import Pixels
from ..picture.palette import as_colour, luma_of, shade
from ..picture.resize import resize
from ..scanner.model.grid import CELLS, with_quiet_zone
from ..scanner.model.loss import ScanLoss
from ..symbol.code import Code
from ..symbol.frame import QUIET_ZONE
from .mark_styles import JOINED, footprint, mark_shapes
from .outlines import Shape
from .weaver import PITCH

_STEPS, _RATE = 10, 0.09  # Adam's steps, and the luma that its first may move a module by.
_DECAYS = 0.5, 0.9  # Of Adam's mean gradient and mean square.
# The cost of a mark, against the scanner loss. The first term keeps marks few, and the second keeps them faint.
_COST, _SQUARED_COST = 0.5, 3.0
_PRIORITY_COST = 3.0  # A mark costs this much more where the priority is white.
_AGAINST_GROUND = 2.0  # A light mark on a light ground, or a dark one on a dark ground, costs this many times more.

_PAINT_DEPTH = 0.6  # A tone-on-tone mark's paint is this much luma darker or lighter than its ground.
_FAINTEST = 0.035  # A mark that would move its module by less luma than this is left out.
_EVENNESS = 2.0  # Marks take the strength of their neighbours within about this many modules.
_OPACITIES = np.array([0.14, 0.2, 0.28, 0.38, 0.5, 0.65, 0.82, 1.0])  # Few, so that a vector file has few paths.
_SIZES = (0.2, 0.45, 0.7), (0.62, 0.8, 1.0)  # An opaque mark is smaller where a translucent one would be fainter.
_COLOUR_STEP = 24  # Marks whose paints round to the same multiples of this share one colour.


def plan_marks(
    code: Code,
    style: str,
    working: Pixels,
    grid: Tensor,
    loss: ScanLoss,
    allowed: np.ndarray,
    woven: np.ndarray,
    priority: np.ndarray,
) -> list[Shape]:
    """The fewest and faintest marks that bring the scanner loss of `grid` down.

    The last three arguments are [m, m]. Marks go only in `allowed` modules, and the Weaver will see to `woven` ones.
    """
    m = len(allowed)
    ground = resize(working, (m, m))
    tones, sign = luma_of(ground), loss.sign.cpu().numpy()
    if code.palette.exact:
        paints = np.where(with_quiet_zone(code.symbol.modules, False)[..., None], code.palette.ink, code.palette.paper)
    else:
        paints = shade(ground, (tones + sign * _PAINT_DEPTH).clip(0.02, 0.98))
    paint_tones = luma_of(paints)
    covers = np.where(allowed[:, None, :, None], footprint(style)[:, None], 1) * (allowed | woven)[:, None, :, None]
    costs = (1 + _PRIORITY_COST * priority) * np.where(allowed & (sign * (tones - 0.5) > 0.1), _AGAINST_GROUND, 1)
    spans = np.abs(paint_tones - tones).clip(0.15)
    opacities = _fitted_opacities(grid, loss, covers, paint_tones, spans, costs)
    drawn = allowed & (opacities * spans > _FAINTEST)
    inside = np.s_[QUIET_ZONE:-QUIET_ZONE, QUIET_ZONE:-QUIET_ZONE]
    shapes = []
    for side in (-1, 1):
        if (chosen := drawn & (sign == side)).any():
            shapes += _shapes(code, style, chosen[inside], _evened(opacities, chosen)[inside], paints[inside])
    return shapes


def calmness(working: Pixels) -> np.ndarray:
    """[m, m]: the amplitude in luma of the texture around each module. A lone edge counts for little."""
    grey = cv2.cvtColor(working, cv2.COLOR_RGB2GRAY).astype(np.float32) / 255
    detail = np.sqrt(np.abs(grey - cv2.GaussianBlur(grey, (0, 0), 0.3 * PITCH)))
    return cv2.GaussianBlur(resize(detail, (len(grey) // PITCH,) * 2), (0, 0), 0.9) ** 2


def _fitted_opacities(
    grid: Tensor, loss: ScanLoss, covers: np.ndarray, paints: np.ndarray, spans: np.ndarray, costs: np.ndarray
) -> np.ndarray:
    """[m, m]: each module's opacity. `spans` is the luma between its ground and its paint."""
    m = len(spans)
    cover, paint, span, cost = (grid.new_tensor(field) for field in (covers, paints, spans, costs))
    reach = cover * (paint[:, None, :, None] - grid.view(m, CELLS, m, CELLS)) / span[:, None, :, None]

    def total(depth: Tensor) -> Tensor:
        marked = grid + (depth[:, None, :, None] * reach).view_as(grid)
        return loss(marked) + (cost * depth * (_COST + _SQUARED_COST * depth)).sum()

    return (_minimise(total, span) / span).cpu().numpy()


def _minimise(loss: Callable[[Tensor], Tensor], most: Tensor) -> Tensor:
    """Adam from zero, within 0..`most`, with a rate that falls to nothing. torch.optim takes seconds to import."""
    value, mean, squares = (torch.zeros_like(most) for _ in range(3))
    for step in range(1, _STEPS + 1):
        [gradient] = torch.autograd.grad(loss(value.requires_grad_()), value)
        mean.lerp_(gradient, 1 - _DECAYS[0])
        squares.lerp_(gradient.square(), 1 - _DECAYS[1])
        rate = _RATE * (1 - (step - 1) / _STEPS) / (1 - _DECAYS[0] ** step)
        spread = (squares / (1 - _DECAYS[1] ** step)).sqrt_().add_(1e-3)
        value = (value.detach() - rate * mean / spread).clamp_(min=0).minimum(most)
    return value


def _evened(opacities: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """Neighbouring marks look meant when they are equally strong. None becomes much fainter than it must be."""
    weight = cv2.GaussianBlur(chosen.astype(np.float32), (0, 0), _EVENNESS) + 1e-6
    usual = np.sqrt(cv2.GaussianBlur(chosen * opacities**2, (0, 0), _EVENNESS) / weight)
    return np.maximum(usual, 0.9 * opacities)


def _shapes(code: Code, style: str, chosen: np.ndarray, opacities: np.ndarray, paints: np.ndarray) -> list[Shape]:
    """The marks of one polarity, gathered into as few shapes as their colours and strengths allow."""
    if code.palette.exact:
        is_one_size = style in JOINED or (code.palette.flat and code.lock is not None)
        sizes = np.ones_like(opacities) if is_one_size else _nearest(opacities, *_SIZES)
        colour = as_colour(paints[chosen][0])
        return [
            shape
            for size in np.unique(sizes[chosen])
            for shape in mark_shapes(style, chosen & (sizes == size), colour, 1, float(size))
        ]
    if style in JOINED:  # Marks that run together share one colour and one opacity.
        _, labels = cv2.connectedComponents(chosen.astype(np.uint8), connectivity=4)
        counts = np.bincount(labels.ravel()).clip(1)
        opacities = (np.bincount(labels.ravel(), opacities.ravel() ** 4) / counts)[labels] ** 0.25
        paints = np.stack([np.bincount(labels.ravel(), paints[..., c].ravel()) / counts for c in range(3)], 1)[labels]
    opacities = _nearest(opacities, _OPACITIES, _OPACITIES)
    keys = np.dstack([opacities, np.rint(paints / _COLOUR_STEP)])
    groups = np.full(chosen.shape, -1)
    groups[chosen] = np.unique(keys[chosen], axis=0, return_inverse=True)[1].ravel()
    shapes = []
    for members in (groups == group for group in range(groups.max() + 1)):
        shapes += mark_shapes(style, members, as_colour(paints[members].mean(0)), float(opacities[members][0]))
    return shapes


def _nearest(
    values: np.ndarray, steps: np.ndarray | tuple[float, ...], results: np.ndarray | tuple[float, ...]
) -> np.ndarray:
    """For each value, the result that goes with the nearest step."""
    return np.asarray(results)[np.abs(values[..., None] - np.asarray(steps)).argmin(-1)]

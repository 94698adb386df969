"""Wu et al.'s renderer (III-C): black and white layers blended into lightness until each module's centre is clear.

The comments use the paper's names. Every layer runs from 0 for black to 1 for white.

    I^i    the picture's lightness      Q^Art  the symbol                  I^s  the blend of I^p and Q^r
    I^p    I^i in black and white       Q^t    the stylised symbol         I^r  the result
                                        Q^r    Q^t in black and white
"""

from dataclasses import replace

import numpy as np
import torch
import torch.nn.functional as F
from kornia.color import rgb_to_lab
from torch import Tensor

from ...options.making import Blend
from ...picture import Pixels
from ...picture.colour import to_tensor
from ...picture.lab import from_lab
from ...picture.resize import resize
from ...scanner.model.grid import gaussian_rows, per_cell
from ...symbol.frame import QUIET_ZONE, region
from ..drawing import Task
from ..repaint import Painter
from ..scene import Protection
from ..weaver import enlarging
from .dots import dot, spread
from .style_loss import PAPER_PITCH, PAPER_SIDE

_RAISE, _LOWER, _TOLERANCE = 0.015, 3e-7, 5.0  # The step sizes of Eq. 11 and the tolerance of Algorithm 1.
_MOST_ROUNDS = 200  # Algorithm 1 would never end if some module could not be corrected.
_LEAST_MASK = 0.05  # Eq. 7 could not change a module at all if its mask were 0.
_READ_WIDTH = 1 / 3  # Eq. 8 reads a square of this many modules at each module's centre.
_SPECKLE = 0.1  # Q^t is blurred by this many modules before it is thresholded, to remove single-pixel speckle.
_RAMP = 0.03  # Black turns to white over this range of lightness, so that outlines are smooth at any size.

_PAPER_ROBUSTNESS = 0.5  # At this robustness, the paper's settings are used unchanged.
# Each unit of robustness above that moves the thresholds this share of the way to black and white, up to a limit.
_THRESHOLD_SHIFT, _MOST_THRESHOLD_SHIFT = 0.5, 0.9
_DOT_GROWTH, _WIDEST_DOT = 0.7, 2  # It also widens the dots by this many modules, up to a limit.


def blend_weights(mask: Tensor, disagreement: Tensor, gamma: float) -> Tensor:
    """W^s (Eq. 6): how much each module takes from Q^r rather than from I^p."""
    return gamma * mask + (1 - gamma) * disagreement


def basic_blend(binary: Tensor, stylized: Tensor, weights: Tensor, beta: float) -> Tensor:
    """I^s before its centres are set (Eq. 5). A share over 1 would overshoot black and white, so it is clipped."""
    return torch.lerp(binary, stylized, (beta * weights).clamp(max=1))


def share_of_blend(mask: Tensor, weights: Tensor) -> Tensor:
    """The share of I^s in the result (Eq. 7). The rest is I^i."""
    return (mask * weights).clamp(0, 1)


def read(centres: Tensor, blend: Blend) -> Tensor:
    """Q^read (Eq. 8): 1 or 0 for a module whose centre is clearly light or dark, and 0.5 for any other."""
    is_light, is_dark = centres > blend.light_threshold / 255, centres < blend.dark_threshold / 255
    return (1 + is_light.float() - is_dark.float()) / 2


def updated(weights: Tensor, errors: Tensor, error_score: float, visual_score: float) -> Tensor:
    """W^r after one step (Eq. 11). It rises for a module that misreads, and falls for one that reads."""
    return (weights + _RAISE * error_score * errors - _LOWER * visual_score * (1 - errors)).clamp(min=0)


def tune(grey: Tensor, blended: Tensor, mask: Tensor, light: Tensor, blend: Blend) -> Tensor:
    """W^r for each module (Algorithm 1).

    `grey` is I^i and `blended` is I^s, at 9 pixels per module. `mask` and `light`, which is Q^Art, have one value for
    each module. Eq. 7 is linear within a module, so the loop runs on module means. Both scores are scaled to version 6,
    for which the paper chose its step sizes.
    """
    n = len(light)
    at = _positions(n, grey.device)
    centre = dot("square", at, at, min(blend.centre, _READ_WIDTH))
    before, after = (_module_means(layer * centre) / centre.mean() for layer in (grey, blended))
    change = _module_means((blended - grey).abs()) * (1 - mask)
    before, after, change, mask, light = (field.cpu() for field in (before, after, change, mask, light))
    weights = torch.ones_like(light)
    for _ in range(_MOST_ROUNDS):
        share = share_of_blend(mask, weights)
        errors = (read(torch.lerp(before, after, share), blend) - light).abs()
        error_score = float(errors.mean()) * (PAPER_SIDE / PAPER_PITCH) ** 2  # Eq. 9
        if error_score <= _TOLERANCE:
            break
        visual_score = float((share * change).mean()) * PAPER_SIDE**2  # Eq. 10
        weights = updated(weights, errors, error_score, visual_score)
    return weights.to(grey.device)


def strengthened(blend: Blend, strength: float) -> Blend:
    """The settings for a strength. A higher one widens the dots and moves the thresholds apart."""
    extra, light, dark = strength - _PAPER_ROBUSTNESS, blend.light_threshold, blend.dark_threshold
    shift = min(_THRESHOLD_SHIFT * extra, _MOST_THRESHOLD_SHIFT)
    light = max(light + shift * (255 - light), (light + dark) / 2)
    width = min(blend.centre + _DOT_GROWTH * max(extra, 0), _WIDEST_DOT)
    return replace(blend, light_threshold=light, dark_threshold=min(dark * (1 - shift), light), centre=width)


def blending(task: Task, strength: float, protection: Protection, covered: np.ndarray) -> Painter:
    """The paper's renderer, for every module that is neither locked nor `covered` ([m, m]) by a pattern.

    Q^t is the task's strokes. If it has none, Q^r is the plain symbol.
    """
    code, device, n = task.code, task.device, task.code.symbol.size
    blend, shape = strengthened(task.blend, strength), "square" if task.look.dots == "auto" else task.look.dots
    light = torch.tensor(~code.shown_dark, device=device).float()
    free = light.new_tensor(protection.free * per_cell(~covered))
    # The paper's mask is the inverse of our priority: it is 0 where the picture should be protected.
    mask = (1 - torch.tensor(resize(code.priority, (n, n)), device=device)).clamp(_LEAST_MASK, 1)
    grey = _square_lightness(task.pixels[region(code.frame.box)], n, device)
    threshold = grey.mean()
    weights = blend_weights(mask, (_module_means(_binary(grey - threshold)) - light).abs(), blend.gamma)
    stylized = None if task.strokes is None else _centred_lightness(task.strokes, light)

    def blended(grey: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
        squares = spread(F.pad(light, (QUIET_ZONE,) * 4, value=float(not code.inverted)), rows, columns)
        strokes = squares if stylized is None else _binary(_sample(stylized, n, rows, columns))
        mixed = basic_blend(_binary(grey - threshold), strokes, _by_module(weights, rows, columns), blend.beta)
        return torch.lerp(mixed, squares, dot(shape, rows, columns, blend.centre))

    at = _positions(n, device)
    share = share_of_blend(mask, tune(grey, blended(grey, at, at), mask, light, blend))

    def paint(rgb: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
        lab = rgb_to_lab(rgb)
        grey = lab[0] / 100
        result = torch.lerp(grey, blended(grey, rows, columns), _by_module(share, rows, columns))
        allowed = enlarging(rows, len(free)) @ free @ enlarging(columns, len(free)).T
        return torch.lerp(rgb, from_lab(100 * result, lab[1:]), allowed)

    return paint


def _centred_lightness(stylized: Pixels, light: Tensor) -> Tensor:
    """Q^t's lightness, shifted so that 0 lies midway between its dark modules and its light ones."""
    at = _positions(len(light), light.device)
    blur = gaussian_rows(at, at, _SPECKLE)
    grey = blur @ _square_lightness(stylized, len(light), light.device) @ blur.T
    means = _module_means(grey)
    return grey - (means[light > 0].mean() + means[light == 0].mean()) / 2


def _square_lightness(square: Pixels, modules: int, device: torch.device) -> Tensor:
    return rgb_to_lab(to_tensor(resize(square, (PAPER_PITCH * modules,) * 2), device))[0] / 100


def _positions(modules: int, device: torch.device) -> Tensor:
    """The centres of the symbol's pixels at the paper's pitch, in modules."""
    return (torch.arange(PAPER_PITCH * modules, device=device).float() + 0.5) / PAPER_PITCH


def _binary(centred: Tensor) -> Tensor:
    """White where `centred` is positive and black where it is negative, with a narrow ramp between them."""
    return (0.5 + centred / _RAMP).clamp_(0, 1)


def _module_means(layer: Tensor) -> Tensor:
    return F.avg_pool2d(layer[None], PAPER_PITCH)[0]


def _by_module(values: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
    """Enlarge one value for each module. It is constant over the module's middle half, and blends at its edges."""
    return _sample(values.repeat_interleave(2, 0).repeat_interleave(2, 1), len(values), rows, columns)


def _sample(field: Tensor, modules: int, rows: Tensor, columns: Tensor) -> Tensor:
    """Interpolate a field that covers the symbol's square at `rows` and `columns`, which are in modules."""
    for axis, at in enumerate((rows, columns)):
        last = field.shape[axis] - 1
        place = (at * (last + 1) / modules - 0.5).clamp(0, last)
        below = place.long()
        lower, upper = (field.index_select(axis, index) for index in (below, (below + 1).clamp(max=last)))
        field = torch.lerp(lower, upper, (place - below).unsqueeze(1 - axis))
    return field

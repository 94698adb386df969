"""Wu et al.'s renderer (III-C): black and white layers blended into lightness until each module's centre is clear.

The paper's names: I^i is the picture's lightness, I^p that in black and white, Q^Art the symbol, Q^r the stylised
symbol in black and white, I^s their blend, I^r the result. All run from 0, black, to 1.
"""

from dataclasses import replace

import torch
import torch.nn.functional as F
from kornia.color import rgb_to_lab
from torch import Tensor

from ...options.making import Blend
from ...picture import Pixels
from ...picture.colour import to_tensor
from ...picture.lab import from_lab
from ...picture.resize import resize
from ...scanner.model.grid import gaussian_rows, per_cell, with_quiet_zone
from ...symbol.frame import QUIET_ZONE, region
from ..drawing import Job
from ..repaint import Painter
from ..scene import Protection
from ..weaver import enlarging
from .dots import dot, spread
from .style_loss import PAPER_PITCH, PAPER_SIDE

_RAISE, _LOWER, _TOLERANCE = 0.015, 3e-7, 5.0  # Eq. 11's steps and Algorithm 1's tolerance, at version 6
_MOST_ROUNDS = 200  # Algorithm 1 has no bound, and cannot end if a module is beyond its reach
_LEAST_MASK = 0.05  # Eq. 7 cannot mend a module where the mask is 0
_PAPER_ROBUSTNESS = 0.5  # what the paper's settings are taken to stand for
_GRAIN = 0.1  # modules: the blur before Q^t is made black and white, which takes out single-pixel speckle
_RAMP = 0.03  # lightness over which black turns to white, so that outlines are smooth at any size


def blend_weights(mask: Tensor, disagreement: Tensor, gamma: float) -> Tensor:
    """W^s (Eq. 6)."""
    return gamma * mask + (1 - gamma) * disagreement


def basic_blend(binary: Tensor, stylized: Tensor, weights: Tensor, beta: float) -> Tensor:
    """I^s before its centres are set (Eq. 5). A share over 1 would overshoot black and white, so it is clipped."""
    return torch.lerp(binary, stylized, (beta * weights).clamp(max=1))


def share_of_blend(mask: Tensor, weights: Tensor) -> Tensor:
    """How much of I^s there is in I^r, the rest being I^i (Eq. 7)."""
    return (mask * weights).clamp(0, 1)


def read(centres: Tensor, blend: Blend) -> Tensor:
    """Q^read (Eq. 8): 1 or 0 for a module whose centre is clearly light or dark, and 0.5 for any other."""
    return 0.5 + 0.5 * (centres > blend.light_threshold / 255) - 0.5 * (centres < blend.dark_threshold / 255)


def updated(weights: Tensor, errors: Tensor, error_score: float, visual_score: float) -> Tensor:
    """W^r after one step (Eq. 11)."""
    return (weights + _RAISE * error_score * errors - _LOWER * visual_score * (1 - errors)).clamp(min=0)


def tune(grey: Tensor, blended: Tensor, mask: Tensor, light: Tensor, blend: Blend) -> Tensor:
    """W^r for each module (Algorithm 1), from I^i and I^s at 9 pixels a module, and the mask and Q^Art by module.

    Eq. 7 is linear within a module, so the loop runs on module means. Both scores are scaled to version 6.
    """
    n = len(light)
    at = _positions(n, grey.device)
    centre = dot("square", at, at, min(blend.centre, 1 / 3))
    before, after = (_module_means(layer * centre) / centre.mean() for layer in (grey, blended))
    harm = _module_means((blended - grey).abs()) * (1 - mask)
    before, after, harm, mask, light = (field.cpu() for field in (before, after, harm, mask, light))
    weights = torch.ones_like(light)
    for _ in range(_MOST_ROUNDS):
        share = share_of_blend(mask, weights)
        errors = (read(torch.lerp(before, after, share), blend) - light).abs()
        error_score = float(errors.mean()) * (PAPER_SIDE / PAPER_PITCH) ** 2  # Eq. 9
        if error_score <= _TOLERANCE:
            break
        visual_score = float((share * harm).mean()) * PAPER_SIDE**2  # Eq. 10
        weights = updated(weights, errors, error_score, visual_score)
    return weights.to(grey.device)


def strengthened(blend: Blend, strength: float) -> Blend:
    """`blend` itself at the default robustness. More widens the dots and the thresholds, as far as a plain code."""
    more = strength - _PAPER_ROBUSTNESS
    apart = min(0.5 * more, 0.9)
    high = min(
        max(
            blend.light_threshold + apart * (255 - blend.light_threshold),
            (blend.light_threshold + blend.dark_threshold) / 2,
        ),
        255,
    )
    low = min(blend.dark_threshold * (1 - apart), high)
    return replace(blend, light_threshold=high, dark_threshold=low, centre=min(blend.centre + 0.7 * max(more, 0), 2))


def blending(job: Job, strength: float) -> Painter:
    """The paper's rendering of the data modules. Without the job's strokes, Q^t, Q^r is the symbol itself."""
    pixels, code, device, stylized, n = job.pixels, job.code, job.device, job.strokes, job.code.symbol.size
    blend, shape = strengthened(job.blend, strength), "square" if job.look.dots == "auto" else job.look.dots
    light = torch.tensor(code.symbol.modules == code.inverted, device=device).float()
    free = torch.tensor(
        Protection.of(code).free * per_cell(with_quiet_zone(~code.symbol.finders, False)), device=device
    )
    # The paper's mask is 0 where ours is white: protect.
    mask = (1 - torch.tensor(resize(code.priority, (n, n)), device=device)).clamp(_LEAST_MASK, 1)
    grey = _square_lightness(pixels[region(code.frame.box)], n, device)
    threshold = grey.mean()
    weights = blend_weights(mask, (_module_means(_binary(grey - threshold)) - light).abs(), blend.gamma)
    lead = None if stylized is None else _stylized_lead(stylized, light)

    def blended(grey: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
        squares = spread(F.pad(light, (QUIET_ZONE,) * 4, value=float(not code.inverted)), rows, columns)
        strokes = squares if lead is None else _binary(_sample(lead, n, rows, columns))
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


def _stylized_lead(stylized: Pixels, light: Tensor) -> Tensor:
    """Q^t's lightness, less the level midway between its dark modules and its light ones."""
    at = _positions(len(light), light.device)
    blur = gaussian_rows(at, at, _GRAIN)
    grey = blur @ _square_lightness(stylized, len(light), light.device) @ blur.T
    means = _module_means(grey)
    return grey - (means[light > 0].mean() + means[light == 0].mean()) / 2


def _square_lightness(square: Pixels, modules: int, device: torch.device) -> Tensor:
    return rgb_to_lab(to_tensor(resize(square, (PAPER_PITCH * modules,) * 2), device))[0] / 100


def _positions(modules: int, device: torch.device) -> Tensor:
    return (torch.arange(PAPER_PITCH * modules, device=device).float() + 0.5) / PAPER_PITCH


def _binary(lead: Tensor) -> Tensor:
    return (0.5 + lead / _RAMP).clamp_(0, 1)


def _module_means(layer: Tensor) -> Tensor:
    return F.avg_pool2d(layer[None], PAPER_PITCH)[0]


def _by_module(values: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
    """A value for each module, level over the module's middle half and sloping to its neighbours'."""
    return _sample(values.repeat_interleave(2, 0).repeat_interleave(2, 1), len(values), rows, columns)


def _sample(field: Tensor, modules: int, rows: Tensor, columns: Tensor) -> Tensor:
    """A field over the symbol's square, interpolated at `rows` and `columns`."""
    for axis, at in enumerate((rows, columns)):
        last = field.shape[axis] - 1
        place = (at * (last + 1) / modules - 0.5).clamp(0, last)
        below = place.long()
        lower, upper = (field.index_select(axis, index) for index in (below, (below + 1).clamp(max=last)))
        field = torch.lerp(lower, upper, (place - below).unsqueeze(1 - axis))
    return field

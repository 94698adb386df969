"""The default renderer: the least visible change of lightness that the scanner model reads with a margin.

The search runs on the working grid, for a few numbers a module. Full resolution is touched once, at the end.
"""

from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor

from ..picture import Pixels
from ..picture.canvas import align
from ..picture.colour import default_device, luma, with_luma
from ..progress import Progress, part, silent
from ..scanner.decode.camera import to_grey
from ..scanner.decode.reading import without_other_codes
from ..scanner.model.grid import CELLS, canvas_grid, centres, with_quiet_zone
from ..scanner.model.loss import Demand, Risk
from ..symbol.code import Code
from .brush import Brush, Drawing, Strokes
from .repaint import fade, repaint
from .shapes import USUAL_SHAPES, Shapes, spread
from .verify import until_it_scans
from .visibility import Harm
from .wu.descent import adam

_STEPS = 13  # more gain next to nothing
_RATE = 0.11  # luma a step, at first, and at robustness 0.5
_RISK = 0.22  # against harm
_RISK_OF_DOTS = 0.6  # they are hard-edged by choice, so they must not be weakened for it
_MIDDLE = 0.07, 0.23  # modules from the centre, within which fine texture is bounded, and beyond which it is free
_OVERSHOOT = 16.0  # the push back on each unit of luma past black or white


def render(
    pixels: Pixels,
    code: Code,
    shapes: Shapes = USUAL_SHAPES,
    device: torch.device | None = None,
    progress: Progress = silent,
) -> Pixels:
    """The picture as a code that real decoders have read."""
    pixels, code = align(pixels, code)
    pixels, _ = without_other_codes(pixels, code.text)
    return until_it_scans(code, lambda demand, step: correct(pixels, code, demand, shapes, device, step), progress)


def correct(
    pixels: Pixels,
    code: Code,
    demand: Demand,
    shapes: Shapes = USUAL_SHAPES,
    device: torch.device | None = None,
    progress: Progress = silent,
) -> Pixels:
    """The canvas changed to meet `demand` in the scanner model. No decoder has read it."""
    device = device or default_device()
    with torch.inference_mode(False), torch.enable_grad():
        grid = canvas_grid(torch.tensor(to_grey(pixels), device=device) / 255, code)
        brush, cells = Brush(grid, code.symbol, shapes, demand.data), centres(code.symbol.size, CELLS, device)
        drawing = brush.on(grid, cells, cells)
        risk = Risk(code.symbol, demand, device, _as_drawn(code, drawing))
        rate = _RATE * (0.5 + max(demand.data, demand.patterns, 0.5))
        strokes = Strokes(
            *adam(_loss(grid, code, shapes, drawing, risk), brush.start, _STEPS, rate, part(progress, 0, 0.6))
        )
        bounds = risk.bounds(drawing.draw(strokes)[0].clamp(0, 1))

    def paint(rgb: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
        drawn = brush.on(luma(rgb), rows, columns).draw(strokes)[0].clamp_(0, 1)
        bounded = drawn.clamp(*spread(bounds, rows, columns))
        return with_luma(rgb, drawn.lerp_(bounded, torch.outer(_middle(rows), _middle(columns))))

    return repaint(pixels, code, paint, device, part(progress, 0.6, 1))


def _loss(grid: Tensor, code: Code, shapes: Shapes, drawing: Drawing, risk: Risk) -> Callable[..., Tensor]:
    cells, is_free = centres(code.symbol.size, CELLS, grid.device), shapes.dots == "auto"
    harm = Harm(grid, code, drawing.dark + drawing.light, mesh_shows=is_free)
    kept, weight = fade(code, cells, cells), _RISK if is_free else _RISK_OF_DOTS

    def loss(marks: Tensor, washes: Tensor) -> Tensor:
        drawn, shift = drawing.draw(Strokes(marks, washes))
        past = (drawn - drawn.clamp(0, 1)).detach()  # not clamped outright, which would leave no gradient to return by
        overshoot = _OVERSHOOT / CELLS**2 * (past * drawn).sum()
        return harm(drawn - grid - shift, shift) + overshoot + weight * risk(torch.lerp(grid, drawn - past, kept))

    return loss


def _as_drawn(code: Code, drawing: Drawing) -> Tensor:
    """[m, m]: False at the corners that a rounded finder cuts, which no tone could make read right."""
    symbol, dark = code.symbol, F.avg_pool2d(drawing.dark[None], CELLS)[0]
    solid, is_dark = (
        torch.tensor(with_quiet_zone(a, False), device=dark.device) for a in (symbol.solid, symbol.modules)
    )
    return ~solid | torch.where(is_dark, dark > 0.8, dark < 0.6)


def _middle(at: Tensor) -> Tensor:
    """1 where a decoder's grid may land in a module, falling smoothly to 0."""
    return ((_MIDDLE[1] - (at % 1 - 0.5).abs()) / (_MIDDLE[1] - _MIDDLE[0])).clamp(0, 1)

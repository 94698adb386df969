"""The default renderer: the least visible change of lightness that the scanner model reads with a margin."""

import torch
import torch.nn.functional as F

from ..picture import Pixels
from ..picture.canvas import align
from ..picture.colour import default_device, luma, with_luma
from ..progress import Progress, silent
from ..scanner.camera import to_grey
from ..scanner.grid import CELLS, canvas_grid, centres, gaussian_rows
from ..scanner.risk import Demand, Risk
from ..scanner.search import without_other_codes
from ..symbol.code import Code
from .repaint import fade, repaint
from .shapes import Shapes, dot, patterns, spread
from .verify import until_it_scans


def render(
    pixels: Pixels,
    code: Code,
    shapes: Shapes = Shapes(),
    device: torch.device | None = None,
    progress: Progress = silent,
) -> Pixels:
    """The picture as a code that real decoders have read."""
    pixels, code = align(pixels, code)
    pixels = without_other_codes(pixels, code.text)
    return until_it_scans(code, lambda demand, step: correct(pixels, code, demand, shapes, device, step), progress)


def correct(
    pixels: Pixels,
    code: Code,
    demand: Demand,
    shapes: Shapes = Shapes(),
    device: torch.device | None = None,
    progress: Progress = silent,
) -> Pixels:
    """The canvas changed to meet `demand` in the scanner model. No decoder has read it."""
    device, n = device or default_device(), code.symbol.size
    with torch.inference_mode(False), torch.enable_grad():
        base = canvas_grid(torch.tensor(to_grey(pixels), device=device) / 255, code)
        cells, knots, coarse = (
            centres(n, CELLS, device),
            centres(n, 3 if shapes.dots == "auto" else 1, device),
            torch.linspace(-2, n + 2, n // 4 + 3, device=device),
        )

        def brush(y0, rows, columns):
            U, V = (gaussian_rows(at, knots, 0.17) for at in (rows, columns))
            A, B = (gaussian_rows(at, coarse, 2.4) for at in (rows, columns))
            dark, light = patterns(code.symbol, shapes.finders, rows, columns)

            def paint(d, t):
                f = A @ t @ B.T
                if shapes.dots == "auto":
                    y = y0 + f[0] + U @ d @ V.T * (1 - 0.5 * (dark + light))
                else:
                    y = y0 + f[0] + spread(d, rows, columns) * dot(shapes.dots, rows, columns, 0.6) * (1 - dark - light)
                y = y + 0.9 * (light * F.relu(f[1] - y) - dark * F.relu(y - f[2]))
                return y, f[0]

            return paint

        paint, risk, kept = brush(base, cells, cells), Risk(code.symbol, demand, device), fade(code, cells, cells)
        d = torch.zeros(len(knots), len(knots), device=device, requires_grad=True)
        t = (
            torch.tensor([0, 0.7, 0.25], device=device)[:, None, None]
            * torch.ones(len(coarse), len(coarse), device=device)
        ).requires_grad_()
        optimiser = torch.optim.Adam([d, t], betas=(0.7, 0.9), eps=1e-3)
        for step in range(40):
            optimiser.param_groups[0]["lr"] = 0.05 * (1 - step / 40) + 0.002
            y, tone = paint(d, t)
            x = torch.lerp(base, y + (y.clamp(0, 1) - y).detach(), kept)
            c = x - base - tone
            loss = (
                c.square().sum()
                + 4 * (c.diff(dim=0).square().sum() + c.diff(dim=1).square().sum())
                + 0.3 * tone.square().sum()
                + (y - y.detach().clamp(0, 1)).square().sum()
            ) / 36
            optimiser.zero_grad()
            (loss + risk(x)).backward()
            optimiser.step()
            progress(step / 40)
    return repaint(
        pixels,
        code,
        lambda rgb, rows, columns: with_luma(rgb, brush(luma(rgb), rows, columns)(d, t)[0].clamp(0, 1)),
        device,
    )

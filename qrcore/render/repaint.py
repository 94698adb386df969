"""Applying a change at full resolution, once, and only within the symbol and its quiet zone."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from ..picture import Pixels
from ..picture.colour import to_pixels, to_tensor
from ..progress import Progress, silent
from ..scanner.model.grid import pixel_centres
from ..symbol.code import Code
from ..symbol.frame import region
from .shapes import quiet_zone_fade

_STRIP = 1 << 17  # pixels at a time: memory stays flat, and the work stays in cache
_HEAP = 30 << 20  # bytes

Painter = Callable[[Tensor, Tensor, Tensor], Tensor]
"""Takes a strip [3, H, W] and where its rows and columns lie in modules, and gives the strip repainted."""


def fade(code: Code, rows: Tensor, columns: Tensor) -> Tensor:
    """[H, W]: how much of a change is kept, so that the quiet zone melts into a scene that goes on past it."""
    n, (width, height) = code.symbol.size, code.frame.size
    left, top, right, bottom = code.frame.reach(n)
    return torch.outer(
        quiet_zone_fade(n, rows, top > 0, bottom < height), quiet_zone_fade(n, columns, left > 0, right < width)
    )


@torch.no_grad()
def repaint(pixels: Pixels, code: Code, painter: Painter, device: torch.device, progress: Progress = silent) -> Pixels:
    # Until glibc has seen so large a block freed, it returns each strip's memory and faults it in again.
    np.empty(_HEAP, np.uint8)
    area = code.frame.reach(code.symbol.size)
    rows, columns = pixel_centres(code, area, device)
    result = pixels.copy()
    inside, step = result[region(area)], max(_STRIP // len(columns), 1)
    for top in range(0, len(rows), step):
        progress(top / len(rows))
        strip = slice(top, top + step)
        before = to_tensor(inside[strip], device)
        after = painter(before, rows[strip], columns)
        inside[strip] = to_pixels(torch.lerp(before, after, fade(code, rows[strip], columns)))
    return result

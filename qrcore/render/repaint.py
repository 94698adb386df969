"""Applying a drawing's changes to the picture at full resolution, only within the symbol and its quiet zone."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor

from ..picture import Pixels
from ..picture.colour import own_torch_modes, to_pixels, to_tensor
from ..scanner.model.grid import pixel_centres
from ..symbol.code import Code
from ..symbol.frame import QUIET_ZONE, region

_STRIP = 1 << 18  # Pixels painted at a time, so that memory stays flat and the work stays in cache.
_LARGE_BLOCK = 30 << 20  # In bytes. It is just under the most that glibc raises its mmap threshold to.
_FADE = 0.8  # The width in modules over which a change fades out.

Painter = Callable[[Tensor, Tensor, Tensor], Tensor]
"""Takes a strip [3, H, W] and the positions of its rows and columns in modules, and gives the strip repainted."""


def repaint(pixels: Pixels, code: Code, painters: Sequence[Painter], device: torch.device) -> Pixels:
    """A copy of the code's canvas with each painter applied in turn."""
    # Once a large block has been freed, glibc reuses each strip's memory, which is faster than mapping it again.
    np.empty(_LARGE_BLOCK, np.uint8)
    result = pixels.copy()
    with own_torch_modes(device), torch.no_grad():
        rows, columns = pixel_centres(code, code.reach, device)
        inside, step = result[region(code.reach)], max(_STRIP // len(columns), 1)
        for top in range(0, len(rows) if painters else 0, step):
            strip = slice(top, top + step)
            rgb = to_tensor(inside[strip], device)
            for painter in painters:
                rgb = painter(rgb, rows[strip], columns)
            inside[strip] = to_pixels(rgb)
    return result


def fade(code: Code, rows: Tensor, columns: Tensor) -> Tensor:
    """[H, W]: 1 over the symbol, falling to 0 at the quiet zone's outer edge on each side where the picture goes on."""
    n, (width, height) = code.symbol.size, code.frame.size
    left, top, right, bottom = code.reach
    zone = min(code.frame.quiet_zone, QUIET_ZONE)
    return torch.outer(_ramp(n, zone, rows, top > 0, bottom < height), _ramp(n, zone, columns, left > 0, right < width))


def _ramp(modules: int, zone: int, at: Tensor, fades_before: bool, fades_after: bool) -> Tensor:
    room = torch.full_like(at, _FADE)
    if fades_before:
        room = torch.minimum(room, at + zone)
    if fades_after:
        room = torch.minimum(room, modules + zone - at)
    share = (room / _FADE).clamp(0, 1)
    return share * share * (3 - 2 * share)

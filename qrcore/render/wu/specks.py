"""Specks of the opposite tone in a symbol's wide, even areas.

The paper's symbol follows the picture's tones, so it can have large areas of one colour. A decoder's local threshold
then sees only camera noise there, and reads the modules at random. Specks between the modules give it an edge again.
"""

import torch
import torch.nn.functional as F
from torch import Tensor

from ...symbol.code import Code
from ..repaint import Painter
from ..scene import locked_modules
from .dots import dot

_SPACING, _WIDTH = 2, 0.5  # In modules. Specks lie on the corners of modules, which decoders do not sample.
_EVEN_SIDE = 6  # A speck is drawn where a square of this many modules around it has one colour.


def speckling(code: Code, device: torch.device) -> Painter:
    symbol = code.symbol
    free = ~symbol.solid if code.lock is None else ~symbol.solid & ~locked_modules(code.lock.area, symbol.size)
    signs = torch.tensor((1 - 2 * code.shown_dark) * free, device=device).float()
    sums = F.avg_pool2d(signs[None], _EVEN_SIDE, _SPACING, _EVEN_SIDE // 2, divisor_override=1)[0]
    opacities, tones = (sums.abs() == _EVEN_SIDE**2).float(), (sums < 0).float()

    def paint(rgb: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
        ys, xs = rows / _SPACING + 0.5, columns / _SPACING + 0.5
        down, across = (at.long().clamp(0, len(sums) - 1) for at in (ys, xs))
        opacity = opacities[down][:, across] * dot("round", ys, xs, _WIDTH / _SPACING)
        return torch.lerp(rgb, tones[down][:, across], opacity)

    return paint

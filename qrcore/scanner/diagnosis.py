"""Why a picture scans badly: the modules that the scanner model reads wrong or barely right, drawn on the picture."""

from dataclasses import dataclass, field

import numpy as np
import torch
from PIL import Image, ImageDraw

from ..picture import Pixels
from ..picture.canvas import align
from ..symbol.code import Code, Symbol
from ..symbol.frame import region
from .camera import to_grey
from .grid import canvas_grid
from .risk import Demand, Risk

_WEAK = 0.03  # of luma: a smaller lead over the threshold is lost to a camera's noise
_RED, _AMBER, _GREEN = (235, 30, 40), (255, 185, 0), (40, 190, 90)


@dataclass(frozen=True, eq=False)
class Diagnosis:
    wrong: int  # modules that read as their opposite
    weak: int  # modules that read right, but barely
    correction_left: float  # the share of the worst block's error correction that is unspent, 0..1
    summary: str  # one line
    overlay: Pixels = field(repr=False)

    def as_dict(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in ("wrong", "weak", "correction_left", "summary")}


def diagnose(pixels: Pixels, text: str | None = None, code: Code | None = None) -> Diagnosis | None:
    """Compare a picture with the symbol that it should show."""
    if code is None:
        return None
    pixels, code = align(pixels, code)
    grid = canvas_grid(torch.tensor(to_grey(pixels)) / 255, code)
    margins = Risk(code.symbol, Demand(code.robustness, code.robustness), grid.device).margins(grid).numpy()
    wrong, weak = margins < 0, (margins >= 0) & (margins < _WEAK)
    left = max(_correction_left(code.symbol, wrong), 0)
    summary = f"{wrong.sum()} wrong and {weak.sum()} weak modules; {left:.0%} of the error correction is left."
    return Diagnosis(int(wrong.sum()), int(weak.sum()), round(left, 3), summary, _overlay(pixels, code, wrong, weak))


def _correction_left(symbol: Symbol, wrong: np.ndarray) -> float:
    return min(
        1 - int(wrong.ravel()[codewords].any(1).sum()) / (block.parity_codewords // 2)
        for block, codewords in zip(symbol.layout.blocks, symbol.codewords(), strict=True)
    )


def _overlay(pixels: Pixels, code: Code, wrong: np.ndarray, weak: np.ndarray) -> Pixels:
    washed = pixels.copy()
    washed[region(code.frame.box)] = washed[region(code.frame.box)] // 2 + 64
    image = Image.fromarray(washed)
    draw = ImageDraw.Draw(image)
    for marked, colour in ((weak, _AMBER), (wrong, _RED)):
        for row, column in np.argwhere(marked):
            left, top = code.frame.box[0] + column * code.pitch, code.frame.box[1] + row * code.pitch
            draw.rectangle((left, top, left + code.pitch, top + code.pitch), outline=colour, width=2)
    return np.array(image)

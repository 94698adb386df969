"""The symbol alone, where it sits on its canvas."""

import numpy as np

from ..picture import Pixels
from ..symbol.code import Code
from ..symbol.frame import region


def bare_symbol(code: Code, surround: int = 255) -> Pixels:
    """Black and white modules in a white quiet zone. The rest of the canvas is the grey level `surround`."""
    frame, n = code.frame, code.symbol.size
    canvas = np.full((frame.size[1], frame.size[0]), surround, np.uint8)
    canvas[region(frame.reach(n))] = 255
    module_at = ((np.arange(frame.side) + 0.5) / code.pitch).astype(int)
    levels = np.where(code.symbol.modules, 0, 255).astype(np.uint8)
    canvas[region(frame.box)] = levels[module_at][:, module_at]
    return np.repeat(canvas[..., None], 3, axis=2)

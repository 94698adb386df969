"""What a medium that redraws a picture lays under its shapes: a wash of colour, or a whole painting."""

from dataclasses import dataclass
from typing import Protocol

import cv2
import numpy as np

from ..picture import Pixels
from ..picture.resize import within
from ..symbol.code import Code
from ..symbol.frame import region
from .raster import View


class Paint(Protocol):
    def at(self, pitch: float) -> Pixels:
        """A picture that is fine enough to be shown at this many pixels per module."""


@dataclass(frozen=True, eq=False)
class Wash:
    """Colour so smooth that it can be enlarged."""

    pixels: Pixels

    def at(self, pitch: float) -> Pixels:
        return self.pixels


@dataclass(frozen=True, eq=False)
class Backdrop:
    paint: Paint
    box: tuple[float, float, float, float]  # in modules from the symbol's top left

    def on(self, canvas: Pixels, code: Code) -> Pixels:
        """A copy of the canvas with this over the code's area."""
        result, view = canvas.copy(), View.of_area(code)
        corner, extent = np.array(self.box[:2]) * view.pitch, np.subtract(self.box[2:], self.box[:2]) * view.pitch
        pixels = within(self.paint.at(view.pitch), round(extent.max()))
        scale = extent / pixels.shape[1::-1]
        matrix = np.c_[np.diag(scale), corner + view.origin + scale / 2 - 0.5]
        result[region(code.area)] = cv2.warpAffine(
            pixels, matrix, view.size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
        )
        return result

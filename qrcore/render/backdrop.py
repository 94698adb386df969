"""What a medium that redraws a picture lays under its shapes: a wash of colour, or a whole painting."""

from dataclasses import dataclass
from typing import Protocol

import cv2
import numpy as np

from ..picture import Pixels
from ..picture.masks import over
from ..picture.resize import resize, within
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
class Patched:
    """One paint with a patch of another."""

    paint: Paint
    patch: Paint
    opacity: np.ndarray  # of the patch: uint8, at any resolution

    def at(self, pitch: float) -> Pixels:
        ground = self.paint.at(pitch)
        size = ground.shape[1], ground.shape[0]
        return over(resize(self.patch.at(pitch), size), ground, resize(self.opacity, size))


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

    def patched(self, patch: "Backdrop", opacity: np.ndarray, code: Code) -> "Backdrop":
        """This with another of the same box over it, at an `opacity` in uint8 over the code's canvas."""
        start, end = np.reshape(self.box, (2, 2)) * code.pitch + code.frame.box[:2]
        over_box = cv2.warpAffine(opacity, np.c_[np.eye(2), -start], np.rint(end - start).astype(int).tolist())
        return Backdrop(Patched(self.paint, patch.paint, over_box), self.box)

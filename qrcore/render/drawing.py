"""A drawing has no resolution, so rasters, vector files and the frames of an animation all come from it."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import torch

from ..options.making import Blend, Look
from ..picture import Pixels
from ..picture.masks import resized_mask
from ..picture.resize import within
from ..symbol.code import Code
from ..symbol.frame import region
from .candidate import Candidate
from .marks import Marks
from .outlines import Shape
from .raster import View, coverage, fill
from .repaint import Painter, repaint


@dataclass(frozen=True, eq=False)
class Task:
    """What a method is asked to draw."""

    pixels: Pixels  # the code's canvas
    code: Code
    look: Look
    blend: Blend
    strokes: Pixels | None  # the symbol's square after style transfer, for a method that takes it
    device: torch.device


@dataclass(frozen=True, eq=False)
class Rendering:
    """A picture with a code drawn in it. `pixels` is `shapes` filled, in order, over `underlay`."""

    pixels: Pixels
    code: Code
    underlay: Pixels
    shapes: tuple[Shape, ...] = ()
    notes: tuple[str, ...] = ()
    frames: Sequence[Pixels] = ()  # of an animation, whose first frame is `pixels`
    candidate: Candidate | None = None  # what it was drawn from


@dataclass(frozen=True, eq=False)
class Backdrop:
    """A picture at any resolution, such as a wash of colour or a painting."""

    pixels: Pixels
    box: tuple[float, float, float, float]  # in modules from the symbol's top left

    def on(self, canvas: Pixels, code: Code) -> Pixels:
        """A copy of the canvas with this over the code's area."""
        result, view = canvas.copy(), View.of_area(code)
        corner, extent = np.array(self.box[:2]) * view.pitch, np.subtract(self.box[2:], self.box[:2]) * view.pitch
        pixels = within(self.pixels, round(extent.max()))
        scale = extent / pixels.shape[1::-1]
        matrix = np.c_[np.diag(scale), corner + view.origin + scale / 2 - 0.5]
        result[region(code.area)] = cv2.warpAffine(
            pixels, matrix, view.size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
        )
        return result


@dataclass(frozen=True, eq=False)
class Drawing:
    """All that a method adds to a picture. It can be applied to any picture on the code's canvas."""

    code: Code
    device: torch.device
    retouches: tuple[Painter, ...] = ()  # changes to the picture itself, such as the Weaver's
    patterns: tuple[Shape, ...] = ()  # the finders, the alignment patterns and the border
    marks: Marks | None = None
    # A medium that redraws the picture has these two in place of the others. They suit no other picture.
    backdrop: Backdrop | None = None
    strokes: tuple[Shape, ...] = ()

    def on(self, pixels: Pixels) -> Rendering:
        """Apply the drawing to the code's canvas. No decoder has read the result."""
        code, shapes = self.code, (*self.strokes, *(self.marks.shapes if self.marks else ()), *self.patterns)
        underlay = (
            self.backdrop.on(pixels, code) if self.backdrop else repaint(pixels, code, self.retouches, self.device)
        )
        if code.keep is None:
            return Rendering(fill(shapes, underlay, code), code, underlay, shapes)
        kept = resized_mask(code.keep, code.frame.size)
        if (coverage(shapes, View.of_area(code)) * kept[region(code.area)]).any():
            # A vector file could not show a shape that the mask cuts, so the shapes become part of the picture.
            underlay, shapes = fill(shapes, underlay, code), ()
        np.copyto(underlay, pixels, where=kept[..., None])
        return Rendering(fill(shapes, underlay, code), code, underlay, shapes)

    def raster(self, pixels: Pixels) -> Pixels:
        return self.on(pixels).pixels

"""A drawing has no resolution, so rasters, vector files and the frames of an animation all come from it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from ..options.making import Blend, Look
from ..picture import Pixels
from ..picture.masks import resized_mask
from ..symbol.code import Code
from ..symbol.frame import region
from .backdrop import Backdrop
from .candidate import Candidate
from .inking import inked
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
    most_pitch: float | None = None

    @property
    def pitch(self) -> float:
        """The pixels per module at which the drawing will be shown."""
        return min(self.code.pitch, self.most_pitch or self.code.pitch)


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
    backdrop: Backdrop | None = None  # what the underlay was painted from, if all but the kept area is redrawn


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
        shapes = tuple(inked(shapes, code))
        underlay = (
            self.backdrop.on(pixels, code) if self.backdrop else repaint(pixels, code, self.retouches, self.device)
        )
        backdrop = self.backdrop if code.redraws_all else None
        if code.keep is None:
            return Rendering(fill(shapes, underlay, code), code, underlay, shapes, backdrop=backdrop)
        kept = resized_mask(code.keep, code.frame.size)
        if (coverage(shapes, View.of_area(code)) * kept[region(code.area)]).any():
            # A vector file could not show a shape that the mask cuts, so the shapes become part of the picture.
            underlay, shapes, backdrop = fill(shapes, underlay, code), (), None
        np.copyto(underlay, pixels, where=kept[..., None])
        return Rendering(fill(shapes, underlay, code), code, underlay, shapes, backdrop=backdrop)

    def raster(self, pixels: Pixels) -> Pixels:
        return self.on(pixels).pixels

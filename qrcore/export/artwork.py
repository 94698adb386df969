"""A finished code, with everything that the writers need to know about it."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..picture import Pixels
from ..picture.animation import Animation
from ..picture.canvas import rescaled
from ..picture.masks import resized_mask, with_kept
from ..picture.original import Original
from ..picture.raster import Background, Dpi, Raster
from ..render.outlines import Contour, Shape
from ..symbol.code import Code
from ..symbol.frame import Box, region
from .flat import flat_areas
from .shapes import CaptionShape, NonzeroShape

if TYPE_CHECKING:
    from ..render.drawing import Rendering


@dataclass(frozen=True, eq=False)
class Artwork:
    pixels: Pixels = field(repr=False)  # of an animation, the first frame
    code: Code = field(repr=False)
    notes: tuple[str, ...] = ()  # what was done that the user should be told
    rendering: "Rendering | None" = field(default=None, repr=False)  # the shapes for vector files
    original: Original | None = field(default=None, repr=False)  # the file whose properties are kept on saving
    animation: Animation | None = field(default=None, repr=False)
    inputs: tuple[Path, ...] = field(default=(), repr=False)  # the files that it was made from, masks and fonts too

    @property
    def size(self) -> tuple[int, int]:
        return self.pixels.shape[1], self.pixels.shape[0]

    @property
    def shapes(self) -> tuple[Shape, ...]:
        return self.rendering.shapes if self.rendering else ()

    @property
    def has_outlines(self) -> bool:
        """Whether the code itself is drawn as shapes, and not only its caption or its logo."""
        return any(not isinstance(shape, NonzeroShape) for shape in self.shapes)

    @property
    def underlay(self) -> Pixels:
        """What lies under the shapes."""
        return self.rendering.underlay if self.rendering else self.pixels

    @cached_property
    def is_all_shapes(self) -> bool:
        """Whether it is shapes on a flat ground, and so can be drawn sharp at any size."""
        return bool(self.shapes and flat_areas(Raster(self.underlay)))

    @property
    def has_any_size(self) -> bool:
        """Whether it can be drawn sharp at any size: as shapes on a flat ground, or wholly in a medium."""
        return self.is_all_shapes or bool(self.rendering and self.rendering.backdrop)

    @property
    def shows_source(self) -> bool:
        """Whether any detail comes from the source's pixels, and so is soft in a large print."""
        if self.is_all_shapes or not self.has_any_size or self.code.keep is None:
            return not self.has_any_size
        kept = self.underlay[resized_mask(self.code.keep, self.size)]
        return bool((kept != kept[:1]).any())

    def underlay_at(self, scale: int) -> Pixels:
        """The underlay of a medium, painted again so many times larger. A kept area is only enlarged."""
        assert self.rendering and self.rendering.backdrop
        width, height = scale * self.size[0], scale * self.size[1]
        painted = self.rendering.backdrop.on(
            np.empty((height, width, 3), np.uint8), rescaled(self.code, scale, (width, height))
        )
        return with_kept(painted, self.underlay, self.code.keep)

    @property
    def source_dpi(self) -> Dpi:
        return self.original.raster.dpi if self.original else None

    @property
    def background(self) -> Background:
        """The colour that `pixels` has behind the source's transparency, or for a transparent paper."""
        if self.code.palette.transparent:
            return self.code.palette.paper
        return self.original.background if self.original else "white"

    @property
    def covered(self) -> np.ndarray:
        """The `opaque_boxes` as a bool mask of the canvas."""
        mask = np.zeros(self.pixels.shape[:2], bool)
        for box in self.opaque_boxes:
            mask[region(box)] = True
        return mask

    @property
    def opaque_boxes(self) -> list[Box]:
        """Where a transparent source is covered: under the code with its quiet zone, and under a caption or a frame."""
        left, top, right, bottom = self.code.area
        plate = next((shape for shape in self.shapes if isinstance(shape, CaptionShape)), None)
        if plate is None:
            return [self.code.area]
        corners = in_pixels(plate.contours[0], self.code).reshape(-1, 2).round().astype(int)
        band = (*corners.min(0), *corners.max(0))
        is_adjacent = 0 <= band[1] - bottom <= self.code.pitch + 1  # `reach` took in this strip before the canvas grew.
        return [(left, top, right, band[1] if is_adjacent else bottom), band]


def in_pixels(contour: Contour, code: Code) -> np.ndarray:
    """A contour in pixels from the canvas's top left."""
    return contour * code.pitch + code.frame.box[:2]

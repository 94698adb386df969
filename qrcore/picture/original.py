"""The user's picture with everything that its file held, so that a result can be saved without losing any of it."""

import io
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL import Image
from PIL.ExifTags import Base

from ..options.making import Colours
from . import Pixels
from .files import PictureSource, decode, opened
from .grounds import DARK, WHITE, best_ground, outline_colours
from .palette import luma_of, named_colours
from .raster import Background, Raster, eight_bit
from .sixteen_bit import PREMULTIPLIED
from .sources import path_of
from .svg.opening import drawn_at

_LIGHT_INK = 0.65  # An ink with more luma than this has too little contrast with white.


@dataclass(frozen=True, eq=False)
class Original:
    pixels: Pixels  # `raster` as a viewer shows it on `background`
    raster: Raster
    background: Background = "white"
    path: Path | None = None
    notes: tuple[str, ...] = ()  # what could not be read as it was
    svg: str | None = None  # the markup that the pixels were drawn from, if the picture is an SVG

    @property
    def alpha(self) -> np.ndarray | None:
        """uint8 [height, width], or None if the file has no transparency."""
        return None if self.raster.alpha is None else eight_bit(self.raster.alpha)

    def on(self, background: Background) -> "Original":
        """The same picture with another colour behind its transparency."""
        is_same = self.raster.alpha is None or background == self.background
        return replace(self, pixels=self.pixels if is_same else self.raster.shown(background), background=background)

    def sharp_at(self, side: int | None) -> "Original":
        """An SVG is drawn again if its longer side has fewer pixels than this."""
        if not (self.svg and side and side > max(self.pixels.shape)):
            return self
        raster = replace(decode(Image.open(io.BytesIO(drawn_at(self.svg, side))), "The SVG"), dpi=self.raster.dpi)
        return replace(self, pixels=raster.shown(self.background), raster=raster)

    def sharing(self, copy: Pixels) -> "Original":
        """The same picture, held in the memory of `copy` if that has the same pixels."""
        is_same = self.pixels is self.raster.values and np.array_equal(copy, self.pixels)
        return replace(self, pixels=copy, raster=replace(self.raster, values=copy)) if is_same else self

    def on_paper(self, colours: Colours) -> "Original":
        """With the code's paper behind its transparency. If none is named, that is white unless white would hide it."""
        ink, paper = named_colours(colours)
        if paper or self.alpha is None:
            return self.on(paper or "white")
        if ink:
            return self.on(DARK if luma_of(ink) > _LIGHT_INK else WHITE)
        return self.on(best_ground(outline_colours(self.on("white").pixels, self.alpha, WHITE)))


def open_original(source: PictureSource, background: Background = "white") -> Original:
    with opened(source) as (image, name):
        notes, raster = _notes(image), decode(image, name)
        svg = image.info["markup"] if image.format == "SVG" else None
    return Original(raster.shown(background), raster, background, path_of(source), notes, svg)


def _notes(image: Image.Image) -> tuple[str, ...]:
    notes = list(image.info["notes"]) if image.format == "SVG" else []
    if image.mode == "LAB":
        notes.append("The picture was converted from Lab to sRGB.")
    if image.mode == "F" or (image.mode == "I" and image.format == "TIFF"):
        notes.append("The picture was converted from 32 bits a channel to 16.")
    if image.format == "HEIF" and image.info.get("bit_depth", 8) > 8:
        notes.append(f"The picture was converted from {image.info['bit_depth']} bits a channel to 8.")
    if getattr(image, "tag_v2", {}).get(Base.ExtraSamples) == PREMULTIPLIED:
        notes.append("The TIFF's premultiplied transparency was converted to straight transparency.")
    if image.format == "TIFF" and getattr(image, "is_animated", False):
        notes.append("The TIFF has several pages, and only one was used.")
    return tuple(notes)

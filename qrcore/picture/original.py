"""The user's picture with everything that its file held, so that a result can be saved without losing any of it."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL import Image
from PIL.ExifTags import Base

from ..options.making import Colours
from . import Pixels
from .files import PictureSource, decode, opened
from .palette import luma_of, named_colours
from .raster import Background, Raster, eight_bit
from .sixteen_bit import PREMULTIPLIED
from .sources import path_of

_WHITE_ARTWORK = 225  # Artwork on a transparent ground with a mean level above this would vanish on white.
_MOST_DRAWN = 0.9  # A picture with more than this share opaque is not artwork on a transparent ground.
_LIGHT_INK = 0.65  # An ink with more luma than this has too little contrast with white.
_DARK_GROUND = (20, 20, 20)
_SAMPLE_SIDE = 256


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

    @property
    def is_white_artwork(self) -> bool:
        """Whether the picture is nearly white on a transparent ground, so that it shows only on a dark one."""
        step = max(max(self.pixels.shape) // _SAMPLE_SIDE, 1)
        if self.raster.alpha is None:
            return False
        is_drawn = eight_bit(self.raster.alpha[::step, ::step]) > 127
        colours = self.raster.space.to_srgb(eight_bit(self.raster.values[::step, ::step]))
        return bool(0 < is_drawn.mean() < _MOST_DRAWN and colours[is_drawn].mean() > _WHITE_ARTWORK)

    def on(self, background: Background) -> "Original":
        """The same picture with another colour behind its transparency."""
        is_same = self.raster.alpha is None or background == self.background
        return replace(self, pixels=self.pixels if is_same else self.raster.shown(background), background=background)

    def on_paper(self, colours: Colours) -> "Original":
        """With the code's paper behind its transparency. If none is named, that is white unless white would hide it."""
        ink, paper = named_colours(colours)
        needs_dark = self.is_white_artwork if ink is None else luma_of(ink) > _LIGHT_INK
        background: Background = paper or (_DARK_GROUND if needs_dark else "white")
        return self.on(background)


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

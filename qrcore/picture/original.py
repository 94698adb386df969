"""The user's picture with everything that its file held, so that a result can be saved without losing any of it."""

import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from PIL.ExifTags import Base

from ..options.making import Colours
from . import Pixels
from .files import PictureSource, decode, opened
from .palette import luma_of, named_colours
from .raster import Background, ColourSpace, Raster, eight_bit

_NATIVE_ORDER = "L" if sys.byteorder == "little" else "B"
_SEPARATE_PLANES = 2  # TIFF's PlanarConfiguration
_PREMULTIPLIED = (1,)  # TIFF's ExtraSamples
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
        path, notes = path_of(image), _notes(image)
        raster = (_sixteen_bit_colour(image, path) if path else None) or decode(image, name)
    return Original(raster.shown(background), raster, background, path, notes)


def path_of(image: Image.Image) -> Path | None:
    filename = getattr(image, "filename", "")
    return Path(filename).absolute() if filename else None


def _notes(image: Image.Image) -> tuple[str, ...]:
    notes = [image.info["note"]] if image.format == "SVG" and "note" in image.info else []
    if image.mode == "LAB":
        notes.append("The picture was converted from Lab to sRGB.")
    if image.mode == "F" or (image.mode == "I" and image.format == "TIFF"):
        notes.append("The picture was converted from 32 bits a channel to 16.")
    if image.format == "HEIF" and image.info.get("bit_depth", 8) > 8:
        notes.append(f"The picture was converted from {image.info['bit_depth']} bits a channel to 8.")
    if getattr(image, "tag_v2", {}).get(Base.ExtraSamples) == _PREMULTIPLIED:
        notes.append("The TIFF's premultiplied transparency was converted to straight transparency of 8 bits.")
    if image.format == "TIFF" and getattr(image, "is_animated", False):
        notes.append("The TIFF has several pages, and only one was used.")
    return tuple(notes)


def _sixteen_bit_colour(image: Image.Image, path: Path) -> Raster | None:
    """A PNG or TIFF with 16 bits a colour channel, or None for any other image.

    Pillow reads only the high byte of each value. Told the opposite byte order, it reads the low byte.
    """
    if image.format not in ("PNG", "TIFF") or image.mode not in ("RGB", "RGBA", "CMYK") or image.tell():
        return None
    tiles = getattr(image, "tile", None)
    if not tiles:  # The caller has loaded the image, and may have changed it since.
        return None
    tags = getattr(image, "tag_v2", {})
    if tags.get(Base.PlanarConfiguration) == _SEPARATE_PLANES and tags[Base.BitsPerSample][0] == 16:
        return _separate_planes(image, path)
    layout = tiles[0][3] if image.format == "PNG" else tiles[0][3][0]
    bands, _, order = layout.partition(";16")
    if not order or "a" in bands:
        return None
    high = decode(image)
    opposite = "B" if order.replace("N", _NATIVE_ORDER) == "L" else "L"
    layout = "RGBA" if bands == "LA" else f"{bands};16{opposite}"
    with Image.open(path) as again:
        again.tile = [_with_layout(tile, layout) for tile in again.tile]
        low = decode(again).channels
    if bands == "LA":  # Its four bytes a pixel were read as they are. Pillow had made the grey RGB.
        high = replace(high, values=high.values[..., :1], space=ColourSpace.of("L", image.info.get("icc_profile")))
        low = low[..., 1::2]
    values = high.channels.astype(np.uint16) << 8 | low
    if "transparency" in image.info:  # One colour is transparent, and it is given in 16 bits.
        values[..., 3] = 65535 * (values[..., :3] != image.info["transparency"]).any(-1)
    return _with_channels(high, values)


def _with_layout(tile: tuple, layout: str) -> Any:
    """One of Pillow's instructions for decoding a part of a file, with another raw mode."""
    changed = (*tile[:3], layout if isinstance(tile[3], str) else (layout, *tile[3][1:]))
    return getattr(type(tile), "_make", tuple)(changed)  # Tiles are named tuples from Pillow 11.


def _separate_planes(image: Image.Image, path: Path) -> Raster:
    """Pillow garbles a 16-bit TIFF that stores one channel after another."""
    import tifffile

    return _with_channels(decode(image), np.moveaxis(tifffile.imread(path, key=0), 0, -1))


def _with_channels(raster: Raster, channels: np.ndarray) -> Raster:
    colours = raster.values.shape[2]
    alpha = None if raster.alpha is None else channels[..., colours].copy()
    return replace(raster, values=np.ascontiguousarray(channels[..., :colours]), alpha=alpha)

"""Putting a result back into its source's colour space, bit depth and transparency.

Codes are drawn in 8-bit sRGB. A pixel that the drawing left alone takes the source's own value, and only the others
are converted.
"""

from dataclasses import replace

import cv2
import numpy as np

from ..picture import Pixels
from ..picture.raster import ColourSpace, Raster, largest_difference, strips
from ..picture.resize import resize
from ..symbol.frame import Frame, region
from .artwork import Artwork
from .formats import Format

_SMALL_CHANGE = 32  # levels. A smaller change keeps part of what sRGB cannot hold, so that no seam shows.
_GREY_TOLERANCE = 12  # levels between channels. A greyscale source stays grey unless the result has more colour.
_MODE_NAMES = {"L": "greyscale", "CMYK": "CMYK", "RGB": "the colour profile"}


def storable_source(artwork: Artwork, target: Format) -> tuple[Raster | None, list[str]]:
    """The source with only the properties that `target` can hold, and a note for each that was dropped."""
    if artwork.original is None:
        return None, []
    source, notes = artwork.original.raster, []
    mode, was_deep = source.space.mode, source.is_deep
    if mode not in target.modes:
        if not source.space.is_srgb:
            notes.append(f"{target.name} cannot keep {_MODE_NAMES[mode]}, so it was saved in sRGB. TIFF can.")
        source = source.in_srgb()
    elif mode == "L" and _has_colour(artwork.pixels):
        notes.append("The code has colour, so the greyscale picture was saved as RGB.")
        source = source.in_srgb()
    elif mode == "L" and source.is_deep and source.alpha is not None and target.name == "TIFF":
        notes.append("16-bit greyscale with transparency was saved as RGB, since few programs read it in a TIFF.")
        source = source.in_srgb()
    if not target.sixteen_bits:
        source = source.in_eight_bits()
    if was_deep and not source.is_deep:
        notes.append(f"It was saved with 8 bits a channel, not 16, as {target.name}. TIFF keeps 16.")
    return source, notes


def restore(artwork: Artwork, pixels: Pixels, source: Raster | None, shown: Pixels, keep_alpha: bool = True) -> Raster:
    """`pixels`, which cover the artwork's canvas, in the form of `source`. `shown` is the source before drawing."""
    if source is None:
        return Raster(pixels)
    if source.space.is_srgb and not source.is_deep and source.alpha is None:
        return replace(source, values=pixels)
    frame = replace(artwork.code.frame, size=artwork.size)
    before, values = _on_canvas(shown, frame), np.atleast_3d(_on_canvas(source.values, frame))
    changed = largest_difference(pixels, before) > 0
    alpha, flattened = None, np.zeros_like(changed)
    if source.alpha is not None:
        alpha, opaque = _on_canvas(source.alpha, frame), np.iinfo(source.alpha.dtype).max
        covered = np.full_like(changed, not keep_alpha)
        covered[region(frame.picture)] |= changed[region(frame.picture)]
        for box in artwork.opaque_boxes:
            covered[region(box)] = True
        flattened = covered & (alpha < opaque)
        alpha[covered] = opaque
    for rows in strips(*changed.shape):
        where = changed[rows] | flattened[rows]
        if where.any():
            samples = (array[rows][where] for array in (pixels, before, values, flattened))
            values[rows][where] = _converted(source.space, *samples)
    return replace(source, values=values, alpha=alpha if keep_alpha else None)


def _converted(
    space: ColourSpace, after: np.ndarray, before: np.ndarray, own: np.ndarray, flattened: np.ndarray
) -> np.ndarray:
    """A list of sRGB colours in `space`. `own` are the values that were shown as `before`."""
    top = np.iinfo(own.dtype).max
    new, old = (space.from_srgb(colours[None])[0] * np.float32(top / 255) for colours in (after, before))
    change = largest_difference(after, before)
    kept = (1 - change / np.float32(_SMALL_CHANGE)).clip(0) * ~flattened
    new += kept[:, None] * (own - old)
    return new.clip(0, top).round().astype(own.dtype)


def _on_canvas(array: np.ndarray, frame: Frame) -> np.ndarray:
    """A copy of an array of the source's size, with its edge repeated over the rest of the canvas."""
    left, top, right, bottom = frame.picture
    borders = (top, frame.size[1] - bottom, left, frame.size[0] - right)
    return cv2.copyMakeBorder(resize(array, (right - left, bottom - top)), *borders, cv2.BORDER_REPLICATE)


def _has_colour(pixels: Pixels) -> bool:
    red, green, blue = cv2.split(pixels)
    return max(cv2.absdiff(red, green).max(), cv2.absdiff(green, blue).max()) > _GREY_TOLERANCE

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
from .clearing import opacity
from .formats import Format
from .inks import WHITE, ink_values

_SMALL_CHANGE = 32  # levels. A smaller change keeps part of what sRGB cannot hold, so that no seam shows.
_GREY_TOLERANCE = 12  # levels between channels. A greyscale source stays grey unless the result has more colour.
_MODE_NAMES = {"L": "greyscale", "CMYK": "CMYK", "RGB": "the colour profile"}


def storable(source: Raster, artwork: Artwork, target: Format) -> tuple[Raster, list[str]]:
    """The source with only the properties that `target` can hold, and a note for each that was dropped."""
    mode, was_deep, notes = source.space.mode, source.is_deep, []
    if mode not in target.modes:
        if not source.space.is_srgb:
            notes.append(f"{target.name} cannot keep {_MODE_NAMES[mode]}, so it was saved in sRGB. TIFF can.")
        source = source.in_srgb()
    elif mode == "L" and _has_colour(artwork):
        notes.append("The code has colour, so the greyscale picture was saved as RGB.")
        source = source.in_srgb()
    elif mode == "L" and source.is_deep and source.alpha is not None and 16 in target.bits:
        notes.append("16-bit greyscale with transparency was saved as RGB, since few programs read it.")
        source = source.in_srgb()
    if 16 not in target.bits:
        source = source.in_eight_bits()
    if was_deep and not source.is_deep:
        notes.append(f"It was saved with 8 bits a channel, not 16, as {target.name}. TIFF keeps 16.")
    return source, notes


def separated(source: Raster, press: ColourSpace) -> tuple[Raster, list[str]]:
    """The source in CMYK. A source that is in CMYK already keeps its inks, and its profile if it has one."""
    if source.space.mode != "CMYK":
        narrow = source.in_srgb().in_eight_bits()
        note = "The picture was converted to CMYK by the plain formula. For true colours, give your printer's profile."
        return replace(narrow, values=press.from_srgb(narrow.values), space=press), [] if press.profile else [note]
    if source.space.profile is None:
        return replace(source, space=press), []
    is_other = press.profile not in (None, source.space.profile)
    return source, ["The picture has a CMYK profile of its own, which was kept."] * is_other


def restore(artwork: Artwork, pixels: Pixels, source: Raster, shown: Pixels, keep_alpha: bool = True) -> Raster:
    """`pixels`, which cover the artwork's canvas, in the form of `source`. `shown` is the source before drawing."""
    if keep_alpha and artwork.code.palette.transparent:
        flat = restore(artwork, pixels, source, shown, keep_alpha=False)
        top = np.iinfo(flat.values.dtype).max
        return replace(flat, alpha=opacity(artwork, pixels, source).astype(flat.values.dtype) * (top // 255))
    if source.space.is_srgb and not source.is_deep and source.alpha is None:
        return replace(source, values=pixels)
    frame = replace(artwork.code.frame, size=artwork.size)
    before, values = _on_canvas(shown, frame), np.atleast_3d(_on_canvas(_cleared(source), frame))
    changed = largest_difference(pixels, before) > 0
    alpha, flattened = None, np.zeros_like(changed)
    if source.alpha is not None:
        alpha, opaque = _on_canvas(source.alpha, frame), np.iinfo(source.alpha.dtype).max
        covered, picture = artwork.covered | (not keep_alpha), region(tuple(np.clip(frame.picture, 0, None)))
        covered[picture] |= changed[picture]
        flattened = covered & (alpha < opaque)
        alpha[covered] = opaque
        alpha = None if covered.all() else alpha
    for rows in strips(*changed.shape):
        where = changed[rows] | flattened[rows]
        if source.space.is_srgb and not source.is_deep:
            cv2.copyTo(pixels[rows], where.view(np.uint8), values[rows])
        elif where.any():
            samples = (array[rows][where] for array in (pixels, before, values, flattened))
            values[rows][where] = _converted(source.space, *samples)
    palette = artwork.code.palette
    if source.space.mode == "CMYK" and palette.paper in dict(palette.process):  # The ground must match the border.
        inks = ink_values(palette.paper, source.space, palette) * np.iinfo(values.dtype).max
        values[(pixels == palette.paper).all(-1)] = inks.round()
    return replace(source, values=values, alpha=alpha if keep_alpha else None)


def _cleared(source: Raster) -> np.ndarray:
    """The source's values, with white wherever it is fully transparent. Erased pixels may still hold a private past."""
    if source.alpha is None:
        return source.values
    white = source.space.from_srgb(np.array([[WHITE]], np.uint8)).astype(source.values.dtype)
    row = np.broadcast_to(white * (np.iinfo(white.dtype).max // 255), source.values[:1].shape)
    return cv2.copyTo(source.values, (source.alpha > 0).view(np.uint8), row.repeat(len(source.values), 0))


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
    """A copy of an array of the source's size, cut at the canvas's edges or with its own edge repeated up to them."""
    left, top, right, bottom = frame.picture
    (width, height), placed = frame.size, resize(array, (right - left, bottom - top))
    inside = placed[max(-top, 0) : height - top, max(-left, 0) : width - left]
    above, below, before, after = (max(border, 0) for border in (top, height - bottom, left, width - right))
    return cv2.copyMakeBorder(inside, above, below, before, after, cv2.BORDER_REPLICATE)


def _has_colour(artwork: Artwork) -> bool:
    """A colour that the user named counts however faint it is."""
    red, green, blue = cv2.split(artwork.pixels)
    tolerance = 0 if artwork.code.palette.named or artwork.code.palette.finder_ink else _GREY_TOLERANCE
    return max(cv2.absdiff(red, green).max(), cv2.absdiff(green, blue).max()) > tolerance

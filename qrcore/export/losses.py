"""The notes on what a file could not keep of its picture, or of what was asked for."""

import numpy as np

from ..options.export import Prepress
from ..picture.raster import Raster
from .artwork import Artwork
from .document import Document
from .formats import Format

_LEAST_DPI = 150  # A picture with fewer dots an inch looks soft in the hand.


def losses(
    artwork: Artwork, source: Raster, document: Document, target: Format, width: float | None, prepress: Prepress
) -> list[str]:
    """Every note but those on the colour space and the bit depth."""
    return [
        *_of_picture(artwork, source, document, target),
        *_of_print_size(artwork, document, target, width),
        *_of_prepress(artwork, document, target, prepress),
    ]


def _of_picture(artwork: Artwork, source: Raster, document: Document, target: Format) -> list[str]:
    notes, alpha, name = [], source.alpha, target.name
    is_clear = alpha is not None and alpha.min() < np.iinfo(alpha.dtype).max and not artwork.covered.all()
    if is_clear or artwork.code.palette.transparent:
        if not target.alpha:
            notes.append(f"{name} cannot keep transparency, so it was filled in. PNG and TIFF can.")
        elif source.space.mode == "CMYK" and not target.vector:
            notes.append(f"{name} in CMYK cannot keep transparency, so it was filled in. PDF can.")
        elif target.alpha == 1 and document.picture.alpha is not None and (document.picture.alpha % 255).any():
            notes.append(f"{name} cannot keep partial transparency, so its edges are hard. PNG and WebP can.")
    if artwork.animation and not target.animation:
        notes.append(f"{name} cannot hold an animation, so only the first frame was saved. GIF, WebP and PNG can.")
    elif artwork.animation and (dropped := len(artwork.animation.frames) - len(document.frames)):
        notes.append(f"Browsers cannot play {name} so fast, so {dropped} of the frames were left out to keep the pace.")
    reach, picture = artwork.code.area, np.clip(artwork.code.frame.picture, 0, artwork.size * 2)
    if target.lossy and (np.less(picture[:2], reach[:2]).any() or np.greater(picture[2:], reach[2:]).any()):
        notes.append(f"{name} changes colours slightly, outside the code too. PNG and TIFF do not.")
    if target.vector and not document.shapes:
        notes.append("This code has no vector shapes, so it is embedded as pixels.")
    return notes


def _of_print_size(artwork: Artwork, document: Document, target: Format, width: float | None) -> list[str]:
    own, frame, notes = artwork.source_dpi, artwork.code.frame, []
    if (own or width) and not target.dpi:
        notes.append(f"{target.name} cannot record the DPI, so it has no print size. PNG and TIFF can.")
    if own and document.dpi and not np.isclose(*own, rtol=0.01):
        notes.append(
            f"The picture has {own[0]:g} x {own[1]:g} dpi, which would stretch the code, so it was saved with square "
            "pixels. To keep its printed shape, resample it to one resolution first."
        )
    if artwork.code.is_sized and not target.vector and (scale := round(document.pitch / artwork.code.pitch)) > 1:
        notes.append(
            f"It was drawn {scale} times larger than pixels asks, to be sharp in print. "
            "To keep the size in pixels, leave out the print width."
        )
    if document.dpi and (width or target.trim) and artwork.shows_source:
        canvas_dpi = document.dpi * artwork.code.pitch / document.pitch
        dpi = canvas_dpi * min(frame.source[0] / (frame.picture[2] - frame.picture[0]), 1)
        if round(dpi) < _LEAST_DPI:
            notes.append(
                f"At this size the picture has {dpi:.0f} dpi, and under {_LEAST_DPI} it looks soft from close up. "
                f"Print it smaller, or {_sharper(artwork)}."
            )
    return notes


def _sharper(artwork: Artwork) -> str:
    is_svg = artwork.original and artwork.original.svg
    return "raise pixels, which draws an SVG larger outside ComfyUI" if is_svg else "start from a larger picture"


def _of_prepress(artwork: Artwork, document: Document, target: Format, prepress: Prepress) -> list[str]:
    notes, name, is_cmyk = [], target.name, document.picture.space.mode == "CMYK"
    if prepress.spot and not target.separations:
        notes.append(f"{name} cannot hold a spot colour, so the ink is an ordinary colour. PDF can.")
    if prepress.profile and not is_cmyk:
        notes.append(f"{name} cannot hold CMYK, so the profile was not used. PDF and TIFF can.")
    if artwork.code.palette.process and not (target.separations or (is_cmyk and not target.lossy)):
        notes.append(f"{name} cannot hold the cmyk() values exactly. PDF and TIFF can.")
    if prepress.crop_marks and not target.trim:
        notes.append(f"{name} gets no crop marks. PDF does.")
    if document.cut.bleed and not target.trim:
        notes.append(f"{name} cannot record the trim, so tell your printer that the file includes its bleed. PDF can.")
    if document.two_colours and artwork.code.palette.ink not in document.two_colours:
        notes.append(f"{name} is black and white, whatever the ink. PNG keeps the two colours.")
    return notes

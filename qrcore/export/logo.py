"""Keeping a vector logo as vectors: its own shapes take the place of its pixels, if they look the same."""

from dataclasses import replace

import cv2
import numpy as np

from ..picture import Pixels
from ..picture.masks import resized_mask
from ..picture.original import Original
from ..picture.palette import as_colour
from ..picture.raster import Raster, largest_difference
from ..render.outlines import Shape
from ..symbol.frame import region
from .artwork import Artwork
from .document import Document
from .filling import filled
from .formats.svg import painted

_MOST_CHARACTERS = 2_000_000  # A longer SVG is no logo, and would take minutes to convert.
_FRINGE = np.ones((7, 7), np.uint8)  # Resampling has spread the logo's pixels this far past its outline.
_BLUR = (7, 7)  # pixels. Two rasterisers differ at the edges of shapes, so pictures are compared through this blur.
_MOST_DIFFERENCE, _MOST_ON_AVERAGE = 40, 4  # levels

_AS_PIXELS = (
    "The SVG's picture was embedded as pixels, because the code shades it, or because it has a filter, a mask, a "
    "picture or text. Text that is converted to outlines stays vector."
)


def with_vector_logo(artwork: Artwork) -> tuple[Artwork, list[str]]:
    """The artwork with its source's own shapes under the code's, if it shows an SVG. A note says if it cannot."""
    original, rendering = artwork.original, artwork.rendering
    is_redrawn = artwork.is_all_shapes or (artwork.code.redraws_all and artwork.code.keep is None)
    if not (original and original.svg and rendering) or is_redrawn:
        return artwork, []
    logo = _shapes(original.svg, artwork)
    for has_ground in (False, True)[: len(logo)]:  # The code may have given the logo's own ground another colour.
        shapes = tuple(logo[has_ground:])
        if (underlay := _under(shapes, artwork)) is not None:
            drawn = replace(rendering, underlay=underlay, shapes=(*shapes, *rendering.shapes))
            vector = replace(artwork, rendering=drawn, original=_emptied(original, has_ground))
            if not vector.shows_source:  # What the shapes leave out, such as text, would stay as pixels without a word.
                return vector, []
    return artwork, [_AS_PIXELS]


def _shapes(markup: str, artwork: Artwork) -> list[Shape]:
    from .logo_outlines import svg_shapes

    frame = artwork.code.frame
    box = np.subtract(frame.picture, frame.box[:2] * 2) / artwork.code.pitch
    try:
        return svg_shapes(markup, box) if len(markup) <= _MOST_CHARACTERS else []
    except Exception:  # Whatever the converter cannot read is embedded as pixels, and the note says so.
        return []


def _under(logo: tuple[Shape, ...], artwork: Artwork) -> Pixels | None:
    """The underlay with the logo taken out, or None if these shapes over that would not look like the underlay."""
    code, underlay = artwork.code, artwork.underlay.copy()
    origin = code.frame.box[:2]
    covers = cv2.dilate(np.asarray(painted(logo, artwork.size, origin, code.pitch))[..., 3], _FRINGE) > 0
    # A medium has redrawn all but the kept area.
    is_source = resized_mask(code.keep, artwork.size) if code.redraws_all and code.keep is not None else True
    box, ground = region(code.frame.box), code.frame.fill or code.palette.paper
    around = underlay[box][(is_source & ~covers)[box]]
    underlay[is_source & covers] = as_colour(np.median(around, axis=0)) if len(around) else ground
    redrawn = filled(Document((Raster(underlay),), shapes=logo, origin=origin, pitch=code.pitch)).values
    difference = largest_difference(cv2.blur(redrawn, _BLUR), cv2.blur(artwork.underlay, _BLUR))
    is_same = difference.max() <= _MOST_DIFFERENCE and difference[covers].mean() <= _MOST_ON_AVERAGE
    return underlay if is_same else None


def _emptied(original: Original, has_ground: bool) -> Original:
    """The source as it is without its shapes: one pixel, which is clear if the source has any transparency."""
    is_clear = not has_ground and original.alpha is not None and original.alpha.min() < 128
    pixel = np.full((1, 1, 3), 255, np.uint8)
    raster = Raster(pixel, alpha=np.zeros((1, 1), np.uint8) if is_clear else None, dpi=original.raster.dpi)
    return replace(original, pixels=raster.shown(original.background), raster=raster)

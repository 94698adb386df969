"""Transparent paper. The code was drawn on white or on black, and here that ground is taken out again."""

from dataclasses import replace

import cv2
import numpy as np

from ..picture import Pixels
from ..picture.canvas import on_canvas
from ..picture.masks import resized_mask
from ..picture.raster import ColourSpace, Raster, eight_bit, largest_difference
from ..render.media import MEDIA
from ..render.outlines import Shape
from .artwork import Artwork
from .document import Document
from .filling import filled
from .inks import BLACK, ink_values
from .knockout import knocked_out
from .shapes import CaptionShape, NonzeroShape, colours_of

_NOISE = 8  # A pixel within this many levels of the paper is paper.
_EDGE = np.ones((5, 5), np.uint8)  # Anti-aliasing mixes a colour with the paper this far from it.
_FAINT = 64  # At such an edge, a colour within this many levels of the paper is a trace of a stronger one.


def opacity(artwork: Artwork, pixels: Pixels, source: Raster) -> np.ndarray:
    """How much of each pixel of an underlay or a frame is not paper, in uint8."""
    code, medium = artwork.code, MEDIA[artwork.code.medium]
    own = np.full((1, 1), 255, np.uint8) if source.alpha is None else eight_bit(source.alpha)
    is_cut_out, own = own.min() < 128 and not medium.redraws, on_canvas(own, code.frame, (0,))
    least = largest_difference(pixels, np.array(code.palette.paper, np.uint8))
    alpha = np.maximum(own, least)
    if artwork.has_outlines and (is_cut_out or medium.pinpricks):  # The source's own transparency still holds.
        return alpha
    # Under the code, the ground is known only by its colour.
    is_paper = least <= _NOISE
    at_edge = cv2.divide(least, np.maximum(cv2.dilate(least, _EDGE), _FAINT), scale=255) * ~is_paper
    keyed = np.where(cv2.dilate(is_paper.view(np.uint8), _EDGE), at_edge, 255)
    is_kept = is_cut_out or (code.keep is not None and resized_mask(code.keep, artwork.size))
    return np.where(artwork.covered, np.maximum(keyed, own * is_kept), alpha)


def without_paper(document: Document, keeps_logo: bool = False) -> Document:
    """The document with holes for its shapes of paper. Its frames are on the paper, each with its `opacity`.

    With `keeps_logo`, a logo's own shapes stay even if they have the paper's colour.
    """

    def is_paper(shape: Shape) -> bool:
        is_logo = isinstance(shape, NonzeroShape) and not isinstance(shape, CaptionShape)
        return colours_of(shape) == {document.palette.paper} and not (is_logo and keeps_logo)

    holes, frames = tuple(replace(shape, colour=BLACK) for shape in document.shapes if is_paper(shape)), []
    for frame in document.frames:
        assert frame.alpha is not None
        top, values, alpha = np.iinfo(frame.values.dtype).max, frame.values.copy(), frame.alpha
        paper, partly = top * ink_values(document.palette.paper, frame.space, document.palette), alpha % top > 0
        values[partly] = (paper + (values[partly] - paper) * top / alpha[partly, None]).round().clip(0, top)
        if holes:
            mask = Raster(alpha[..., None], ColourSpace("L"))
            alpha = filled(replace(document, frames=(mask,), shapes=holes)).values[..., 0]
        values[alpha == 0] = paper  # A decoder that ignores transparency reads these.
        frames.append(replace(frame, values=values, alpha=alpha))
    is_empty = not any(frame.alpha is not None and frame.alpha.any() for frame in frames)
    return replace(document, frames=tuple(frames), shapes=knocked_out(document.shapes, is_paper), is_ink_alone=is_empty)

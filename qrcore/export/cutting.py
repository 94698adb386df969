"""Bleed: the part of a print that runs past the trim, so that a cut that is slightly off leaves no white edge."""

import math
from dataclasses import replace
from itertools import chain

import cv2
import numpy as np

from ..errors import QrError
from ..picture.raster import Raster
from ..render.media import MEDIA
from ..render.outlines import Contour, Shape, rectangle
from ..symbol.code import Code
from ..symbol.frame import QUIET_ZONE
from .artwork import Artwork
from .document import Cut, Document
from .formats.svg import painted

_UNDER_EDGE = 0.5  # pixels. An opaque shape's bleed starts this far inside the trim, so that no hairline shows.
_MIRRORED = 0.75  # This share of a medium's border is repeated. The picture's strokes may reach into the rest.


def with_bleed(document: Document, code: Code, bleed: float) -> Document:
    """The document with its edge, and the shapes that reach that, continued for `bleed` pixels."""
    margin, depths = math.ceil(round(bleed, 6)), _depths(document, code)
    continued = (_continued(shape, document, margin) for shape in document.shapes)
    return replace(
        document,
        frames=tuple(_padded(frame, margin, depths) for frame in document.frames),
        cut=replace(document.cut, margin=margin, bleed=bleed),
        shapes=(*document.shapes, *(shape for shape in continued if shape.contours)),
        origin=(document.origin[0] + margin, document.origin[1] + margin),
    )


def within_own_bleed(document: Document, artwork: Artwork, bleed: float) -> Document:
    """The document of a picture whose outer `bleed` pixels are already its bleed."""
    scale = document.size[0] / artwork.size[0]
    boxes = np.array(artwork.opaque_boxes) * scale
    if min(boxes[:, :2].min(), (document.size - boxes[:, 2:]).min()) < math.floor(bleed):
        raise QrError(
            "The trim would cut the code's border or its caption, which lies in the picture's bleed. "
            "Make the code smaller, or move it away from the edge."
        )
    return replace(document, cut=Cut(bleed, bleed, document.cut.crop_marks))


def _depths(document: Document, code: Code) -> list[int]:
    """For each side, clockwise from the top: how many of its outermost pixels are mirrored back and forth.

    That is one, except in a medium's textured border, which one pixel would smear into stripes.
    """
    (left, top, right, bottom), (width, height) = code.area, code.frame.size
    strip = round(_MIRRORED * min(code.frame.quiet_zone, QUIET_ZONE) * document.pitch)
    edges = (np.rot90(document.picture.values, turn)[0] for turn in range(4))
    return [
        strip if MEDIA[code.medium].redraws and gap == 0 and (edge != edge[0]).any() else 1
        for gap, edge in zip((top, width - right, height - bottom, left), edges, strict=True)
    ]


def _padded(frame: Raster, margin: int, depths: list[int]) -> Raster:
    def pad(array: np.ndarray) -> np.ndarray:
        padded = cv2.copyMakeBorder(array, margin, margin, margin, margin, cv2.BORDER_REPLICATE)
        for turn, depth in enumerate(depths):
            side = np.rot90(padded, turn)
            side[:margin] = side[margin + np.pad(np.arange(depth), (margin, 0), "symmetric")[:margin]]
        return padded

    return replace(
        frame, values=np.atleast_3d(pad(frame.values)), alpha=None if frame.alpha is None else pad(frame.alpha)
    )


def _continued(shape: Shape, document: Document, margin: int) -> Shape:
    """Rectangles outside the picture, beside each stretch of its edge that the shape covers."""
    points = np.concatenate([np.empty((0, 4, 2)), *shape.contours]) * document.pitch + document.origin
    reaches = {False: (points < 1).any((0, 1)), True: (points + 1 > document.size).any((0, 1))}
    sides = ((axis, is_far) for axis in (0, 1) for is_far in (False, True) if reaches[is_far][axis])
    contours = chain.from_iterable(_beside_edge(shape, document, margin, *side) for side in sides)
    return replace(shape, contours=tuple((one - document.origin) / document.pitch for one in contours))


def _beside_edge(shape: Shape, document: Document, margin: int, axis: int, is_far: bool) -> list[Contour]:
    """In pixels. `axis` is 0 for the left or right edge, and 1 for the top or bottom, whose bleed takes the corners."""
    edge, length = document.size[axis] * is_far, document.size[1 - axis]
    size, origin = list(document.size), list(document.origin)
    size[axis], origin[axis] = 1, origin[axis] - edge + is_far
    line = painted([replace(shape, opacity=1)], (size[0], size[1]), (origin[0], origin[1]), document.pitch)
    is_covered = np.asarray(line)[..., 3].ravel() > 127
    ends = np.flatnonzero(np.diff(is_covered, prepend=False, append=False)).astype(float)
    inside = _UNDER_EDGE * (shape.opacity == 1)
    past = margin if axis else -inside  # The four sides are one path, in which an overlap would be a hole.
    ends = np.select([ends == 0, ends == length], [-past, length + past], ends)
    low, high = (edge - inside, edge + margin) if is_far else (-margin, inside)
    boxes = (rectangle(low, start, high, stop) for start, stop in ends.reshape(-1, 2))
    return [box[::-1, ::-1, ::-1] if axis else box for box in boxes]  # With x and y swapped, it still runs clockwise.

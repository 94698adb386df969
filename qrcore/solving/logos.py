"""Preparing a logo for its code: a margin if it is cropped tightly, and its ground in the colours that were named."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..options.making import Colours
from ..picture import Mask, Pixels
from ..picture.files import MOST_PIXELS
from ..picture.masks import with_kept
from ..picture.palette import artwork_palette, luma_of, named_colours
from ..picture.resize import resize, within
from ..subject.artwork import flat_artwork
from ..symbol.frame import Box, Colour, region

MARGIN_NOTE = "The picture was given a margin in its ground colour, so that the code lies around the logo."

_SIDE = 384  # The logo is measured on a copy of at most this size.
_MOST_COLOURS, _LEAST_SHARE = 4, 0.01  # A logo has at most this many colours that each cover this share of it.
_MOST_OF_EDGE = 0.35  # Artwork that covers more of the picture's edge is an illustration, and is not shrunk.
_TOO_LARGE = 0.25  # A logo that covers more of the symbol's square than this cannot be locked.
_AREA, _WIDTH = 0.11, 0.62  # With the margin, it covers at most these shares of that square and of its side.


@dataclass(frozen=True)
class Margin:
    sides: Box  # its width in pixels on the left, at the top, on the right and at the bottom
    ground: Colour

    def around(self, array: np.ndarray, fill: tuple[int, ...]) -> np.ndarray:
        left, top, right, bottom = self.sides
        return cv2.copyMakeBorder(array, top, bottom, left, right, cv2.BORDER_CONSTANT, value=fill)

    def around_mask(self, mask: Mask | None, size: tuple[int, int]) -> Mask | None:
        """A mask of any size, over a picture of `size`."""
        return None if mask is None else self.around(resize(mask, size), (0,))


def margin_for(pixels: Pixels) -> Margin | None:
    """The margin that makes a square with room around a logo. None if the picture is no logo, or has room already."""
    artwork = flat_artwork(pixels)
    if artwork is None or sum(share >= _LEAST_SHARE for share in artwork.shares) > _MOST_COLOURS:
        return None
    mark = artwork.mark(within(pixels, _SIDE))
    if not mark.any() or np.r_[mark[0], mark[-1], mark[:, 0], mark[:, -1]].mean() > _MOST_OF_EDGE:
        return None
    size = np.array(pixels.shape[1::-1])
    scale = size.max() / max(mark.shape)
    area = np.count_nonzero(mark) * scale**2
    # How far the logo reaches from the picture's middle, which stays the middle of the code.
    reach = np.abs((np.argwhere(mark)[:, ::-1] + 0.5) * scale - size / 2).max()
    if area <= _TOO_LARGE * size.min() ** 2 and 2 * reach <= size.min():
        return None
    side = int(max((area / _AREA) ** 0.5, 2 * reach / _WIDTH, size.max()))
    if side**2 > MOST_PIXELS / 2:
        return None
    (left, top), (right, bottom) = ((side - size) // 2).tolist(), ((side - size + 1) // 2).tolist()
    return Margin((left, top, right, bottom), artwork.ground)


def on_named_ground(pixels: Pixels, box: Box, colours: Colours, keep: np.ndarray | None) -> Pixels:
    """Under the symbol, flat artwork's ground takes the code's nearer colour, so that no third colour shows."""
    square = pixels[region(box)]
    if not any(named_colours(colours)) or (artwork := flat_artwork(square)) is None:
        return pixels
    palette = artwork_palette(artwork.palette, artwork.ground, colours)
    ground = min(palette.paper, palette.ink, key=lambda colour: abs(float(luma_of(colour) - luma_of(artwork.ground))))
    result = pixels.copy()
    result[region(box)] = artwork.on_ground(square, ground)
    return with_kept(result, pixels, keep)

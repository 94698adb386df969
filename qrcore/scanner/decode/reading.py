"""Reading the codes in a picture of any size, as it is and from further away."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...picture import Pixels
from ...picture.memo import remembered
from ...picture.resize import scaled, within
from ...symbol.frame import QUIET_ZONE, region
from .camera import to_grey
from .decoders import Decoder, Read, zxing

_LONGEST = 65535  # pixels: zxing-cpp refuses a longer side
_NEAREST = 3000  # the nearest view's longer side, in pixels. It resolves version 40 over a quarter of the picture
_FARTHEST = 120  # the farthest view's shorter side, in pixels
_STEP = 0.6  # the size of each view, as a share of the one before


@remembered
def as_it_is(grey: np.ndarray, decoder: Decoder) -> list[Read]:
    """What `decoder` reads when it is given the file itself, as a web page's or an app's "scan from image" is."""
    return _read_in(decoder, within(grey, _LONGEST), grey)


def distances(grey: np.ndarray) -> Iterator[np.ndarray]:
    """The picture at smaller and smaller sizes, as if from further away. A tiny picture is also tried enlarged."""
    view = within(grey, _NEAREST)
    yield view
    if max(view.shape) < 3 * _FARTHEST:
        yield scaled(view, 2)
    while min(view.shape) * _STEP >= _FARTHEST:
        view = scaled(view, _STEP)
        yield view


def read_anywhere(decoder: Decoder, grey: np.ndarray) -> list[Read]:
    """Every code that `decoder` reads in the file itself or at any distance, once each, the file's own reads first."""
    reads = as_it_is(grey, decoder)
    for view in distances(grey):
        for new in [] if view is grey else _read_in(decoder, view, grey):
            if not any(old.text == new.text and old.overlaps(new.corners) for old in reads):
                reads.append(new)
    return reads


def _read_in(decoder: Decoder, view: np.ndarray, grey: np.ndarray) -> list[Read]:
    """The reads of a resized `view` of `grey`, in the coordinates of `grey`."""
    return [replace(read, corners=read.corners * (max(grey.shape) / max(view.shape))) for read in decoder(view)]


def framed(grey: np.ndarray, read: Read) -> np.ndarray:
    """The code, its quiet zone and a little more, as a person would frame one code of a poster."""
    margin = 2 * QUIET_ZONE * read.pitch
    corners = np.r_[read.corners.min(0) - margin, read.corners.max(0) + margin]
    return grey[region(tuple(corners.clip(0).astype(int).tolist()))]


def codes_in(pixels: Pixels) -> list[Read]:
    """The readable codes in a picture. The answer does not depend on which optional decoders are installed."""
    return read_anywhere(zxing, to_grey(pixels))

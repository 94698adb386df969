"""Reading the codes in a picture of any size, as someone who moves the phone until it reads."""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from ...picture import Pixels
from ...picture.resize import resize, scaled, within
from ...symbol.frame import QUIET_ZONE, region
from .camera import to_grey
from .decoders import Decoder, Read, texts, zxing

_LONGEST = 3000  # pixels that a decoder is given: a version 40 symbol over a quarter of the picture still reads
_LONGEST_FOR_ZXING = 65535
_SHORTEST = 120


def distances(grey: np.ndarray) -> Iterator[np.ndarray]:
    """The picture as it is, then from further and further away."""
    view = within(grey, _LONGEST)
    yield view
    if max(view.shape) < 3 * _SHORTEST:
        yield scaled(view, 2)
    while min(view.shape) * 0.6 >= _SHORTEST:
        view = scaled(view, 0.6)
        yield view


def read_anywhere(decoder: Decoder, grey: np.ndarray) -> list[Read]:
    """What `decoder` reads at the nearest distance where it reads anything, in the picture's own coordinates."""
    reads: list[Read] = []
    for view in distances(grey):
        if reads := [replace(read, corners=read.corners * max(grey.shape) / max(view.shape)) for read in decoder(view)]:
            break
    return reads + [read for read in _in_fine_detail(decoder, grey) if read.text not in {one.text for one in reads}]


def as_it_is(decoder: Decoder, grey: np.ndarray) -> set[str]:
    """What `decoder` reads when it is given the file, with no camera between."""
    return texts(decoder, next(distances(grey))) | {read.text for read in _in_fine_detail(decoder, grey)}


def _in_fine_detail(decoder: Decoder, grey: np.ndarray) -> list[Read]:
    """Codes too small to outlast the shrinking of a large picture. Only zxing-cpp is fast enough for all of it."""
    return decoder(grey) if decoder is zxing and _LONGEST < max(grey.shape) <= _LONGEST_FOR_ZXING else []


def framed(grey: np.ndarray, read: Read) -> np.ndarray:
    """The code, its quiet zone and a little more, as a person would frame one in a poster."""
    margin = 2 * QUIET_ZONE * read.pitch
    corners = np.r_[read.corners.min(0) - margin, read.corners.max(0) + margin]
    return grey[region(tuple(corners.clip(0).astype(int).tolist()))]


def without_other_codes(pixels: Pixels, text: str) -> tuple[Pixels, list[str]]:
    """The picture with every code of another text put out of use, so that a result reads as `text` alone.

    With it, the text of each code that was found, `text` included.
    """
    reads = read_anywhere(zxing, to_grey(pixels))
    for read in reads:
        if read.text != text:
            pixels = _without_finders(pixels, read)
    return pixels, [read.text for read in reads]


def _without_finders(pixels: Pixels, read: Read) -> Pixels:
    """Only they are blurred, since the rest of a picture code is someone's artwork."""
    coarse = cv2.GaussianBlur(scaled(pixels, min(2 / read.pitch, 1)), (0, 0), 4)  # two modules: no finder survives it
    unit = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)
    to_picture = cv2.getPerspectiveTransform(unit * read.modules, read.corners.astype(np.float32))
    inside = np.zeros(pixels.shape[:2], np.uint8)
    for corner in unit[[0, 1, 3]]:
        outline = cv2.perspectiveTransform((corner * (read.modules - 7) + 9 * unit - 1)[None], to_picture)
        cv2.fillConvexPoly(inside, outline.round().astype(np.int32), 1)
    return np.where(inside[..., None], resize(coarse, pixels.shape[1::-1]), pixels)

"""Reading the codes in a picture of any size, as someone who moves the phone until it reads."""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from ..picture import Pixels
from ..picture.resize import resize, scaled, within
from ..symbol.frame import QUIET_ZONE, region
from .camera import to_grey
from .decoders import Decoder, Read, texts, zxing

_LONGEST = 3000  # pixels that a decoder is given: a version 40 symbol over a quarter of the picture still reads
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
    for view in distances(grey):
        if reads := decoder(view):
            return [replace(read, corners=read.corners * max(grey.shape) / max(view.shape)) for read in reads]
    return []


def as_it_is(decoder: Decoder, grey: np.ndarray) -> set[str]:
    """What `decoder` reads when it is given the file, with no camera between."""
    return texts(decoder, next(distances(grey)))


def framed(grey: np.ndarray, read: Read) -> np.ndarray:
    """The code, its quiet zone and a little more, as a person would frame one in a poster."""
    margin = 2 * QUIET_ZONE * read.pitch
    corners = np.r_[read.corners.min(0) - margin, read.corners.max(0) + margin]
    return grey[region(tuple(corners.clip(0).astype(int).tolist()))]


def without_other_codes(pixels: Pixels, text: str) -> Pixels:
    """The picture with every readable code of another text blurred away, so that a result reads as `text` alone."""
    for read in read_anywhere(zxing, to_grey(pixels)):
        if read.text != text:
            pixels = _blurred(pixels, read)
    return pixels


def _blurred(pixels: Pixels, read: Read) -> Pixels:
    pitch = read.pitch
    coarse = cv2.GaussianBlur(scaled(pixels, min(2 / pitch, 1)), (0, 0), 4)  # two modules: no finder survives it
    inside = np.zeros(pixels.shape[:2], np.uint8)
    outline = read.corners.round().astype(np.int32)
    cv2.fillConvexPoly(inside, outline, 1)
    cv2.polylines(inside, [outline], True, 1, max(round(pitch), 1))
    return np.where(inside[..., None], resize(coarse, pixels.shape[1::-1]), pixels)

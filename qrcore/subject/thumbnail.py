"""Small copies of a picture for analysis, made in a time that does not depend on the picture's size."""

import cv2
import numpy as np

from ..picture import Pixels

_OVERSAMPLING = 2  # Each thumbnail pixel averages this many samples in each direction.


def thumbnail(pixels: Pixels, side: int) -> Pixels:
    """Return the picture at about `side` x `side` pixels in area, with its shape kept. It is never enlarged."""
    width, height = _reduced_size(pixels, side)
    if pixels.shape[1] > _OVERSAMPLING * width and pixels.shape[0] > _OVERSAMPLING * height:
        pixels = cv2.resize(pixels, (_OVERSAMPLING * width, _OVERSAMPLING * height), interpolation=cv2.INTER_LINEAR)
    return cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA)


def samples(pixels: Pixels, side: int) -> Pixels:
    """Return a grid of the picture's own pixels at a thumbnail's size. No colours are mixed."""
    return cv2.resize(pixels, _reduced_size(pixels, side), interpolation=cv2.INTER_NEAREST)


def _reduced_size(pixels: Pixels, side: int) -> tuple[int, int]:
    height, width = pixels.shape[:2]
    scale = min(side / np.sqrt(width * height), 1)
    return max(round(width * scale), 1), max(round(height * scale), 1)

"""Correcting the few pixels at a module's centre, for decoders that are given the file itself.

A camera blurs fine texture away, but such a decoder takes each module from one pixel, which a brush stroke or a hair
can put on the wrong side of its threshold. A stronger drawing hardly helps with that.
"""

import cv2
import numpy as np

from ..picture import Pixels
from ..picture.masks import resized_mask
from ..scanner.decode.camera import to_grey
from ..symbol.code import Code
from .scene import locked_modules

_LARGEST_PITCH = 24  # With larger modules, zxing-cpp reads its own copy at a third of the size, where texture is gone.
_BLOCK, _WINDOW, _EVEN = 8, 5, 24  # zxing-cpp's binariser: pixels a block, blocks averaged, and a range that it ignores
_MARGIN = 14  # levels by which a centre should clear the threshold, which covers a GIF's palette
_WIDE_FROM = 9  # From this pitch, a pinprick is 3 pixels wide and not 2, since the grid is found less exactly.


def with_pinpricks(pixels: Pixels, code: Code) -> Pixels:
    """Move, in place, the central pixels of data modules that would misread. Locked and kept areas are left alone."""
    if code.pitch > _LARGEST_PITCH or code.palette.flat or code.frame.corners is not None:
        return pixels
    size, (left, top, _, _) = code.symbol.size, code.frame.box
    free = ~code.symbol.solid
    if code.lock is not None:
        free = free & ~code.lock.given_up & ~locked_modules(code.lock.area, size)
    width = 3 if code.pitch >= _WIDE_FROM else 2
    offsets = (
        (((np.arange(size) + 0.5) * code.pitch - width / 2).round()[:, None] + np.arange(width)).astype(int).ravel()
    )
    centres, module = np.ix_(top + offsets, left + offsets), np.ix_(*(np.arange(size).repeat(width),) * 2)
    free = free[module]
    if code.keep is not None:
        free &= ~resized_mask(code.keep, code.frame.size)[centres]
    grey = to_grey(pixels)
    sign = np.where(code.symbol.modules ^ code.inverted, -1, 1)[module]
    thresholds = _thresholds(grey)[centres[0] // _BLOCK, centres[1] // _BLOCK]
    shortfall = np.nan_to_num(_MARGIN - sign * (grey[centres] - thresholds)).clip(0) * free
    pixels[centres] = (pixels[centres] + (sign * shortfall)[..., None]).round().clip(0, 255)
    return pixels


def _thresholds(grey: np.ndarray) -> np.ndarray:
    """zxing-cpp's threshold for each block, or NaN where no block nearby has any contrast."""
    padded = np.pad(grey, [(0, -side % _BLOCK) for side in grey.shape], mode="edge")
    block = np.ones((_BLOCK, _BLOCK), np.uint8)
    low, high = (
        extreme(padded, block, anchor=(0, 0))[::_BLOCK, ::_BLOCK].astype(np.float32)
        for extreme in (cv2.erode, cv2.dilate)
    )
    counts = (high - low > _EVEN).astype(np.float32)
    total, count = (cv2.blur(field, (_WINDOW, _WINDOW)) for field in (counts * (low + high) / 2, counts))
    return np.divide(total, count, out=np.full_like(total, np.nan), where=count > 1e-3)

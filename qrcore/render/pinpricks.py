"""Pinpricks: corrections to the few pixels at a module's centre, for decoders that are given the file itself.

A camera blurs fine texture away, but such a decoder takes each module from one pixel, which a brush stroke or a hair
can put on the wrong side of its threshold. A stronger drawing hardly helps with that.
"""

from dataclasses import replace

import cv2
import numpy as np

from ..picture import Pixels
from ..picture.masks import resized_mask
from ..picture.resize import resize
from ..scanner.decode.camera import to_grey
from ..symbol.code import Code
from ..symbol.frame import region
from .drawing import Rendering
from .media import MEDIA
from .scene import locked_modules

_LARGEST_PITCH = 24  # With larger modules, zxing-cpp reads its own copy at a third of the size, where texture is gone.
_BLOCK, _WINDOW = 8, 5  # zxing-cpp and jsQR average blocks of this many pixels, over a window of this many blocks.
_EVEN = 24  # zxing-cpp skips a block that spans no more than this many levels.
_MARGIN = 14  # A centre should clear the threshold by this many levels, which allows for a GIF's palette.
_CALM_RANGE = 8  # A pinprick moves a pixel by at most the range of its block, less this many levels.
_WIDE_FROM = 9  # From this pitch, a pinprick is 3 pixels wide and not 2, since the grid is found less exactly.


def with_pinpricks(rendering: Rendering) -> Rendering:
    """The rendering with pinpricks. They go into its underlay too, so that a vector file has them."""
    if not _takes_pinpricks(rendering.code):
        return rendering
    box = region(rendering.code.frame.box)
    pixels, underlay = add_pinpricks(rendering.pixels.copy(), rendering.code), rendering.underlay.copy()
    moves = cv2.subtract(pixels[box], rendering.pixels[box], dtype=cv2.CV_16S)
    underlay[box] = cv2.add(underlay[box], moves, dtype=cv2.CV_8U)
    return replace(rendering, pixels=pixels, underlay=underlay)


def add_pinpricks(pixels: Pixels, code: Code) -> Pixels:
    """Move, in place, the central pixels of data modules that would misread. Locked and kept areas are left alone."""
    if not _takes_pinpricks(code):
        return pixels
    size, (left, top, _, _) = code.symbol.size, code.frame.box
    free = ~code.symbol.solid
    if code.lock is not None:
        free = free & ~code.lock.given_up & ~locked_modules(code.lock.area, size)
    if code.faces is not None:
        free = free & ~locked_modules(code.faces, size)
    width = 3 if code.pitch >= _WIDE_FROM else 2
    starts = ((np.arange(size) + 0.5) * code.pitch - width / 2).round().astype(int)
    offsets = (starts[:, None] + np.arange(width)).ravel()
    centres, module = np.ix_(top + offsets, left + offsets), np.ix_(*(np.arange(size).repeat(width),) * 2)
    free = free[module]
    if code.keep is not None:
        free &= ~resized_mask(code.keep, code.frame.size)[centres]
    grey = to_grey(pixels)
    sign = np.where(code.shown_dark, -1, 1)[module]
    blocks = centres[0] // _BLOCK, centres[1] // _BLOCK
    zxing, jsqr, contrast = (field[blocks] for field in _thresholds(grey))
    shortfall = np.nan_to_num(_MARGIN - sign * (grey[centres] - np.stack([zxing, jsqr]))).clip(0)
    # A pinprick shows on calm ground, so it moves a pixel no further than the pixels around it vary.
    shortfall = np.minimum(shortfall.max(0), (contrast - _CALM_RANGE).clip(0)) * free
    pixels[centres] = (pixels[centres] + (sign * shortfall)[..., None]).round().clip(0, 255)
    return pixels


def _takes_pinpricks(code: Code) -> bool:
    return code.pitch <= _LARGEST_PITCH and MEDIA[code.medium].pinpricks and code.frame.corners is None


def _thresholds(grey: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each block: zxing-cpp's threshold, jsQR's, and the block's range. The first is NaN in wide even areas."""
    padded = np.pad(grey, [(0, -side % _BLOCK) for side in grey.shape], mode="edge")
    block = np.ones((_BLOCK, _BLOCK), np.uint8)
    low, high = (
        extreme(padded, block, anchor=(0, 0))[::_BLOCK, ::_BLOCK].astype(np.float32)
        for extreme in (cv2.erode, cv2.dilate)
    )
    counts = (high - low > _EVEN).astype(np.float32)
    total, count = (cv2.blur(field, (_WINDOW, _WINDOW)) for field in (counts * (low + high) / 2, counts))
    zxing = np.divide(total, count, out=np.full_like(total, np.nan), where=count > 1e-3)
    return zxing, cv2.blur(resize(padded, low.shape[::-1]).astype(np.float32), (_WINDOW, _WINDOW)), high - low

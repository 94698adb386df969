"""Pinpricks: corrections to the few pixels at a module's centre, for decoders that are given the file itself.

A camera blurs fine texture away, but such a decoder takes each module from one pixel, which a brush stroke or a hair
can put on the wrong side of its threshold. A stronger drawing hardly helps with that.
"""

from dataclasses import replace

import cv2
import numpy as np

from ..picture import Pixels
from ..picture.masks import resized_mask
from ..scanner.decode.camera import to_grey
from ..symbol.code import Code
from ..symbol.frame import region
from .drawing import Rendering
from .media import MEDIA
from .scene import locked_modules

_LARGEST_PITCH = 24  # With larger modules, zxing-cpp reads its own copy at a third of the size, where texture is gone.
_WINDOW = 40  # zxing-cpp and jsQR compare a pixel with about the mean of a square this many pixels wide.
_MARGIN = 14  # A centre should clear the threshold by this many levels, which allows for a GIF's palette.
_NEAR, _CALM_RANGE = 7, 8  # A pixel moves by at most the range of a square this wide, less this many levels.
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
    shortfall = _MARGIN - sign * (grey[centres] - cv2.blur(grey, (_WINDOW, _WINDOW))[centres].astype(int))
    # A pinprick shows on calm ground, so it moves a pixel no further than the pixels around it vary.
    variation = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((_NEAR, _NEAR), np.uint8))[centres].astype(int)
    shortfall = np.minimum(shortfall, variation - _CALM_RANGE).clip(0) * free
    pixels[centres] = (pixels[centres] + (sign * shortfall)[..., None]).clip(0, 255)
    return pixels


def _takes_pinpricks(code: Code) -> bool:
    return code.pitch <= _LARGEST_PITCH and MEDIA[code.medium].pinpricks and code.frame.corners is None

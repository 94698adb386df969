"""The canvas: the picture kept whole, enlarged only if too small to scan, extended only for the quiet zone."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from ..errors import QrError
from ..symbol.code import Code
from ..symbol.frame import QUIET_ZONE, Box, Frame, region
from . import Pixels
from .files import MOST_PIXELS
from .resize import resize, within

LEAST_PITCH = 5  # pixels a module, below which a picture is enlarged
_ENLARGED_PITCH, _SMALL = 10, 1200  # what it is enlarged to, as long as its side stays within so many pixels
_EXTENSION_STEP = 4  # so that a picture that suits a VAE's 8 pixels gives a canvas that does
_LATENT_CELL = 8  # pixels that a sampler may have trimmed off either side
_BACKDROP_SIDE = 48  # the extension keeps only the colours that survive this size


def frames(size: tuple[int, int], boxes: Sequence[Box], modules: Sequence[int]) -> list[Frame]:
    """One canvas for pictures of one `size`, each with a symbol of so many `modules` across in its box."""
    pitch = min((box[2] - box[0]) / n for box, n in zip(boxes, modules, strict=True))
    scale = int(np.ceil(LEAST_PITCH / pitch))
    if scale > 1:
        scale = max(min(int(np.ceil(_ENLARGED_PITCH / pitch)), _SMALL // max(size)), scale)
    width, height = size[0] * scale, size[1] * scale
    placed = np.array(boxes) * scale
    zones = QUIET_ZONE * (placed[:, 2] - placed[:, 0]) / np.array(modules)
    gaps = np.c_[placed[:, :2], (width, height) - placed[:, 2:]]
    lacking = (np.floor(zones)[:, None] - gaps).max(0).clip(0)
    left, top, right, bottom = (int(side) for side in np.ceil(lacking / _EXTENSION_STEP) * _EXTENSION_STEP)
    canvas = (left + width + right, top + height + bottom)
    if scale > 1 and canvas[0] * canvas[1] > MOST_PIXELS:
        raise QrError(
            f"The code would have {pitch:.2g} pixels a module, and a picture enlarged to scan would pass "
            f"{MOST_PIXELS // 10**6} megapixels. Give the code a larger share of the picture, or shorten the text."
        )
    picture = (left, top, left + width, top + height)
    return [Frame(canvas, tuple((box + (left, top) * 2).tolist()), picture, size) for box in placed]


def fit(pixels: Pixels, frame: Frame) -> Pixels:
    """The picture on its canvas. An extension carries on the colours at the picture's edge, out of focus."""
    left, top, right, bottom = frame.picture
    pixels = resize(pixels, (right - left, bottom - top))
    if frame.picture == (0, 0, *frame.size):
        return pixels
    canvas = cv2.copyMakeBorder(pixels, top, frame.size[1] - bottom, left, frame.size[0] - right, cv2.BORDER_REFLECT)
    backdrop = within(canvas, round(_BACKDROP_SIDE * max(frame.size) / frame.side))
    canvas = cv2.resize(cv2.GaussianBlur(backdrop, (0, 0), 1.5), frame.size, interpolation=cv2.INTER_LINEAR)
    canvas[region(frame.picture)] = pixels
    return canvas


def align(pixels: Pixels, code: Code) -> tuple[Pixels, Code]:
    """A picture and a code on one canvas. The picture is that canvas at any scale, or the one that was solved."""
    size, frame = (pixels.shape[1], pixels.shape[0]), code.frame
    if size == frame.size:
        return pixels, code
    if size == frame.source:
        return fit(pixels, frame), code
    scale = size[0] / frame.size[0]
    if (
        abs(frame.size[1] * scale - size[1]) > max(1 + scale, _LATENT_CELL * max(size) / size[0])
        or code.pitch * scale < 3
    ):
        raise QrError(
            f"The picture is {size[0]} x {size[1]} pixels, but the code was solved for a canvas of "
            f"{frame.size[0]} x {frame.size[1]}. Use the solver's fitted picture, or solve again for this one."
        )
    left, top, side = (round(length * scale) for length in (*frame.box[:2], frame.side))
    return pixels, replace(code, frame=Frame(size, (left, top, left + side, top + side), (0, 0, *size), size))

"""The canvas: the picture kept whole, enlarged only if too small to scan, extended only for the quiet zone."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from ..errors import QrError
from ..symbol.code import Code
from ..symbol.frame import LEAST_PITCH, QUIET_ZONE, Box, Frame
from . import Pixels
from .files import MOST_PIXELS
from .masks import resized_mask
from .resize import resize, scaled

GOOD_PITCH = 5  # A picture that leaves a module fewer pixels than this is enlarged.
_ENLARGED_PITCH, _SMALL = 10, 1200  # It is enlarged to this pitch, if its side then stays within this many pixels.
_EXTENSION_STEP = 4  # Borders are multiples of this, so equal ones keep the sides multiples of 8, as a VAE needs.
_MOST_CUT_OFF = 4  # A picture this many times its canvas in area is enlarged only where it shows, to save memory.
_LATENT_CELL = 8  # A diffusion sampler may have trimmed up to this many pixels off a side.


def frames(
    size: tuple[int, int],
    boxes: Sequence[Box],
    modules: Sequence[int],
    extend: bool = True,
    least_pitch: int = GOOD_PITCH,
    quiet_zone: int = QUIET_ZONE,
    crop: bool = False,
) -> list[Frame]:
    """A frame for each picture of a batch, all on one size of canvas. Each has a symbol `modules` across in its box.

    Without `extend` the canvas is the picture itself, so the boxes must already leave room for the quiet zone.
    With `crop` it ends at the quiet zone, even where the picture goes on.
    """
    pitch = min((box[2] - box[0]) / n for box, n in zip(boxes, modules, strict=True))
    if not extend:
        if pitch < LEAST_PITCH:
            raise QrError(
                f"The code would have {pitch:.2g} pixels per module, and needs {LEAST_PITCH}. "
                "Let the picture be extended, give the code a larger share of it, or shorten the text."
            )
        return [Frame.around(size, box, quiet_zone) for box in boxes]
    scale = int(np.ceil(least_pitch / pitch))
    if scale > 1:
        scale = max(min(int(np.ceil(_ENLARGED_PITCH / pitch)), _SMALL // max(size)), scale)
    width, height = size[0] * scale, size[1] * scale
    placed = np.array(boxes) * scale
    zones = quiet_zone * (placed[:, 2] - placed[:, 0]) / np.array(modules)
    gaps = np.c_[placed[:, :2], (width, height) - placed[:, 2:]]
    lacking = (np.floor(zones)[:, None] - gaps).max(0)
    borders = lacking if crop else np.ceil(lacking.clip(0) / _EXTENSION_STEP) * _EXTENSION_STEP
    left, top, right, bottom = (int(side) for side in borders)
    canvas = (left + width + right, top + height + bottom)
    if scale > 1 and canvas[0] * canvas[1] > MOST_PIXELS:
        raise QrError(
            f"The code would have {pitch:.2g} pixels per module, and enlarging the picture would take it over "
            f"{MOST_PIXELS // 10**6} megapixels. Give the code a larger share of the picture, or shorten the text."
        )
    picture = (left, top, left + width, top + height)
    placed += (left, top) * 2
    return [Frame(canvas, tuple(box.tolist()), picture, size, quiet_zone=quiet_zone) for box in placed]


def fit(pixels: Pixels, frame: Frame) -> Pixels:
    """The picture on its canvas."""
    return on_canvas(pixels, frame, frame.fill)


def fit_mask(mask: np.ndarray, frame: Frame) -> np.ndarray:
    """A bool mask of the picture, at any size, on the canvas."""
    return on_canvas(resized_mask(mask, _picture_size(frame)).view(np.uint8), frame, (0,)).view(bool)


def on_canvas(array: np.ndarray, frame: Frame, fill: tuple[int, ...] | None) -> np.ndarray:
    """An array over the picture, at any size, where the picture lies on the canvas. What lies past that is cut off."""
    left, top, right, bottom = np.clip(frame.picture, 0, frame.size * 2).tolist()
    size, offset = _picture_size(frame), np.subtract(frame.picture[:2], (left, top))
    if size[0] * size[1] > _MOST_CUT_OFF * (right - left) * (bottom - top) and size[0] > array.shape[1]:
        scale = np.divide(size, array.shape[1::-1])
        matrix = np.c_[np.diag(scale), offset + (scale - 1) / 2]
        array = cv2.warpAffine(array, matrix, (right - left, bottom - top), None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE)
    else:
        array = resize(array, size)[-offset[1] :, -offset[0] :][: bottom - top, : right - left]
    if (right - left, bottom - top) == frame.size:
        return array
    borders = top, frame.size[1] - bottom, left, frame.size[0] - right
    if fill is None:
        return cv2.copyMakeBorder(array, *borders, cv2.BORDER_REPLICATE)
    return cv2.copyMakeBorder(array, *borders, cv2.BORDER_CONSTANT, value=fill)


def under(
    array: np.ndarray, box: Box, size: tuple[int, int], side: int, fill: tuple[int, ...] | None = (0,)
) -> np.ndarray:
    """The part of an array over a picture of `size` that lies under a symbol's `box`, as a square of `side`."""
    picture = np.round(np.subtract((0, 0, *size), box[:2] * 2) * side / (box[2] - box[0])).astype(int)
    return on_canvas(array, Frame((side, side), (0, 0, side, side), tuple(picture.tolist()), size), fill)


def align(pixels: Pixels, code: Code) -> tuple[Pixels, Code]:
    """Put a picture and a code on one canvas. `pixels` is the picture that was solved, or its canvas at any scale."""
    size, frame = (pixels.shape[1], pixels.shape[0]), code.frame
    if size == frame.size:
        return pixels, code
    if size == frame.source:
        return fit(pixels, frame), code
    scale = size[0] / frame.size[0]
    if (
        abs(frame.size[1] * scale - size[1]) > max(1 + scale, _LATENT_CELL * max(size) / size[0])
        or code.pitch * scale < LEAST_PITCH
    ):
        raise QrError(
            f"The picture is {size[0]} x {size[1]} pixels, but the code was solved for a canvas of "
            f"{frame.size[0]} x {frame.size[1]}. Use the solver's fitted picture, or solve again for this one."
        )
    return pixels, rescaled(code, scale, size)


def rescaled(code: Code, scale: float, size: tuple[int, int], origin: tuple[int, int] = (0, 0)) -> Code:
    """The code on a canvas of `size` that shows its own canvas from `origin` on, enlarged by `scale`."""
    side = round(code.frame.side * scale)
    left, top = (round((code.frame.box[axis] - origin[axis]) * scale) for axis in (0, 1))
    return replace(code, frame=Frame.around(size, (left, top, left + side, top + side), code.frame.quiet_zone))


def reframed(canvas: Pixels, old: Frame, new: Frame) -> Pixels:
    """The canvas of `old` resampled so that its picture lies exactly where `new` has it."""
    scale = np.divide(_picture_size(new), _picture_size(old))
    finer = int(np.ceil(1 / scale.min()))  # Warping does not average, so a reduction is left to `resize`.
    shift = finer * (new.picture[:2] - scale * old.picture[:2] + scale / 2) - 0.5
    size = finer * new.size[0], finer * new.size[1]
    matrix = np.c_[np.diag(finer * scale), shift]
    return resize(cv2.warpAffine(canvas, matrix, size, None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE), new.size)


def shrunk(canvas: Pixels, code: Code, pitch: float) -> tuple[Pixels, Code]:
    """The canvas and its code, reduced if they have more pixels per module than `pitch`."""
    if code.pitch <= pitch:
        return canvas, code
    small = scaled(canvas, pitch / code.pitch)
    return small, replace(code, frame=code.frame.moved((0, 0), (small.shape[1], small.shape[0]), pitch / code.pitch))


def _picture_size(frame: Frame) -> tuple[int, int]:
    left, top, right, bottom = frame.picture
    return right - left, bottom - top

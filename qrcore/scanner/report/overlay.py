"""Drawing a diagnosis on its picture."""

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ...picture import Pixels
from ..decode.decoders import UNIT_SQUARE

# The marks differ in shape too, for people who cannot tell the colours apart.
_RED, _AMBER, _GREEN, _PANEL = (225, 20, 40), (255, 190, 0), (30, 130, 70), (35, 35, 40)
_DIAMOND = np.array([(0.5, 0.15), (0.85, 0.5), (0.5, 0.85), (0.15, 0.5)])
_SUBPIXEL_BITS = 4


def draw_overlay(
    pixels: Pixels, to_picture: np.ndarray, size: int, wrong: np.ndarray, weak: np.ndarray, correction_left: float
) -> Pixels:
    """Red squares on `wrong` modules, amber diamonds on `weak` ones, and a gauge along the bottom.

    `wrong` and `weak` hold a (row, column) for each module. `to_picture` is the homography from modules to pixels.
    """

    def outlines(modules: np.ndarray, shape: np.ndarray) -> list[np.ndarray]:
        points = (modules[:, None, ::-1] + shape).astype(np.float64)
        placed = cv2.perspectiveTransform(points, to_picture) - 0.5 if len(points) else points
        return list((placed * 2**_SUBPIXEL_BITS).round().astype(np.int32))

    overlay = cv2.convertScaleAbs(pixels, alpha=0.6, beta=50)  # washed out, so that the marks stand out
    symbol = outlines(np.zeros((1, 2)), size * UNIT_SQUARE)
    pitch = int(np.ptp(symbol, axis=1).max() / size) >> _SUBPIXEL_BITS
    cv2.polylines(overlay, symbol, True, _GREEN, max(pitch // 8, 1), shift=_SUBPIXEL_BITS)
    for modules, shape, colour in ((weak, _DIAMOND, _AMBER), (wrong, 0.12 + 0.76 * UNIT_SQUARE, _RED)):
        for outline in outlines(modules, shape):
            cv2.fillConvexPoly(overlay, outline, colour, cv2.LINE_AA, _SUBPIXEL_BITS)
    height = min(len(overlay), overlay.shape[1]) // 24
    if height:
        overlay[-height:] = _gauge(overlay.shape[1], height, correction_left)
    return overlay


def _gauge(width: int, height: int, correction_left: float) -> Pixels:
    """A strip that shows the error correction that is left, as a bar and in words, with a key to the marks."""
    panel = Image.new("RGB", (width, height), _PANEL)
    draw, font = ImageDraw.Draw(panel), ImageFont.load_default(max(0.65 * height, 1))
    bar = width - 8 * height
    draw.rectangle((0, 0, bar * (correction_left or 1), height), _GREEN if correction_left else _RED)
    draw.text((height / 3, height / 2), f"Error correction left: {correction_left:.0%}", "white", font, "lm")
    for left, shape, colour, word in ((0.5, 0.25 + UNIT_SQUARE / 2, _RED, "wrong"), (4.3, _DIAMOND, _AMBER, "weak")):
        draw.polygon((shape * height + np.array([bar + left * height, 0])).ravel().tolist(), colour)
        draw.text((bar + (left + 1.1) * height, height / 2), word, "white", font, "lm")
    return np.asarray(panel)

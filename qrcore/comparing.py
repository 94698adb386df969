"""`qrcore.before_and_after`: a picture beside its repair, and a map of what moved."""

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from .picture import Pixels
from .picture.canvas import fit
from .picture.files import PictureSource
from .picture.original import open_original
from .picture.resize import within
from .result import Result
from .scanner.decode.camera import to_grey

_PANEL = 1024  # pixels along a panel's longer side, at most
_FULL = 96  # levels of change at which the map has its full colour
_LIGHTER, _DARKER = (255, 110, 0), (0, 80, 255)
_GHOST = 0.25  # the contrast that the picture keeps behind the map


def before_and_after(picture: PictureSource, result: Result) -> Image.Image:
    """Three labelled panels: the `picture` that was given, its `result`, and where that is lighter or darker."""
    before, after = open_original(picture, result.background).pixels, result.pixels
    if before.shape != after.shape:
        before = fit(before, result.code.frame)
    before, after = within(before, _PANEL), within(after, _PANEL)
    labels = ("Before", "After", "What moved: orange is lighter, blue is darker")
    return _side_by_side([before, after, _change_map(before, after)], labels)


def _change_map(before: Pixels, after: Pixels) -> Pixels:
    grey = to_grey(before)[..., None].astype(np.float32)
    colour = np.where(to_grey(after)[..., None] > grey, _LIGHTER, _DARKER)
    amount = (cv2.absdiff(before, after).max(2, keepdims=True) / _FULL).clip(0, 1)
    return ((255 - _GHOST * (255 - grey)) * (1 - amount) + colour * amount).round().astype(np.uint8)


def _side_by_side(panels: list[Pixels], labels: tuple[str, ...]) -> Image.Image:
    height, width = panels[0].shape[:2]
    gap = max(width // 50, 4)
    sheet = Image.new("RGB", (len(panels) * (width + gap) + gap, height + 5 * gap), "white")
    draw, font = ImageDraw.Draw(sheet), ImageFont.load_default(2 * gap)
    for index, (panel, label) in enumerate(zip(panels, labels, strict=True)):
        left = gap + index * (width + gap)
        sheet.paste(Image.fromarray(panel), (left, gap))
        draw.text((left, height + 3 * gap), label, "black", font, anchor="lm")
    return sheet

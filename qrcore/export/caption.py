"""Text under the code, on a band of the border's colour."""

from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from ..errors import QrError
from ..options.export import Caption
from ..picture import Pixels
from ..picture.files import open_picture, require_size
from ..picture.masks import resized_mask
from ..render.media import MEDIA
from ..render.outlines import Contour, rectangle
from ..scanner.decode.camera import to_grey
from ..symbol.code import Code
from ..symbol.frame import Box, Colour, region
from .formats.svg import painted
from .shapes import CaptionShape

if TYPE_CHECKING:
    from ..render.drawing import Rendering

MOST_CHARACTERS = 300

# In shares of the symbol's side. The band's height does not depend on the text, so that a set comes out at one size.
BAND = 0.14
_TYPE_SIZE, _SMALLEST_TYPE = 0.075, 0.025
# In shares of the band, from its top. Letters that would pass these lines are set smaller.
_TOP, _BASELINE, _BOTTOM = 0.04, 0.54, 0.9
_LINE_SPACING = 1.15  # ems
_DROP = 0.1  # Under the picture itself, the letters are set this much lower, for a margin above.
_WOBBLE = 5  # In a medium with rough edges, the letters' outlines wander at about this many radians to a module.
_LEAST_CONTRAST = 90  # levels of grey between the letters and the band, below which the letters are black or white


@lru_cache(maxsize=4)
def caption_outlines(caption: Caption) -> tuple[Contour, ...]:
    """The caption's outlines in ems, or none if it is blank. Call it before slow work, to refuse a bad one early."""
    text = (caption.caption or "").strip()
    if not text:
        return ()
    from .fonts import open_font
    from .typesetting import typeset

    too_long = QrError("The caption is too long to read under the code. Keep it to 4 lines of about 60 letters.")
    lines = [" ".join(line.split()) for line in text.splitlines()]
    if len("\n".join(lines)) > MOST_CHARACTERS:
        raise too_long
    font = open_font(caption.font)
    contours = _stacked([typeset(line, font) if line else [] for line in lines])
    if contours and _type_size(np.concatenate(contours)) < _SMALLEST_TYPE:
        raise too_long
    return contours


def with_caption(rendering: "Rendering", caption: Caption, extend: bool = True) -> "Rendering":
    """The rendering with its caption right under the code. If there is no room there, the canvas grows downwards."""
    letters = caption_outlines(caption)
    if not letters:
        return rendering
    code, band = rendering.code, caption_band(rendering.code)
    added = max(band[3] - code.frame.size[1], 0)
    if added and not extend:
        raise QrError("There is no room for the caption under the code. Move the code up, or let the picture extend.")
    require_size(code.frame.size[0], code.frame.size[1] + added, "The picture with its caption")
    paper, ink = _colours(rendering.pixels, code)
    left, _, right, bottom = code.reach
    boxes = [band]
    if rendering.shapes and band[1] == bottom:  # An overlap under the border keeps a hairline out of vector files.
        boxes.append((left, bottom - 1, right, bottom + 1))
    plate = CaptionShape(tuple(_rectangle(box, code) for box in boxes), paper)
    lettering = CaptionShape(_placed(letters, band, code), ink)
    return replace(
        rendering,
        pixels=with_band(rendering.pixels, _band_pixels((plate, lettering), code, band), band),
        code=_taller(code, added),
        underlay=_grown(rendering.underlay, added) if added else rendering.underlay,
        shapes=(plate, *rendering.shapes, lettering),
    )


def caption_band(code: Code) -> Box:
    """Where the caption goes: under the code, or if that area is missing, kept or redrawn, under the whole canvas."""
    (width, height), (left, _, right, top) = code.frame.size, code.reach
    tall = round(BAND * code.frame.side)
    band = (left, top, right, top + tall)
    is_kept = code.keep is not None and resized_mask(code.keep, code.frame.size)[region(band)].any()
    return (0, height, width, height + tall) if is_kept or code.redraws_all or top + tall > height else band


def with_band(pixels: Pixels, strip: Pixels, band: Box) -> Pixels:
    pixels = _grown(pixels, max(band[3] - len(pixels), 0))
    pixels[region(band)] = strip
    return pixels


def _stacked(lines: list[list[Contour]]) -> tuple[Contour, ...]:
    """Each line centred on x = 0, with y = 0 half-way between the first baseline and the last."""
    contours = []
    for index, line in enumerate(lines):
        if line:
            across = np.concatenate(line)[..., 0]
            shift = np.array([-(across.min() + across.max()) / 2, _LINE_SPACING * (index - (len(lines) - 1) / 2)])
            contours += [contour + shift for contour in line]
    return tuple(contours)


def _band_pixels(shapes: tuple[CaptionShape, ...], code: Code, band: Box) -> Pixels:
    origin = code.frame.box[0] - band[0], code.frame.box[1] - band[1]
    return open_picture(painted(shapes, (band[2] - band[0], band[3] - band[1]), origin, code.pitch))


def _type_size(segments: np.ndarray) -> float:
    """The size, in shares of the symbol's side, at which these outlines fit their band."""
    (left, top), (right, bottom) = segments.min((0, 1)), segments.max((0, 1))
    room = np.array([1, (_BASELINE - _TOP) * BAND, (_BOTTOM - _BASELINE) * BAND])
    return float(min(_TYPE_SIZE, *room / np.maximum([right - left, -top, bottom], 1e-6)))


def _placed(letters: tuple[Contour, ...], band: Box, code: Code) -> tuple[Contour, ...]:
    """The outlines in modules, centred under the symbol."""
    em = _type_size(np.concatenate(letters)) * code.symbol.size
    left, top, right, _ = code.frame.box
    drop = 0 if band[1] == code.reach[3] else _DROP
    baseline = band[1] + (_BASELINE + drop) * (band[3] - band[1])
    origin = np.array([(right - left) / 2, baseline - top]) / code.pitch
    placed, roughness = [contour * em + origin for contour in letters], MEDIA[code.medium].roughness
    return tuple(points + 2 * roughness * np.sin(_WOBBLE * points[..., ::-1] + points) for points in placed)


def _rectangle(box: Box, code: Code) -> Contour:
    return rectangle(*(np.subtract(box, code.frame.box[:2] * 2) / code.pitch))


def _colours(pixels: Pixels, code: Code) -> tuple[Colour, Colour]:
    """The band continues the border under the symbol. The letters are in the code's ink."""
    left, _, right, bottom = code.reach
    red, green, blue = np.median(pixels[bottom - 1, left:right], axis=0).astype(int).tolist()
    paper, ink = code.palette.paper if MEDIA[code.medium].redraws else (red, green, blue), code.palette.ink
    paper_grey, ink_grey = to_grey(np.array([[paper, ink]], np.uint8))[0].tolist()
    if abs(paper_grey - ink_grey) < _LEAST_CONTRAST and not code.palette.exact:
        ink = (0, 0, 0) if paper_grey > 127 else (255, 255, 255)
    return paper, ink


def _grown(array: np.ndarray, rows: int) -> np.ndarray:
    """A copy with its last row repeated."""
    return np.pad(array, ((0, rows), (0, 0), (0, 0)), mode="edge")


def _taller(code: Code, rows: int) -> Code:
    if not rows:
        return code
    keep = None if code.keep is None else np.pad(resized_mask(code.keep, code.frame.size), ((0, rows), (0, 0)))
    frame = replace(code.frame, size=(code.frame.size[0], code.frame.size[1] + rows))
    return replace(code, frame=frame, keep=keep)

"""Text under the code, on a band of the border's colour or on the tab of a frame."""

from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from ..errors import QrError
from ..options.export import Caption
from ..picture import Pixels
from ..picture.files import require_size
from ..picture.masks import over, resized_mask
from ..render.inking import inked
from ..render.media import MEDIA
from ..render.outlines import Contour, rectangle, rounded_polygon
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
_ROUNDING = 2  # A band or a frame that would pass the canvas by only this many pixels is cut to fit.

# In modules.
FRAME_ROOM = 2  # outside the quiet zone: one for the frame's line, and one clear around it
_CORNER, _TAB_CORNER, _FILLET = 1.3, 0.8, 2.4  # radii at its inner edge: of the frame, the tab's foot, and their joint
_KEYLINE = 0.6  # On a poster, a line of paper this wide sets the frame off from the picture.
_TAB_PADDING = 1.6  # on each side of the letters
# On a tab the letters are paper, which ink spreads into. So they are bolder by this many ems, larger, and set lower.
_TAB_BOLDNESS, _TAB_TYPE, _TAB_DROP = 0.035, 1.1, 0.15

ANY_CAPTION = Caption("A")
"""Every caption takes as much room as this one."""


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
    boldness = _TAB_BOLDNESS * (caption.border == "framed")
    contours = _stacked([typeset(line, font, boldness) if line else [] for line in lines])
    if contours and _type_size(np.concatenate(contours)) < _SMALLEST_TYPE:
        raise too_long
    return contours


def with_caption(rendering: "Rendering", caption: Caption, extend: bool = True) -> "Rendering":
    """The rendering with its caption and its frame, on every frame. The canvas grows if it has no room for them."""
    code, (inner, outer), whole = rendering.code, _boxes(rendering.code, caption), extent(rendering.code, caption)
    before, after = np.negative(whole[:2]), np.subtract(whole[2:], code.frame.size)
    if after.any() and not extend:
        raise QrError("There is no room for the caption or the frame. Move the code, or let the picture extend.")
    width, height = whole[2] - whole[0], whole[3] - whole[1]
    require_size(width, height, "The picture with its caption")
    shapes = _framed(code, caption, inner, outer) if caption.border == "framed" else _banded(rendering, caption, outer)
    plate, *on_top = inked(shapes, code)
    size, origin = (outer[2] - outer[0], outer[3] - outer[1]), np.subtract(code.frame.box[:2], outer[:2])
    layer = np.asarray(painted((plate, *on_top), size, tuple(origin), code.pitch))
    place, padding = region(tuple(outer + np.tile(before, 2))), np.c_[before, after][::-1]

    def grown(pixels: Pixels) -> Pixels:
        return np.pad(pixels, (*padding, (0, 0)), "edge")

    def finished(pixels: Pixels) -> Pixels:
        pixels = grown(pixels)
        pixels[place] = over(np.ascontiguousarray(layer[..., :3]), pixels[place], layer[..., 3])
        return pixels

    return replace(
        rendering,
        pixels=finished(rendering.pixels),
        frames=[finished(frame) for frame in rendering.frames],
        code=replace(
            code,
            frame=code.frame.moved(before, (width, height)),
            keep=None if code.keep is None else np.pad(resized_mask(code.keep, code.frame.size), padding),
        ),
        underlay=grown(rendering.underlay) if after.any() else rendering.underlay,
        shapes=(plate, *rendering.shapes, *on_top),
    )


def extent(code: Code, caption: Caption) -> Box:
    """The canvas together with its caption and its frame, from the canvas's own top left."""
    left, top, right, bottom = _boxes(code, caption)[1]
    return min(left, 0), min(top, 0), max(right, code.frame.size[0]), max(bottom, code.frame.size[1])


def _boxes(code: Code, caption: Caption) -> tuple[Box, Box]:
    """What a frame would go around, and the box of all that is added.

    That is the code. If the area beside the code is missing, kept or redrawn, it is the whole canvas.
    """
    canvas, tall = (0, 0, *code.frame.size), round(BAND * code.frame.side) * bool(caption_outlines(caption))
    is_framed = caption.border == "framed"

    def beside(box: Box) -> Box:
        left, top, right, bottom = _widened(box, round(FRAME_ROOM * code.pitch) * is_framed)
        return left, top if is_framed else bottom, right, bottom + tall

    inner = _widened(code.frame.box, int(code.frame.quiet_zone * code.pitch)) if is_framed else code.reach
    wanted = beside(inner)
    outer = tuple(np.clip(wanted, 0, code.frame.size * 2).tolist())
    is_taken = code.redraws_all or np.abs(np.subtract(outer, wanted)).max() > _ROUNDING
    if not is_taken and code.keep is not None:
        kept = resized_mask(code.keep, code.frame.size)
        is_taken = kept[region(outer)].sum() > kept[region(inner)].sum() * is_framed
    return (canvas, beside(canvas)) if is_taken else (inner, outer)


def _banded(rendering: "Rendering", caption: Caption, band: Box) -> list[CaptionShape]:
    code, boxes = rendering.code, [band]
    (paper, ink), (left, _, right, bottom) = _colours(rendering.pixels, code), code.reach
    if rendering.shapes and band[1] == bottom:  # An overlap under the border keeps a hairline out of vector files.
        boxes.append((left, bottom - 1, right, bottom + 1))
    top = _in_modules(band, code)[1] + _DROP * BAND * code.symbol.size * (band[1] != bottom)
    letters = _placed(caption_outlines(caption), top, code)
    return [CaptionShape(tuple(rectangle(*_in_modules(box, code)) for box in boxes), paper), CaptionShape(letters, ink)]


def _framed(code: Code, caption: Caption, inner: Box, outer: Box) -> list[CaptionShape]:
    """The paper around the frame, the frame with its tab, and the letters."""
    letters, (left, top, right, bottom) = caption_outlines(caption), _in_modules(inner, code)
    radius, tall = _CORNER * min(code.frame.quiet_zone / 2, 1), BAND * code.symbol.size * bool(letters)
    start, end = left, right
    if letters:
        letters = _placed(letters, bottom + 0.5 + _TAB_DROP * tall, code, _TAB_TYPE)
        across = np.concatenate(letters)[..., 0]
        start, end = across.min() - _TAB_PADDING, across.max() + _TAB_PADDING

    def outline(by: float) -> Contour:
        """The frame and its tab, this far outside what it holds. A tab that is nearly as wide fills its width."""
        if min(start - left, right - end) < radius + _FILLET:
            return rectangle(left - by, top - by, right + by, bottom + tall + by, radius + by)
        xs = np.array((left, right, right, end, end, start, start, left)) + by * np.array((-1, 1, 1, 1, 1, -1, -1, -1))
        ys = np.repeat((top - by, bottom + by, bottom + tall + by, bottom + by), 2)
        radii = (*[radius + by] * 3, _FILLET - by, *[_TAB_CORNER + by] * 2, _FILLET - by, radius + by)
        return rounded_polygon(np.c_[xs, ys], radii)

    def hole(by: float) -> Contour:
        return rectangle(left - by, top - by, right + by, bottom + by, radius + by)[::-1, ::-1]

    # The frame overlaps what it holds by a pixel, and the paper runs under it, so that no hairline shows.
    margin = rectangle(*_in_modules(outer, code)) if min(outer) < 0 else outline(1 + _KEYLINE)
    return [
        CaptionShape((margin, hole(0.5)), code.palette.paper),
        CaptionShape((outline(1), hole(-1 / code.pitch)), code.palette.ink),
        *[CaptionShape(letters, code.palette.paper)] * bool(letters),
    ]


def _stacked(lines: list[list[Contour]]) -> tuple[Contour, ...]:
    """Each line centred on x = 0, with y = 0 half-way between the first baseline and the last."""
    contours = []
    for index, line in enumerate(lines):
        if line:
            across = np.concatenate(line)[..., 0]
            shift = np.array([-(across.min() + across.max()) / 2, _LINE_SPACING * (index - (len(lines) - 1) / 2)])
            contours += [contour + shift for contour in line]
    return tuple(contours)


def _type_size(segments: np.ndarray) -> float:
    """The size, in shares of the symbol's side, at which these outlines fit their band."""
    (left, top), (right, bottom) = segments.min((0, 1)), segments.max((0, 1))
    room = np.array([1, (_BASELINE - _TOP) * BAND, (_BOTTOM - _BASELINE) * BAND])
    return float(min(_TYPE_SIZE, *room / np.maximum([right - left, -top, bottom], 1e-6)))


def _placed(letters: tuple[Contour, ...], top: float, code: Code, scale: float = 1) -> tuple[Contour, ...]:
    """The outlines in modules, centred under the symbol in a band that starts at `top`."""
    n, (left, _, right, _) = code.symbol.size, _in_modules(code.frame.box, code)
    em = scale * _type_size(np.concatenate(letters)) * n
    origin = np.array([(left + right) / 2, top + _BASELINE * BAND * n])
    placed, roughness = [contour * em + origin for contour in letters], MEDIA[code.medium].roughness
    return tuple(points + 2 * roughness * np.sin(_WOBBLE * points[..., ::-1] + points) for points in placed)


def _in_modules(box: Box, code: Code) -> np.ndarray:
    return np.subtract(box, code.frame.box[:2] * 2) / code.pitch


def _widened(box: Box, by: int) -> Box:
    return box[0] - by, box[1] - by, box[2] + by, box[3] + by


def _colours(pixels: Pixels, code: Code) -> tuple[Colour, Colour]:
    """The band continues the border under the symbol. The letters are in the code's ink."""
    left, _, right, bottom = code.reach
    red, green, blue = np.median(pixels[bottom - 1, left:right], axis=0).astype(int).tolist()
    paper, ink = code.palette.paper if MEDIA[code.medium].redraws else (red, green, blue), code.palette.ink
    paper_grey, ink_grey = to_grey(np.array([[paper, ink]], np.uint8))[0].tolist()
    if abs(paper_grey - ink_grey) < _LEAST_CONTRAST and not code.palette.exact:
        ink = (0, 0, 0) if paper_grey > 127 else (255, 255, 255)
    return paper, ink

"""Erasing: taking the code out of a finished result where the user has painted, and moving nothing else."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

import cv2
import numpy as np

from .errors import QrError, Rejected
from .export.caption import ANY_CAPTION, extent
from .export.saving import KEPT_ROBUSTNESS
from .export.splicing import spliced
from .options.export import Caption
from .picture import Mask, Pixels
from .picture.canvas import fit_mask
from .picture.masks import grown, over, painted, resized_mask
from .render.animation import steadied
from .render.drawing import Rendering
from .render.driver import without_code
from .render.media import MEDIA
from .render.outlines import Contour, Shape
from .render.raster import View, coverage, fill
from .scanner.decode.verdict import verdict
from .scanner.model.margins import inspect
from .symbol.code import Code
from .symbol.frame import Box, region

_FEATHER = 0.4  # The picture fades back into the drawing over this many modules around the mask.
_OVERHANG = 0.05  # A mark may pass the edge of its module by this share of it.
_CUT = 2  # Outlines are cut within this many pixels outside the mask, so that none shows at its edge.
_MOST_MISFIT = 0.004  # Rounding may put a mask's proportions out by this share.

REPAINT = "Paint it on a PNG of this code that was saved without bleed, and keep that file's size."


def erased(rendering: Rendering, mask: Mask, caption: Caption) -> Rendering:
    """The rendering with the picture put back under `mask`. It is rejected if a file of it would no longer scan.

    A mark that the mask touches goes whole, so that no crescent is left and a vector file keeps the other marks.
    Other outlines are cut along the mask, and joined to those of the medium without the code.
    """
    code = rendering.code
    if rendering.candidate is None or not painted(mask).any():
        return rendering
    area, inside = _on_canvas(painted(mask), code, caption), region(code.area)
    if not area[inside].any():
        return rendering
    has_marks = MEDIA[code.medium].has_marks
    shapes, marks = _split(rendering.shapes, area, code) if has_marks else (rendering.shapes, ())
    weight = np.zeros(area.shape, np.uint8)
    distance = cv2.distanceTransform((~area[inside]).view(np.uint8), cv2.DIST_L2, 5)
    weight[inside] = cv2.convertScaleAbs((1 - distance / (_FEATHER * code.pitch)).clip(0), alpha=255)
    weight[_covered(marks, code)] = 255

    pictures = without_code(rendering.candidate, area[region(code.frame.box)])
    first = next(pictures)
    if shapes and (not has_marks or (area & _covered(shapes, code)).any()):
        cut = grown(area, _CUT)
        shapes, weight[inside][cut[inside]] = spliced(shapes, first.shapes, _outline(cut, code)), 255
    under = first.underlay if rendering.shapes else first.pixels
    shown: Iterator[Pixels] = chain([fill(shapes, under, code)], (picture.pixels for picture in pictures))
    if rendering.frames:
        shown = steadied(shown, rendering.candidate)
    pairs = zip(shown, rendering.frames or [rendering.pixels], strict=True)
    frames = [_verified(over(picture, drawn, weight), code) for picture, drawn in pairs]
    left, before = (_percent_left(own, code) for own in (frames, rendering.frames or [rendering.pixels]))
    note = f"After erasing, {left}% of the error correction is left{f', down from {before}%' * (before > left)}."
    return replace(
        rendering,
        pixels=frames[0],
        underlay=over(under, rendering.underlay, weight),
        shapes=shapes,
        notes=(*rendering.notes, note),
        frames=frames if rendering.frames else (),
        backdrop=rendering.backdrop and first.backdrop and rendering.backdrop.patched(first.backdrop, weight, code),
    )


def is_stretched(mask: Mask, code: Code, caption: Caption) -> bool:
    """Whether the mask's size does not show what it was painted on, so that it may include a bleed."""
    size = mask.shape[::-1]
    return bool(painted(mask).any()) and size != code.frame.source and _exact_box(size, code, caption) is None


def _on_canvas(mask: np.ndarray, code: Code, caption: Caption) -> np.ndarray:
    """A bool mask of the result at any scale, with or without its caption, or one of the source picture's own size."""
    (width, height), size = code.frame.size, mask.shape[::-1]
    if size == code.frame.source != code.frame.size:
        return fit_mask(mask, code.frame)
    left, top, right, bottom = _exact_box(size, code, caption) or _similar_box(size, code, caption)
    return resized_mask(mask, (right - left, bottom - top))[-top : height - top, -left : width - left]


def _exact_box(size: tuple[int, ...], code: Code, caption: Caption) -> Box | None:
    """What a file of this size shows. A print width enlarges it by a whole factor, and QR Save may add a frame."""
    for one in (caption, Caption(), ANY_CAPTION, Caption(border="framed"), replace(ANY_CAPTION, border="framed")):
        left, top, right, bottom = box = extent(code, one)
        factor = size[0] // (right - left)
        if size == (factor * (right - left), factor * (bottom - top)):
            return box
    return None


def _similar_box(size: tuple[int, ...], code: Code, caption: Caption) -> Box:
    """The result, with or without a caption, that has the proportions of this size."""
    for one in (caption, Caption(), ANY_CAPTION):
        left, top, right, bottom = box = extent(code, one)
        if abs(size[0] * (bottom - top) / (right - left) - size[1]) <= 1 + _MOST_MISFIT * max(size):
            return box
    raise QrError(f"The erase mask is {size[0]} x {size[1]} pixels, which is not the result's shape. {REPAINT}")


def _covered(shapes: Sequence[Shape], code: Code) -> np.ndarray:
    """A bool mask of the canvas."""
    covered = np.zeros(code.frame.size[::-1], bool)
    covered[region(code.area)] = coverage(shapes, View.of_area(code)) > 0
    return covered


def _outline(area: np.ndarray, code: Code) -> list[np.ndarray]:
    """A bool mask of the canvas as polygons, in modules."""
    found = cv2.findContours(area.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    corners = (cv2.approxPolyDP(points, 0.8, closed=True)[:, 0] for points in found)  # without the steps of pixels
    return [(points + 0.5 - code.frame.box[:2]) / code.pitch for points in corners]


def _modules_under(area: np.ndarray, code: Code) -> set[tuple[int, ...]]:
    """The column and the row of each data module that has a pixel of `area`."""
    rows, columns = np.nonzero(area[region(code.frame.box)])
    touched = np.zeros_like(code.symbol.modules)
    touched[((rows + 0.5) / code.pitch).astype(int), ((columns + 0.5) / code.pitch).astype(int)] = True
    return {(column, row) for row, column in np.argwhere(touched & ~code.symbol.solid).tolist()}


def _split(shapes: Sequence[Shape], area: np.ndarray, code: Code) -> tuple[tuple[Shape, ...], tuple[Shape, ...]]:
    """The shapes without the marks that `area` touches, and those marks."""
    modules = _modules_under(area & _covered(shapes, code), code)

    def is_mark(contour: Contour) -> bool:
        first, last = np.floor([contour[:, 0].min(0) + _OVERHANG, contour[:, 0].max(0) - _OVERHANG]).astype(int)
        return (first == last).all() and tuple(first.tolist()) in modules

    def those(are_marks: bool) -> Iterator[Shape]:
        for shape in shapes:
            if contours := tuple(contour for contour in shape.contours if is_mark(contour) == are_marks):
                yield replace(shape, contours=contours)

    return tuple(those(False)), tuple(those(True))


def _percent_left(frames: Sequence[Pixels], code: Code) -> int:
    """Of the error correction, in the weakest frame."""
    return round(100 * min(inspect(frame, code).correction_left() for frame in frames))


def _verified(pixels: Pixels, code: Code) -> Pixels:
    judged = verdict(pixels, replace(code, robustness=KEPT_ROBUSTNESS * code.robustness))
    if not judged.ok:
        remedy = "Erase less, or use keep, which solves the code again around the area."
        remedy = remedy if judged.found else "Keep the mask off the three corner squares."
        raise Rejected(f"The code would not scan after this erasure. {judged.reason} {remedy}", judged.found)
    return pixels

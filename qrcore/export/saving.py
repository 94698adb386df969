"""Saving a result. Nothing is written until the file's content has been read back and has passed the verdict."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np

from ..errors import QrError, Rejected
from ..options.export import Prepress
from ..picture import Pixels
from ..picture.raster import Raster
from ..picture.resize import resize
from ..progress import Progress, part, silent
from ..scanner.decode.camera import to_grey
from ..scanner.decode.verdict import verdict
from ..symbol.code import Code
from ..symbol.frame import region
from .artwork import Artwork
from .document import Document
from .filling import filled
from .formats import SCREEN_DPI, SUFFIXES, Format, named_format, output_format
from .lines import thinnest_line
from .preparing import prepare
from .printing import MM_PER_INCH, Length, PrintAdvice, advice_at, may_be_too_small, measure, print_lengths
from .shapes import CaptionShape
from .writing import require_not_input, require_writable, write_file

Destination = str | os.PathLike[str] | BinaryIO
"""A path, or a file object that is open for writing bytes."""

# The share of its robustness that a file must keep. A code is drawn to only just meet all of it, so any compression,
# palette or other rasteriser could tip it under. Even at 0 the verdict is the one that `check` gives.
KEPT_ROBUSTNESS = 0.6
_VERIFYING = 0.8  # of the progress. Print advice takes the rest.
_LINE_PITCH = 32  # Shapes are drawn at this many pixels per module to measure their lines.


@dataclass(frozen=True, eq=False)
class Saved:
    """A file that has been written and verified."""

    path: Path | None  # None if it was written to a file object
    pixels: Pixels = field(repr=False)  # the file as a viewer shows it, once trimmed; of an animation, the first frame
    code: Code = field(repr=False)  # with its place in `pixels`, which may be larger than the result's own
    dpi: float | None = None
    notes: tuple[str, ...] = ()  # what the format could not keep, and whether the print is too small to scan
    advice: PrintAdvice | None = None  # for the width or distance that was given, or for a small vector's own size


def save(
    artwork: Artwork,
    destination: Destination,
    width: Length | None = None,
    distance: Length | None = None,
    format: str | None = None,
    prepress: Prepress = Prepress(),  # noqa: B008
    metadata: Mapping[str, str] | None = None,
    progress: Progress = silent,
) -> Saved:
    """Write one drawing, or raise `Rejected` if its file would not scan."""
    path = Path(destination) if isinstance(destination, str | os.PathLike) else None
    target, (width_mm, distance_mm) = _format(path, format), print_lengths(width, distance)
    if path:
        source = artwork.original.path if artwork.original else None
        require_not_input(path, [*artwork.inputs, *(Path(one) for one in (source, prepress.profile) if one)])
        require_writable(path)
    document, notes = prepare(artwork, target, width_mm, prepress)
    if metadata and len("".join([*metadata, *metadata.values()]).encode()) > target.most_metadata:
        metadata, notes = None, [*notes, f"The workflow or other metadata is too long for {target.name}. PNG keeps it."]
    data = target.write(replace(document, metadata=metadata or {}))
    code = _in_trimmed_file(artwork.code, document)
    pixels = _verified(data, document, target, code, part(progress, 0, _VERIFYING))
    if pixels.shape == artwork.pixels.shape and not cv2.norm(pixels, artwork.pixels, cv2.NORM_INF):
        pixels = artwork.pixels  # One copy is enough.

    advice, is_asked = None, (width, distance) != (None, None)
    dpi = document.dpi if document.dpi and (width_mm or target.trim or document.dpi > SCREEN_DPI) else None
    if is_asked or (dpi and may_be_too_small(code.pitch * MM_PER_INCH / dpi)):
        printed = width_mm or (dpi and pixels.shape[1] * MM_PER_INCH / dpi)
        legibility = measure(pixels, code.text, part(progress, _VERIFYING, 1))
        advice = advice_at(replace(legibility, thinnest_line=_thinnest_drawn(artwork)), printed, distance_mm)
        advice = replace(advice, dpi=None) if document.is_vector else advice
        notes += [] if advice.ok else advice.conclusion.splitlines()
    progress(1)
    write_file(path or destination, data)  # type: ignore[arg-type]
    # A raster's DPI is often only a camera's habit, and a PDF's usual one is ours, so those get only the note.
    is_meant = is_asked or (target.vector and artwork.source_dpi)
    return Saved(path, pixels, code, document.dpi, tuple(notes), advice if is_meant else None)


def _thinnest_drawn(artwork: Artwork) -> float | None:
    """The thinnest line of the drawing itself, which depends on neither the format nor the frame around it."""
    code, shapes = artwork.code, tuple(shape for shape in artwork.shapes if not isinstance(shape, CaptionShape))
    if not (shapes and artwork.is_all_shapes):
        return thinnest_line(to_grey(artwork.pixels[region(code.area)]), code.pitch)
    points = np.concatenate([contour[:, 0] for shape in shapes for contour in shape.contours])
    # There is a module to spare all round, since a sliver of ground at the edge would count as a thin gap.
    (left, top), (right, bottom) = _LINE_PITCH * np.rint([points.min(0) - 1, points.max(0) + 1]).astype(int)
    ground = Raster(resize(artwork.underlay[region(code.frame.box)], (right - left, bottom - top)))
    drawn = filled(Document((ground,), shapes=shapes, origin=(-left, -top), pitch=_LINE_PITCH))
    return thinnest_line(to_grey(drawn.values), _LINE_PITCH)


def _format(path: Path | None, name: str | None) -> Format:
    if name is None:
        if path is None:
            raise QrError('A file object has no extension to choose its format. Give one, such as format="png".')
        return output_format(path)
    target = named_format(name)
    if path and SUFFIXES.get(path.suffix.lower(), target) is not target:
        raise QrError(f"The format {name} disagrees with the name {str(path)!r}. Leave out the format.")
    return target


def _in_trimmed_file(code: Code, document: Document) -> Code:
    frame, margin, scale = code.frame, round(document.cut.margin), round(document.pitch / code.pitch)
    shift = np.subtract(document.origin, margin) - np.multiply(frame.box[:2], scale)
    size = document.size[0] - 2 * margin, document.size[1] - 2 * margin
    return replace(code, frame=frame.moved(shift, size, scale))


def _verified(data: bytes, document: Document, target: Format, code: Code, progress: Progress) -> Pixels:
    """Read the file's pictures back one at a time, and judge what is left of each after trimming. Returns the first."""
    kept: list[Pixels] = []
    margin, count = round(document.cut.margin), len(document.frames)
    trim = region((margin, margin, margin + code.frame.size[0], margin + code.frame.size[1]))
    for index, shown in enumerate(target.read(data, document)):
        pixels = np.ascontiguousarray(shown[trim])
        found = verdict(pixels, replace(code, robustness=KEPT_ROBUSTNESS * code.robustness))
        if not found.ok:
            what, is_cmyk = f"Frame {index + 1}" if count > 1 else "The code", document.picture.space.mode == "CMYK"
            is_exact = not (target.lossy or target.vector or is_cmyk or document.two_colours)
            remedy = found.remedy if is_exact else "Raise the robustness, or save it as an ordinary .png."
            form = f"{target.name}{' in CMYK' * is_cmyk}"
            message = f"{what} would not scan well as {form}, so nothing was saved. {found.reason} {remedy}"
            raise Rejected(message, found.found)
        kept = kept or [pixels]
        progress(min((index + 1) / count, 1))
    return kept[0]

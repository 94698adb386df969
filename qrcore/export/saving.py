"""Saving a result. A file takes its name only after it has passed the verdict as it was written."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from PIL import Image

from ..errors import QrError, Rejected
from ..picture import Pixels
from ..picture.animation import Animation, frames_of
from ..picture.encoding import JPEG_QUALITY, encode, require_sides
from ..picture.files import open_picture, require_size
from ..picture.raster import Dpi, Raster
from ..progress import Progress, silent
from ..scanner.decode.verdict import verdict
from .artwork import Artwork
from .formats import FORMATS, Format, output_format
from .frames import GIF_QUANTISERS, write_gif, write_lossless
from .printing import MM_PER_INCH, Length, print_width
from .restoring import restore, storable_source
from .svg import rasterise_svg, svg_markup
from .writing import replacing

# The share of its robustness that a file must keep. A code is drawn to only just meet all of it, so any compression,
# palette or other rasteriser could tip it under. Even at 0 the verdict is the one that `check` gives.
_KEPT_ROBUSTNESS = 0.6
_SCREEN_DPI = 96.5  # A source with no more than this was not made for print, and its SVG is sized in pixels.


@dataclass(frozen=True, eq=False)
class Saved:
    """A file that has been written and verified."""

    path: Path
    pixels: Pixels = field(repr=False)  # the file as a viewer shows it; of an animation, the first frame
    dpi: float | None = None
    notes: tuple[str, ...] = ()  # what the format could not keep


def save(
    artwork: Artwork,
    path: Path,
    width: Length | None = None,
    metadata: Mapping[str, str] | None = None,
    progress: Progress = silent,
) -> Saved:
    target = FORMATS[output_format(path)]
    _require_writable(artwork, path, target)
    dpi = _dpi(artwork, width, target)
    is_animated = artwork.animation is not None and target.animation
    source, notes = storable_source(artwork, replace(target, modes=(), sixteen_bits=False) if is_animated else target)

    def write(drawn: Artwork) -> Pixels:
        if is_animated or target.name == "GIF":
            return _save_frames(drawn, source, dpi, temporary, target, metadata, progress)
        if target.name not in ("SVG", "PDF"):
            return _save_raster(drawn, _stored(drawn, drawn.pixels, source, dpi, target), temporary, target, metadata)
        data, shown = (_svg if target.name == "SVG" else _pdf)(drawn, source, dpi)
        temporary.write_bytes(data)
        return shown

    with replacing(path) as temporary:
        shown = write(artwork)
        progress(1)
    notes += _losses(artwork, source, dpi, target)
    return Saved(path, shown, dpi[0] if dpi and target.dpi else None, tuple(notes))


def verified_pdf(artwork: Artwork, width: Length | None, *, crop_marks: bool) -> bytes:
    source, dpi = storable_source(artwork, FORMATS["PDF"])[0], _dpi(artwork, width, FORMATS["PDF"])
    return _pdf(artwork, source, dpi, crop_marks)[0]


def _require_writable(artwork: Artwork, path: Path, target: Format) -> None:
    require_size(*artwork.size, "The result")
    require_sides(target.name, *artwork.size)
    source = artwork.original.path if artwork.original else None
    if source and source.exists() and path.exists() and path.samefile(source):
        raise QrError(f"{str(path)!r} is the picture that this code was made from. Save it under another name.")


def _dpi(artwork: Artwork, width: Length | None, target: Format) -> Dpi:
    if width is not None:
        dpi = artwork.size[0] * MM_PER_INCH / print_width(width)
        return dpi, dpi
    own = artwork.original.raster.dpi if artwork.original else None
    return None if own and target.name == "SVG" and own[0] <= _SCREEN_DPI else own


def _stored(artwork: Artwork, pixels: Pixels, source: Raster | None, dpi: Dpi, target: Format) -> Raster:
    before = artwork.original.pixels if artwork.original else pixels
    return replace(restore(artwork, pixels, source, before, target.alpha), dpi=dpi)


def _save_raster(
    artwork: Artwork, raster: Raster, path: Path, target: Format, metadata: Mapping[str, str] | None
) -> Pixels:
    def attempt(quality: int) -> Pixels:
        with path.open("wb") as file:
            encode(raster, file, target.name, metadata, quality)
        # A lossless file holds exactly the raster, so it need not be decoded again.
        shown = open_picture(path) if target.name == "JPEG" else raster.shown(artwork.background)
        return _verified(artwork, shown, target)

    try:
        return attempt(JPEG_QUALITY)
    except Rejected:
        if target.name != "JPEG":
            raise
    return attempt(100)


def _svg(artwork: Artwork, source: Raster | None, dpi: Dpi) -> tuple[bytes, Pixels]:
    target = FORMATS["SVG"]
    markup = svg_markup(artwork, _stored(artwork, artwork.underlay, source, dpi, target))
    return markup.encode(), _verified(artwork, rasterise_svg(markup, artwork.size, artwork.background), target)


def _pdf(artwork: Artwork, source: Raster | None, dpi: Dpi, crop_marks: bool = False) -> tuple[bytes, Pixels]:
    from .pdf import pdf_bytes, rasterise_pdf

    target = FORMATS["PDF"]
    data = pdf_bytes(artwork, _stored(artwork, artwork.underlay, source, dpi, target), crop_marks)
    return data, _verified(artwork, rasterise_pdf(data, artwork.size, artwork.background), target)


def _save_frames(
    artwork: Artwork,
    source: Raster | None,
    dpi: Dpi,
    path: Path,
    target: Format,
    metadata: Mapping[str, str] | None,
    progress: Progress,
) -> Pixels:
    animation = artwork.animation or Animation([artwork.pixels], [0], None)

    def rasters() -> Iterator[Raster]:
        if artwork.animation is None:
            yield _stored(artwork, artwork.pixels, source, dpi, target)
            return
        for index, frame in enumerate(animation.frames):
            raster = Raster(frame)
            if animation.transparent:
                own = animation.transparent[index]
                raster = restore(artwork, frame, own.in_srgb().in_eight_bits(), own.shown(artwork.background))
            yield replace(raster, dpi=dpi)

    def attempt(quantiser: Image.Quantize) -> Pixels:
        with path.open("wb") as file:
            if target.name == "GIF":
                write_gif(rasters(), animation, file, artwork.background, quantiser)
            else:
                write_lossless(rasters(), animation, file, target.name, metadata)
        return _verified_frames(artwork, path, target, progress)

    try:
        return attempt(GIF_QUANTISERS[0])
    except Rejected:
        if target.name != "GIF":
            raise
    return attempt(GIF_QUANTISERS[1])


def _verified_frames(artwork: Artwork, path: Path, target: Format, progress: Progress) -> Pixels:
    """Decode and verify the file's frames one at a time. Returns the first."""
    kept: list[Pixels] = []
    with Image.open(path) as image:
        count = getattr(image, "n_frames", 1)
        for index, (raster, _) in enumerate(frames_of(image)):
            what = f"Frame {index + 1}" if count > 1 else "The code"
            shown = _verified(artwork, raster.shown(artwork.background), target, what)
            kept = kept or [shown]
            progress((index + 1) / count)
    return kept[0]


def _verified(artwork: Artwork, shown: Pixels, target: Format, what: str = "The code") -> Pixels:
    found = verdict(shown, replace(artwork.code, robustness=_KEPT_ROBUSTNESS * artwork.code.robustness))
    if found.ok:
        return shown
    is_cmyk = artwork.original and artwork.original.raster.space.mode == "CMYK" and "CMYK" in target.modes
    is_lossless = target.name in ("PNG", "WEBP", "TIFF") and not is_cmyk
    remedy = found.remedy if is_lossless else "Raise the robustness, or save it as .png."
    form = f"{target.name}{' in CMYK' if is_cmyk else ''}"
    raise Rejected(f"{what} would not scan well as {form}, so nothing was saved. {found.reason} {remedy}", found.found)


def _losses(artwork: Artwork, source: Raster | None, dpi: Dpi, target: Format) -> list[str]:
    """What the format loses, apart from the colour space and the bit depth."""
    notes = []
    alpha = None if source is None else source.alpha
    if alpha is not None and alpha.min() < np.iinfo(alpha.dtype).max:
        if not target.alpha:
            notes.append(f"{target.name} cannot keep transparency, so it was filled in. PNG and TIFF can.")
        elif target.name == "GIF" and ((alpha > 0) & (alpha < 255)).any():
            notes.append("GIF cannot keep partial transparency, so its edges are hard. PNG and WebP can.")
    if dpi and not target.dpi:
        notes.append(f"{target.name} cannot record the DPI, so it has no print size. PNG and TIFF can.")
    if artwork.animation and not target.animation:
        notes.append(
            f"{target.name} cannot hold an animation, so only the first frame was saved. GIF, WebP and PNG can."
        )
    reach, picture = artwork.code.reach, artwork.code.frame.picture
    is_wider_than_code = np.less(picture[:2], reach[:2]).any() or np.greater(picture[2:], reach[2:]).any()
    if target.name in ("JPEG", "GIF") and is_wider_than_code:
        notes.append(f"{target.name} changes colours slightly, outside the code too. PNG and TIFF do not.")
    if target.name in ("SVG", "PDF") and not artwork.shapes:
        notes.append("This code has no vector shapes, so it is embedded as pixels.")
    return notes

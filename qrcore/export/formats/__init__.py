"""The table of file formats. Each is one row here, and one file beside this with its own `write` and `read`.

A format's file is imported when it is first used, so that listing the formats costs nothing.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib import import_module
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

from ...errors import QrError
from ...options.declare import Option

if TYPE_CHECKING:
    from ...picture import Pixels
    from ..document import Document


@dataclass(frozen=True)
class Format:
    name: str  # as messages give it
    module: str  # the file that writes and reads it
    extensions: tuple[str, ...]  # The usual one comes first.
    modes: tuple[str, ...] = ()  # the colour modes that it stores with their profile; others become plain sRGB
    bits: tuple[int, ...] = (8,)  # for each channel
    alpha: int = 8  # bits of transparency, in a picture of 8 bits a channel
    palette: bool = False  # whether a 1-bit file can have colours other than black and white
    lossy: bool = False
    vector: bool = False
    shortest_frame: int | None = None  # in milliseconds, if it holds animations. Browsers slow a shorter frame down.
    longest_side: float = math.inf  # in pixels
    most_metadata: float = math.inf  # in bytes
    least_dpi: float = 0  # A source's resolution is kept only if it is above this.
    usual_dpi: float | None = None  # for a picture that has no resolution and is given no width
    dpi: bool = True  # whether it records a print size
    separations: bool = False  # whether each shape has inks of its own, whatever the picture's colour mode
    trim: bool = False  # whether it records where the page is cut
    shown_by_browsers: bool = False

    @property
    def animation(self) -> bool:
        return self.shortest_frame is not None

    def write(self, document: "Document") -> bytes:
        """The content of the document's file."""
        if max(document.size) > self.longest_side:
            raise QrError(f"{self.name} holds at most {self.longest_side} pixels a side. Save the picture as .png.")
        import_module(f".{self.module}", __package__).write(document, file := BytesIO())
        return file.getvalue()

    def read(self, data: bytes, document: "Document") -> Iterator["Pixels"]:
        """Each picture that a viewer shows of the document's file, at the document's size and on its background."""
        return import_module(f".{self.module}", __package__).read(data, document)


_SCREEN, _PRESS = ("RGB", "L"), ("RGB", "L", "CMYK")

SCREEN_DPI = 96.5
"""A source with no more than this was not made for print."""

PNG = Format(
    "PNG", "png", ("png", "apng"), _SCREEN, (1, 8, 16), palette=True, shortest_frame=11, shown_by_browsers=True
)
JPEG = Format(
    "JPEG",
    "jpeg",
    ("jpg", "jpeg"),
    _PRESS,
    alpha=0,
    lossy=True,
    longest_side=65_500,
    most_metadata=65_000,
    shown_by_browsers=True,
)
WEBP = Format("WebP", "webp", ("webp",), ("RGB",), shortest_frame=11, longest_side=16_383, shown_by_browsers=True)
GIF = Format(
    "GIF",
    "gif",
    ("gif",),
    alpha=1,
    lossy=True,
    shortest_frame=20,
    longest_side=65_535,
    dpi=False,
    shown_by_browsers=True,
)
TIFF = Format("TIFF", "tiff", ("tif", "tiff"), _PRESS, (1, 8, 16))
SVG = Format("SVG", "svg", ("svg",), vector=True, least_dpi=SCREEN_DPI)
PDF = Format("PDF", "pdf", ("pdf",), _PRESS, (8, 16), vector=True, usual_dpi=300, separations=True, trim=True)

FORMATS = (PNG, JPEG, WEBP, GIF, TIFF, SVG, PDF)
SUFFIXES = {f".{extension}": one for one in FORMATS for extension in one.extensions}

FORMAT = Option(
    "format",
    None,
    "The format of outputs that have no name or no extension. auto is png, tif for CMYK, or an animation's own.",
    choices=tuple(suffix[1:] for suffix in SUFFIXES),
)


def output_format(path: Path, among: Iterable[Format] = FORMATS) -> Format:
    """The format that the path's extension asks for. Any other extension is refused."""
    allowed = [f".{extension}" for one in among for extension in one.extensions]
    if path.suffix.lower() not in allowed:
        raise QrError(f"{str(path)!r} does not name a picture format. End it with one of: {', '.join(allowed)}.")
    return SUFFIXES[path.suffix.lower()]


def named_format(name: str) -> Format:
    """The format that has this extension, such as png."""
    extension = str(name).lower().removeprefix(".")
    FORMAT.check(extension)
    return SUFFIXES[f".{extension}"]

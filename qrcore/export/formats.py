"""The file formats that a result can be saved in, and what each of them can hold."""

from dataclasses import dataclass
from pathlib import Path

from .writing import RASTER_FORMATS, picture_format


@dataclass(frozen=True)
class Format:
    name: str
    modes: tuple[str, ...] = ()  # the colour modes that it stores with their profile; others become plain sRGB
    sixteen_bits: bool = False
    alpha: bool = True
    dpi: bool = True
    animation: bool = False


FORMATS = {
    one.name: one
    for one in (
        Format("PNG", ("RGB", "L"), sixteen_bits=True, animation=True),
        Format("JPEG", ("RGB", "L", "CMYK"), alpha=False),
        Format("WEBP", ("RGB",), animation=True),
        Format("TIFF", ("RGB", "L", "CMYK"), sixteen_bits=True),
        Format("GIF", dpi=False, animation=True),
        Format("SVG"),
        Format("PDF", ("RGB", "L", "CMYK"), sixteen_bits=True),
    )
}
SUFFIXES = {**RASTER_FORMATS, ".apng": "PNG", ".gif": "GIF", ".svg": "SVG", ".pdf": "PDF"}


def output_format(path: Path) -> str:
    """The name of the format that the path's extension asks for. Any other extension is refused."""
    return picture_format(path, SUFFIXES)

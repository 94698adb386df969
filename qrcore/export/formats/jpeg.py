"""JPEG, at a quality that leaves a code's marks sharp."""

from typing import BinaryIO

from ...errors import QrError
from ..document import Document
from .pillow import dpi_option, exif_of, read

__all__ = ["read", "write"]

_QUALITY = 95
_DPI_TOLERANCE = 0.01  # The file holds a whole number, which may be out by this share.


def write(document: Document, file: BinaryIO) -> None:
    picture, dpi = document.picture, document.dpi
    if dpi and (abs(round(dpi) - dpi) > _DPI_TOLERANCE * dpi or dpi >= 1 << 16):
        raise QrError(f"JPEG cannot record {dpi:.3g} dpi, so it would print at a wrong size. Save it as .png or .tif.")
    options = {"quality": _QUALITY, "subsampling": 0, "icc_profile": picture.space.profile} | dpi_option(document)
    picture.image().save(file, "JPEG", exif=exif_of(document) or b"", **options)

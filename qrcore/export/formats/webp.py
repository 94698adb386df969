"""WebP. It is lossless, because lossy WebP would make an animation's still areas flicker."""

from typing import Any, BinaryIO

from PIL.ExifTags import Base

from ..document import Document
from .pillow import animation_options, exif_of, frame_images, read

__all__ = ["read", "write"]

_LOSSLESS = {"lossless": True, "exact": True, "method": 1, "quality": 20}  # 4 times as fast as the default effort
_NO_KEY_FRAMES = {"kmin": 0, "kmax": 0, "background": (0, 0, 0, 0)}
_INCHES = 2  # EXIF's ResolutionUnit


def write(document: Document, file: BinaryIO) -> None:
    images = frame_images(document)
    options: dict[str, Any] = _LOSSLESS | _NO_KEY_FRAMES | animation_options(images, document)
    exif = exif_of(document)
    if document.dpi:  # WebP has no field of its own for it.
        exif.update({Base.XResolution: document.dpi, Base.YResolution: document.dpi, Base.ResolutionUnit: _INCHES})
    images[0].save(file, "WEBP", icc_profile=document.picture.space.profile, exif=exif or b"", **options)

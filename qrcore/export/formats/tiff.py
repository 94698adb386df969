"""TIFF: deflated, or with 1 bit a pixel in Group 4, which every RIP and laser reads."""

from typing import BinaryIO

import tifffile

from ..document import Document
from .pillow import dpi_option, one_bit, read
from .png import DEFLATE_LEVEL

__all__ = ["read", "write"]

_PHOTOMETRIC = {"L": "minisblack", "RGB": "rgb", "CMYK": "separated"}
_ICC_TAG, _UNDEFINED_TYPE = 34675, 7


def write(document: Document, file: BinaryIO) -> None:
    if document.two_colours:
        one_bit(document).save(file, "TIFF", compression="group4", **dpi_option(document))
        return
    picture, dpi = document.picture, document.dpi
    channels, profile = picture.channels, picture.space.profile
    tifffile.imwrite(  # Pillow cannot write 16 bits of colour.
        file,
        channels if channels.shape[2] > 1 else channels[..., 0],
        photometric=_PHOTOMETRIC[picture.space.mode],
        planarconfig="contig" if channels.shape[2] > 1 else None,
        extrasamples=None if picture.alpha is None else ["unassalpha"],
        compression="zlib",
        compressionargs={"level": DEFLATE_LEVEL},
        predictor=True,
        resolution=(dpi, dpi) if dpi else None,
        resolutionunit="inch" if dpi else None,
        extratags=[(_ICC_TAG, _UNDEFINED_TYPE, len(profile), profile, True)] if profile else [],
        metadata=None,
        software=False,
    )

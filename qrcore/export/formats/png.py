"""PNG, which may be animated or have 1, 8 or 16 bits a channel."""

import struct
from collections.abc import Iterator
from itertools import chain
from typing import BinaryIO

import numpy as np
from isal import isal_zlib
from PIL import Image
from PIL.PngImagePlugin import PngInfo, putchunk

from ...picture.raster import strips
from ...symbol.frame import Colour
from ..document import Document
from ..inks import BLACK, WHITE
from .pillow import animation_options, dpi_option, frame_images, one_bit, read

__all__ = ["DEFLATE_LEVEL", "UP_FILTER", "deflated_rows", "read", "write"]

UP_FILTER = 2
DEFLATE_LEVEL = 1  # Higher levels take several times as long, and save little on a photograph.

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_COLOUR_TYPES = {1: 0, 2: 4, 3: 2, 4: 6}  # by the number of channels
_METRES_PER_INCH = 0.0254


def write(document: Document, file: BinaryIO) -> None:
    text = PngInfo()
    for key, value in document.metadata.items():
        text.add_text(key, value)
    if document.two_colours:
        _in_colours(one_bit(document), document.two_colours).save(file, "PNG", pnginfo=text, **dpi_option(document))
    elif len(document.frames) > 1:
        images = frame_images(document)
        options = animation_options(images, document) | dpi_option(document)
        images[0].save(file, "PNG", pnginfo=text, compress_level=DEFLATE_LEVEL, **options)
    else:
        _write_still(document, text, file)


def deflated_rows(values: np.ndarray) -> Iterator[bytes]:
    """An image's data as PNG and PDF store it: big-endian rows, each less the row above it, deflated."""
    compressor, above = isal_zlib.compressobj(DEFLATE_LEVEL), np.zeros((1, values[0].nbytes), np.uint8)
    for rows in strips(*values.shape[:2]):
        strip = values[rows].astype(values.dtype.newbyteorder(">"), order="C").view(np.uint8).reshape(-1, above.size)
        yield compressor.compress(np.insert(np.diff(strip, axis=0, prepend=above), 0, UP_FILTER, axis=1).tobytes())
        above = strip[-1:]
    yield compressor.flush()


def _in_colours(image: Image.Image, colours: tuple[Colour, Colour]) -> Image.Image:
    """Black on white needs no palette. Pillow writes a palette of two colours with one bit too."""
    if colours != (BLACK, WHITE):
        image = image.convert("L").point(bool)
        image.putpalette([*colours[0], *colours[1]])
    return image


def _write_still(document: Document, text: PngInfo, file: BinaryIO) -> None:
    """Pillow cannot write 16 bits of colour. This is also three times as fast, and makes no copy of the picture."""
    channels, profile = document.picture.channels, document.picture.space.profile
    height, width, count = channels.shape
    chunks = [(b"IHDR", struct.pack(">IIBB3x", width, height, 8 * channels.itemsize, _COLOUR_TYPES[count]))]
    if profile:
        chunks.append((b"iCCP", b"ICC Profile\0\0" + isal_zlib.compress(profile)))
    if document.dpi:
        per_metre = round(document.dpi / _METRES_PER_INCH)
        chunks.append((b"pHYs", struct.pack(">IIB", per_metre, per_metre, 1)))
    chunks += [chunk[:2] for chunk in text.chunks]
    file.write(_SIGNATURE)
    for name, data in chain(chunks, ((b"IDAT", data) for data in deflated_rows(channels) if data), [(b"IEND", b"")]):
        putchunk(file, name, data)

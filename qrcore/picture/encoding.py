"""Encoding a raster as PNG, JPEG, WebP or TIFF, with its profile and resolution."""

import struct
import zlib
from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any, BinaryIO

import numpy as np
from PIL import Image
from PIL.ExifTags import Base
from PIL.PngImagePlugin import PngInfo, putchunk

from ..errors import QrError
from .raster import Dpi, Raster, strips

JPEG_QUALITY = 95
PNG_UP_FILTER = 2
WEBP_OPTIONS = {"lossless": True, "exact": True, "method": 1, "quality": 20}  # 4 times as fast as the default effort

_LONGEST_SIDE = {"JPEG": 65_500, "WEBP": 16_383, "GIF": 65_535}
_DEFLATE_LEVEL = 1  # Higher levels take several times as long, and save little on a photograph.
_PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_PNG_COLOUR_TYPES = {1: 0, 2: 4, 3: 2, 4: 6}  # by the number of channels
_METRES_PER_INCH = 0.0254
_TIFF_PHOTOMETRIC = {"L": "minisblack", "RGB": "rgb", "CMYK": "separated"}
_TIFF_ICC_TAG, _TIFF_UNDEFINED_TYPE = 34675, 7


def require_sides(kind: str, width: int, height: int) -> None:
    if max(width, height) > _LONGEST_SIDE.get(kind, np.inf):
        raise QrError(f"{kind} holds at most {_LONGEST_SIDE[kind]} pixels a side. Save the picture as .png.")


def encode(
    raster: Raster, file: BinaryIO, kind: str, metadata: Mapping[str, str] | None = None, quality: int = JPEG_QUALITY
) -> None:
    """The format must be able to hold the raster's mode, depth and alpha. Only PNG takes `metadata`."""
    require_sides(kind, *raster.values.shape[1::-1])
    if kind == "PNG":
        return _write_png(raster, file, metadata)
    if kind == "TIFF":
        return _write_tiff(raster, file)
    options: dict[str, Any] = {"icc_profile": raster.space.profile} if raster.space.profile else {}
    if kind == "WEBP":
        options |= WEBP_OPTIONS | exif_resolution(raster.dpi)
    else:
        options |= {"quality": quality, "subsampling": 0} | _jpeg_resolution(raster.dpi)
    raster.image().save(file, kind, **options)


def exif_resolution(dpi: Dpi) -> dict[str, Any]:
    """Pillow's options for the DPI of a WebP, which has no field of its own for it."""
    if dpi is None:
        return {}
    exif = Image.Exif()
    exif.update({Base.XResolution: dpi[0], Base.YResolution: dpi[1], Base.ResolutionUnit: 2})
    return {"exif": exif}


def png_text(metadata: Mapping[str, str] | None) -> PngInfo:
    info = PngInfo()
    for key, value in (metadata or {}).items():
        info.add_text(key, value)
    return info


def _jpeg_resolution(dpi: Dpi) -> dict[str, Any]:
    for value in dpi or ():
        if abs(round(value) - value) > 0.01 * value or value >= 1 << 16:
            raise QrError(
                f"JPEG cannot record {value:.3g} dpi, so it would print at a wrong size. Save it as .png or .tif."
            )
    return {"dpi": dpi} if dpi else {}


def deflated_rows(values: np.ndarray) -> Iterator[bytes]:
    """An image's data as PNG and PDF store it: big-endian rows, each less the row above it, deflated."""
    compressor, above = zlib.compressobj(_DEFLATE_LEVEL), np.zeros((1, values[0].nbytes), np.uint8)
    for rows in strips(*values.shape[:2]):
        strip = values[rows].astype(values.dtype.newbyteorder(">"), order="C").view(np.uint8).reshape(-1, above.size)
        yield compressor.compress(np.insert(np.diff(strip, axis=0, prepend=above), 0, PNG_UP_FILTER, axis=1).tobytes())
        above = strip[-1:]
    yield compressor.flush()


def _write_png(raster: Raster, file: BinaryIO, metadata: Mapping[str, str] | None) -> None:
    """Pillow cannot write 16 bits of colour. This is also three times as fast, and makes no copy of the picture."""
    channels = raster.channels
    height, width, count = channels.shape
    chunks = [(b"IHDR", struct.pack(">IIBB3x", width, height, 8 * channels.itemsize, _PNG_COLOUR_TYPES[count]))]
    if raster.space.profile:
        chunks.append((b"iCCP", b"ICC Profile\0\0" + zlib.compress(raster.space.profile)))
    if raster.dpi:
        chunks.append((b"pHYs", struct.pack(">IIB", *(round(dpi / _METRES_PER_INCH) for dpi in raster.dpi), 1)))
    chunks += [chunk[:2] for chunk in png_text(metadata).chunks]
    file.write(_PNG_SIGNATURE)
    for name, data in chain(chunks, ((b"IDAT", data) for data in deflated_rows(channels) if data), [(b"IEND", b"")]):
        putchunk(file, name, data)


def _write_tiff(raster: Raster, file: BinaryIO) -> None:
    """Pillow cannot write 16 bits of colour."""
    import tifffile

    channels, profile = raster.channels, raster.space.profile
    tifffile.imwrite(
        file,
        channels if channels.shape[2] > 1 else channels[..., 0],
        photometric=_TIFF_PHOTOMETRIC[raster.space.mode],
        planarconfig="contig" if channels.shape[2] > 1 else None,
        extrasamples=None if raster.alpha is None else ["unassalpha"],
        compression="zlib",
        compressionargs={"level": _DEFLATE_LEVEL},
        predictor=True,
        resolution=raster.dpi,
        resolutionunit="inch" if raster.dpi else None,
        extratags=[(_TIFF_ICC_TAG, _TIFF_UNDEFINED_TYPE, len(profile), profile, True)] if profile else [],
        metadata=None,
        software=False,
    )

"""Reading PNG and TIFF files with 16 bits a channel, of which Pillow keeps only 8."""

import io
from typing import IO, TYPE_CHECKING, Any

import cv2
import numpy as np
from PIL import Image, ImageFile, TiffImagePlugin
from PIL.ExifTags import Base

from ..errors import QrError
from .raster import ColourSpace, Dpi, Raster, strips

if TYPE_CHECKING:
    from tifffile import TiffPage

MIN_IS_WHITE, _MIN_IS_BLACK, _RGB, _SEPARATED = 0, 1, 2, 5  # TIFF's PhotometricInterpretation
_MODES = {MIN_IS_WHITE: "L", _MIN_IS_BLACK: "L", _RGB: "RGB", _SEPARATED: "CMYK"}
PREMULTIPLIED, _STRAIGHT = (1,), (2,)  # TIFF's ExtraSamples
_LZW, _HORIZONTAL_DIFFERENCES = 5, 2  # TIFF's Compression and Predictor
_PNG_KIND = slice(24, 26)  # Where a PNG states its bit depth and its colour type.
_GREY_AND_ALPHA, _PNG_RGB, _PNG_RGBA = b"\x10\x04", b"\x10\x02", b"\x10\x06"
_WHITE = 65535


class GreyTiffFile(ImageFile.ImageFile):
    """The header of a 16-bit grey TIFF that Pillow does not know: with transparency, or big-endian and min-is-white."""

    format = "TIFF"

    def _open(self) -> None:
        assert self.fp
        self.tag_v2 = tags = TiffImagePlugin.ImageFileDirectory_v2(self.fp.read(8))
        self.fp.seek(tags.next)
        tags.load(self.fp)
        if not _is_deep(tags) or _MODES[tags[Base.PhotometricInterpretation]] != "L":
            raise SyntaxError("It is not 16-bit grey.")
        self._mode, self._size = "I;16", (tags[Base.ImageWidth], tags[Base.ImageLength])
        self.tile = [("tifffile", (0, 0, *self.size), 0, None)]  # type: ignore[list-item]
        per_inch = {2: 1, 3: 2.54}.get(tags.get(Base.ResolutionUnit, 2), 0)
        self.info["dpi"] = tuple(tags.get(tag, 0) * per_inch for tag in (Base.XResolution, Base.YResolution))
        self.info["icc_profile"] = tags.get(Base.InterColorProfile)


def read_sixteen_bits(image: Image.Image, name: str, dpi: Dpi) -> Raster | None:
    """The upright picture. None if Pillow's own decoding loses nothing."""
    file = getattr(image, "fp", None)
    if not (file and getattr(image, "tile", None)) or image.tell():  # A loaded image may have been changed since.
        return None
    if image.format == "TIFF" and _is_deep(getattr(image, "tag_v2", {})):
        return _tiff(_contents(file), image.info.get("icc_profile"), dpi, name)
    if image.format == "PNG" and not getattr(image, "is_animated", False):
        kind = _contents(file, _PNG_KIND.stop)[_PNG_KIND]
        return _png(_contents(file), dpi) if kind in (_GREY_AND_ALPHA, _PNG_RGB, _PNG_RGBA) else None
    return None


def _is_deep(tags: Any) -> bool:
    bits, is_unsigned = tags.get(Base.BitsPerSample, (1,))[0], tags.get(Base.SampleFormat, (1,))[0] == 1
    return bits == 16 and is_unsigned and tags.get(Base.PhotometricInterpretation) in _MODES


def _contents(file: IO[bytes], count: int = -1) -> bytes:
    file.seek(0)
    return file.read(count)


def _png(data: bytes, dpi: Dpi) -> Raster:
    with Image.open(io.BytesIO(data)) as image:
        image.load()  # This says why a file is damaged, and finds EXIF that follows the pixels.
        info, orientation = image.info, image.getexif().get(Base.Orientation, 1)
    kind, (channels, dpi) = data[_PNG_KIND], _upright(_decoded(data), dpi, orientation)
    values = np.ascontiguousarray(channels[..., :1] if kind == _GREY_AND_ALPHA else channels[..., 2::-1])
    alpha = None if kind == _PNG_RGB else channels[..., 3].copy()
    if "transparency" in info:  # One colour is transparent.
        alpha = (values != info["transparency"]).any(-1) * np.uint16(_WHITE)
    space = ColourSpace.of("L" if kind == _GREY_AND_ALPHA else "RGB", info.get("icc_profile"))
    return Raster(values, space, alpha, dpi)


def _tiff(data: bytes, profile: bytes | None, dpi: Dpi, name: str) -> Raster:
    import tifffile

    with tifffile.TiffFile(io.BytesIO(data)) as tiff:
        page = tiff.pages.first
        try:
            planes = _lzw_planes(data, page) if page.compression == _LZW else page.asarray(squeeze=False)[:, 0]
        except Exception as error:  # Each codec has its own kind of error.
            raise QrError(
                f"{name} is damaged, or has a compression that cannot be read at 16 bits ({error}). "
                "Save it again with LZW, ZIP or no compression."
            ) from None
        channels, dpi = _upright(np.concatenate(list(planes), axis=-1), dpi, page.tags.valueof("Orientation", 1))
    mode, extra = _MODES[page.photometric], tuple(page.extrasamples[:1])
    values = np.ascontiguousarray(channels[..., : len(mode)])
    # As in Pillow, a fourth channel of RGB that the file does not describe is transparency.
    has_alpha = channels.shape[2] > len(mode) and extra in ((), PREMULTIPLIED, _STRAIGHT)
    alpha = channels[..., len(mode)].copy() if has_alpha else None
    if alpha is not None and extra == PREMULTIPLIED:
        for rows in strips(*alpha.shape):
            values[rows] = (values[rows] * (_WHITE / alpha[rows, :, None].clip(1))).round().clip(0, _WHITE)
    return Raster(~values if page.photometric == MIN_IS_WHITE else values, ColourSpace.of(mode, profile), alpha, dpi)


def _lzw_planes(data: bytes, page: "TiffPage") -> np.ndarray:
    """As [planes, height, width, channels in a plane].

    tifffile has no LZW of its own, and OpenCV reads neither planes nor CMYK. So OpenCV is given each plane as a grey
    picture, in which the channels of a pixel lie side by side.
    """
    count, _, height, width, channels = page.shaped
    planes = np.empty((count, height, width, channels), np.uint16)
    parts = np.array([page.dataoffsets, page.databytecounts]).reshape(2, count, -1)
    for plane, offsets, lengths in zip(planes, *parts.tolist(), strict=True):
        grey = _retagged(
            data,
            **dict.fromkeys(("SamplesPerPixel", "PlanarConfiguration", "Predictor", "Orientation", "SampleFormat"), 1),
            **dict.fromkeys(("StripOffsets", "TileOffsets"), offsets),
            **dict.fromkeys(("StripByteCounts", "TileByteCounts"), lengths),
            PhotometricInterpretation=_MIN_IS_BLACK,
            BitsPerSample=16,
            ExtraSamples=(),
            ImageWidth=width * channels,
            TileWidth=page.tilewidth * channels,
        )
        plane[:] = _decoded(grey).reshape(plane.shape)
    if page.predictor == _HORIZONTAL_DIFFERENCES:
        for part in np.split(planes, range(0, width, page.tilewidth or width), axis=2):
            part.cumsum(axis=2, dtype=np.uint16, out=part)
    return planes


def _retagged(data: bytes, **values: object) -> bytes:
    """A copy of a TIFF with new values for those of the named tags that it has."""
    import tifffile

    with tifffile.TiffFile(copy := io.BytesIO(data)) as tiff:
        for tag in tiff.pages.first.tags.values():
            if tag.name in values:
                tag.overwrite(values[tag.name], dtype=tifffile.DATATYPE.LONG, erase=False)
    return copy.getvalue()


def _decoded(data: bytes) -> np.ndarray:
    values = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    if values is None:
        raise ValueError("its pixels cannot be decoded")
    return values


def _upright(channels: np.ndarray, dpi: Dpi, orientation: int) -> tuple[np.ndarray, Dpi]:
    """Apply an EXIF orientation, from 1 to 8."""
    if orientation in (5, 6, 7, 8):
        channels, dpi = channels.swapaxes(0, 1), dpi and (dpi[1], dpi[0])
    return channels[:: -1 if orientation in (3, 4, 7, 8) else 1, :: -1 if orientation in (2, 3, 6, 7) else 1], dpi

"""Opening a picture as a viewer shows it."""

import io
import os
import struct
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import IO

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError
from PIL.ExifTags import Base

from ..errors import QrError
from . import Mask, Pixels
from .raster import Background, ColourSpace, Raster, to_array
from .sixteen_bit import MIN_IS_WHITE, GreyTiffFile, read_sixteen_bits
from .sources import PictureSource as PictureSource
from .sources import copy_in_memory, name_of
from .svg.markup import is_svg

MOST_PIXELS = 80_000_000
READ_SUFFIXES = (
    *(".png", ".apng", ".jpg", ".jpeg", ".jfif", ".webp", ".tif", ".tiff"),
    *(".gif", ".bmp", ".avif", ".heic", ".heif", ".svg"),
)

_ANIMATED_FORMATS = ("GIF", "PNG", "WEBP", "AVIF")  # The further frames of a TIFF, JPEG or HEIC are not an animation.
_SIGNED_FORMATS = ("PNG", "JPEG", "WEBP", "TIFF", "GIF", "BMP")  # Stray bytes cannot pass for one of these.
_HEIF_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1")
_TIFF_SIGNATURES = (b"II*\0", b"MM\0*")
_SAME_SHAPE = 0.01  # Two ratios of width to height that differ by less than this share are the same shape.


def require_size(width: int, height: int, what: str = "The picture") -> None:
    if width * height > MOST_PIXELS:
        raise QrError(
            f"{what} is {width} x {height} pixels; the limit is {MOST_PIXELS // 10**6} megapixels. Scale it down."
        )
    if not width * height:
        raise QrError(f"{what} has no pixels. Give a picture with a width and a height.")


def open_picture(source: PictureSource, background: Background = "white") -> Pixels:
    """Upright, in sRGB, with transparency composited on `background`. Of an animation, the first frame."""
    with opened(source) as (image, name):
        return decode(image, name).shown(background)


def require_picture(source: PictureSource) -> None:
    """Refuse what `open_picture` would, as far as the file's header tells."""
    with opened(source):
        pass


def is_animated(source: PictureSource) -> bool:
    with opened(source) as (image, _):
        return image.format in _ANIMATED_FORMATS and getattr(image, "is_animated", False)


def is_cmyk(source: PictureSource) -> bool:
    with opened(source) as (image, _):
        return image.mode == "CMYK"


def pixel_count(source: PictureSource) -> int:
    """The pixels in all the picture's frames. Only an SVG is decoded to count them."""
    with opened(source) as (image, _):
        return image.width * image.height * (getattr(image, "n_frames", 1) if is_animated(image) else 1)


@contextmanager
def opened(source: PictureSource) -> Iterator[tuple[Image.Image, str]]:
    """The image, not yet decoded, and its name for messages. An error in reading it becomes a `QrError`."""
    name = name_of(source)
    try:
        with ExitStack() as stack:
            if isinstance(source, Image.Image):
                image = source
            elif isinstance(source, str | os.PathLike):
                file = stack.enter_context(Path(source).open("rb"))
                image = _identified(file, name, named_svg=Path(source).suffix.lower() == ".svg")
            else:
                image = _from_file_object(source, name)
            require_size(*image.size, name)
            yield image, name
    except QrError:
        raise
    except (FileNotFoundError, NotADirectoryError):
        raise QrError(f"{name} does not exist. Check the path.") from None
    except UnidentifiedImageError:
        raise QrError(f"{name} is not a picture in a known format. Save it as PNG, JPEG, WebP or TIFF.") from None
    except Image.DecompressionBombError:
        raise QrError(f"{name} is over the limit of {MOST_PIXELS // 10**6} megapixels. Scale it down.") from None
    except (OSError, SyntaxError, ValueError, EOFError, struct.error) as error:
        if isinstance(error, OSError) and error.filename:
            raise QrError(f"{name} cannot be opened ({error.strerror}). Name a picture file you may read.") from None
        raise QrError(f"{name} is damaged or cut short ({error}). Export or download it again.") from None


def _from_file_object(source: IO[bytes], name: str) -> Image.Image:
    """The picture that starts at the file's position, or else at its start, as after it was written."""
    file, position = copy_in_memory(source, name)
    if position:
        with suppress(UnidentifiedImageError):
            return _identified(io.BytesIO(file.getvalue()[position:]), name, formats=_SIGNED_FORMATS)
    return _identified(file, name)


def _identified(
    file: IO[bytes], name: str, *, named_svg: bool = False, formats: tuple[str, ...] | None = None
) -> Image.Image:
    with suppress(UnidentifiedImageError), warnings.catch_warnings():
        warnings.simplefilter("ignore", Image.DecompressionBombWarning)  # Our own limit is lower.
        return Image.open(file, formats=formats)
    if named_svg or is_svg(file):
        from .svg.opening import open_svg

        return open_svg(file, name, _open_embedded)
    file.seek(0)
    header = file.read(12)
    file.seek(0)
    if header[:4] in _TIFF_SIGNATURES:
        with suppress(SyntaxError):
            return GreyTiffFile(file)
        raise QrError(
            f"{name} is damaged, or is a kind of TIFF that cannot be read, such as CMYK with transparency or "
            "colour of 32 bits a channel. Flatten it, and save it with 8 or 16 bits a channel."
        )
    if header[8:] not in _HEIF_BRANDS:
        raise UnidentifiedImageError
    try:
        from pillow_heif import HeifImageFile  # Registering it with Pillow would change the host's Pillow too.
    except ImportError:
        raise QrError(
            f"{name} is a HEIC picture, which needs one more package. Run `pip install pillow-heif` with the Python "
            "that runs QR Atelier, or save the picture as JPEG."
        ) from None
    return HeifImageFile(file)


def _open_embedded(data: bytes) -> Image.Image:
    with opened(io.BytesIO(data)) as (image, name):
        return decode(image, name).in_srgb().image()


def decode(image: Image.Image, name: str = "The picture") -> Raster:
    """The image's current frame, upright."""
    dpi = _resolution(image)
    if deep := read_sixteen_bits(image, name, dpi):
        return deep
    image.load()
    if image.getexif().get(Base.Orientation, 1) != 1:
        size, image = image.size, ImageOps.exif_transpose(image)
        dpi = dpi[::-1] if dpi and image.size != size else dpi
    profile = image.info.get("icc_profile")
    if image.mode.startswith("I") or image.mode == "F":
        return replace(_deep_grey(image, name), space=ColourSpace.of("L", profile), dpi=dpi)
    mode = "CMYK" if image.mode == "CMYK" else "L" if image.mode in ("1", "L", "LA", "La") else "RGB"
    bands = mode + "A" * image.has_transparency_data
    values, space = to_array(image if image.mode == bands else image.convert(bands)), ColourSpace.of(mode, profile)
    if bands == mode:
        return Raster(values, space, None, dpi)
    return Raster(np.ascontiguousarray(values[..., :-1]), space, values[..., -1].copy(), dpi)


def _deep_grey(image: Image.Image, name: str) -> Raster:
    """Pillow would clip these values to 8 bits, where a viewer scales them."""
    values, alpha = np.asarray(image), None
    if "transparency" in image.info:
        alpha = (values != image.info["transparency"]) * np.uint16(65535)
    if not image.mode.startswith("I;16"):
        _require_finite(values, name)
        white = 65535 if values.max() > 255 else 255 if values.max() > 2 else 1
        values = (values * np.float32(65535 / white)).clip(0, 65535).round()
    if getattr(image, "tag_v2", {}).get(Base.PhotometricInterpretation) == MIN_IS_WHITE:
        values = 65535 - values
    return Raster(values.astype(np.uint16)[..., None], alpha=alpha)


def _resolution(image: Image.Image) -> tuple[float, float] | None:
    dpi = image.info.get("dpi")
    if dpi is None and image.format in ("WEBP", "HEIF", "AVIF"):
        exif = image.getexif()
        per_inch = 2.54 if exif.get(Base.ResolutionUnit) == 3 else 1
        dpi = [exif.get(tag, 0) * per_inch for tag in (Base.XResolution, Base.YResolution)]
    if dpi is None or not all(1 < value < 1 << 16 for value in dpi):  # Pillow gives 1 for a TIFF that has none.
        return None
    # PNG counts whole dots a metre, so its 300 dpi is read as 299.9994.
    across, down = (float(round(value) if abs(round(value) - value) < 0.013 else value) for value in map(float, dpi))
    return across, down


def is_picture_name(path: Path) -> bool:
    return path.suffix.lower() in READ_SUFFIXES


def pictures_in(folder: Path) -> list[Path]:
    """The folder's pictures, sorted by name. Hidden files and subfolders are left out."""
    try:
        found = sorted(path for path in folder.iterdir() if is_picture_name(path) and not path.name.startswith("."))
    except OSError as error:
        raise QrError(f"{str(folder)!r} cannot be listed ({error.strerror}). Name a folder you may read.") from None
    if not found:
        raise QrError(f"The folder {str(folder)!r} holds no pictures. Name the folder that they are in.")
    return found


def open_mask(source: PictureSource, pixels: Pixels | None = None, name: str = "The mask") -> Mask:
    """White is 1. Transparent areas were not painted, so they are 0. It is checked against `pixels`, if given."""
    mask = np.asarray(Image.fromarray(open_picture(source, "black")).convert("L"), np.float32) / 255
    if pixels is not None:
        require_mask_fits(mask, pixels, name)
    return mask


def require_mask_fits(mask: Mask, pixels: Pixels, name: str = "The mask") -> None:
    """A mask of any size is stretched over its picture, unless its shape shows that it was painted sideways."""
    (height, width), (mask_height, mask_width) = pixels.shape[:2], mask.shape[:2]
    is_square = abs(width / height - 1) < _SAME_SHAPE
    is_swapped = abs(mask_height * height / (mask_width * width) - 1) < _SAME_SHAPE
    if is_swapped and not is_square and mask.min() != mask.max():
        raise QrError(
            f"{name} is {mask_width} x {mask_height} pixels and the picture is {width} x {height}: the width and "
            "height are swapped, so it would cover the wrong area. Some mask editors show a phone's JPEG sideways. "
            "Save an upright copy of the picture as PNG (in ComfyUI, Load Image wired to Save Image does that), "
            "and paint the mask on that copy."
        )


def quantise(values: np.ndarray, what: str = "The picture") -> np.ndarray:
    """Floats in 0..1 as uint8."""
    _require_finite(values, what)
    scaled = values.clip(0, 1)
    scaled *= 255
    return scaled.round(out=scaled).astype(np.uint8)


def _require_finite(values: np.ndarray, what: str) -> None:
    if not np.isfinite(values).all():
        raise QrError(f"{what} holds NaN or infinite values. Fix the step that made it, often a VAE in half precision.")

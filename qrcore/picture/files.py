"""Opening a picture as a viewer shows it, and saving one without risk to what is already on disk."""

import io
import os
import secrets
import shutil
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError
from PIL.ExifTags import Base

from ..errors import QrError
from . import Mask, Pixels

PictureSource = str | os.PathLike[str] | Image.Image

MOST_PIXELS = 80_000_000
_FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".webp": "WEBP", ".tif": "TIFF", ".tiff": "TIFF"}
# HEIC is listed so that a phone's photographs are refused by name, not passed over in silence.
_READ_SUFFIXES = {*_FORMATS, ".jfif", ".gif", ".bmp", ".avif", ".heic"}
_SAVE_OPTIONS: dict[str, dict[str, Any]] = {
    "PNG": {"compress_level": 3},
    "JPEG": {"quality": 95, "subsampling": 0},
    "WEBP": {"lossless": True},
    "TIFF": {"compression": "tiff_lzw"},
}
_LONGEST_SIDE = {"JPEG": 65_500, "WEBP": 16_383}


def require_size(width: int, height: int, what: str = "The picture") -> None:
    if width * height > MOST_PIXELS:
        raise QrError(
            f"{what} is {width} x {height} pixels; the limit is {MOST_PIXELS // 10**6} megapixels. Scale it down."
        )
    if not width * height:
        raise QrError(f"{what} has no pixels. Give a picture with a width and a height.")


def open_picture(source: PictureSource, background: str = "white") -> Pixels:
    """Upright, in sRGB, with transparency composited on `background`."""
    with _opened(source) as (image, name):
        return _as_shown(image, name, background)


def require_picture(source: PictureSource) -> None:
    """Refuse what `open_picture` would, as far as the file's header tells."""
    with _opened(source):
        pass


@contextmanager
def _opened(source: PictureSource) -> Iterator[tuple[Image.Image, str]]:
    """The picture, not yet decoded, and what to call it. Whatever goes wrong with it becomes a refusal."""
    if not isinstance(source, str | os.PathLike | Image.Image):
        raise QrError(f"The picture is a {type(source).__name__}. Give a path or a PIL image.")
    name = "The picture" if isinstance(source, Image.Image) else repr(os.fspath(source))
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", Image.DecompressionBombWarning)  # our own, lower limit speaks instead
            opened = nullcontext(source) if isinstance(source, Image.Image) else Image.open(source)
        with opened as image:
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


def is_picture_name(path: Path) -> bool:
    return path.suffix.lower() in _READ_SUFFIXES


def pictures_in(folder: Path) -> list[Path]:
    """By name, without hidden files and without looking into further folders."""
    try:
        found = sorted(path for path in folder.iterdir() if is_picture_name(path) and not path.name.startswith("."))
    except OSError as error:
        raise QrError(f"{str(folder)!r} cannot be listed ({error.strerror}). Name a folder you may read.") from None
    if not found:
        raise QrError(f"The folder {str(folder)!r} holds no pictures. Name the folder that they are in.")
    return found


def open_mask(source: PictureSource) -> Mask:
    """White = 1. What is transparent was not painted, so it is 0."""
    return np.asarray(Image.fromarray(open_picture(source, "black")).convert("L"), np.float32) / 255


def quantise(values: np.ndarray, what: str = "The picture") -> np.ndarray:
    """Floats in 0..1 as uint8."""
    if not np.isfinite(values).all():
        raise QrError(f"{what} holds NaN or infinite values. Fix the step that made it, often a VAE in half precision.")
    scaled = values.clip(0, 1)
    scaled *= 255
    return scaled.round(out=scaled).astype(np.uint8)


def _as_shown(image: Image.Image, name: str, background: str) -> Pixels:
    image = ImageOps.exif_transpose(image)
    profile, alpha = image.info.get("icc_profile"), None
    if image.mode.startswith("I") or image.mode == "F":  # Pillow clips these to 8 bits, where a viewer scales them
        values = np.asarray(image, np.float32)
        if "transparency" in image.info:
            alpha = Image.fromarray(values != image.info["transparency"])
        white = 65535 if image.mode.startswith("I;16") or values.max() > 255 else 255 if values.max() > 2 else 1
        image = Image.fromarray(quantise(values / white, name))
    elif image.has_transparency_data:
        image = image.convert("LA" if image.mode in ("L", "LA", "La") else "RGBA")
        alpha = image.getchannel("A")
    colours = image.mode if image.mode == "CMYK" else "L" if image.mode in ("1", "L", "LA") else "RGB"
    image = image if image.mode == colours else image.convert(colours)
    if profile:
        with suppress(ImageCms.PyCMSError):  # viewers ignore a profile that is broken or meant for other channels
            image = (
                ImageCms.profileToProfile(image, io.BytesIO(profile), ImageCms.createProfile("sRGB"), outputMode="RGB")
                or image
            )
    image = image if image.mode == "RGB" else image.convert("RGB")
    if alpha is not None:
        image = Image.composite(image, Image.new("RGB", image.size, background), alpha)
    return np.array(image)


def picture_format(path: Path) -> str:
    if path.suffix.lower() not in _FORMATS:
        raise QrError(f"{str(path)!r} does not name a picture format. End it with one of: {', '.join(_FORMATS)}.")
    return _FORMATS[path.suffix.lower()]


def save_picture(image: Image.Image, path: Path, dpi: float | None = None) -> None:
    kind = picture_format(path)
    with replacing(path) as temporary:
        _encode(image, temporary, kind, dpi)


def as_saved(pixels: Pixels, path: Path) -> Pixels:
    """What `save_picture` would leave of the picture: the same array, unless the format is lossy."""
    if picture_format(path) != "JPEG":
        return pixels
    file = io.BytesIO()
    _encode(Image.fromarray(pixels), file, "JPEG", None)
    return np.array(Image.open(file))


def _encode(image: Image.Image, file: Path | io.BytesIO, kind: str, dpi: float | None) -> None:
    if kind in _LONGEST_SIDE and max(image.size) > _LONGEST_SIDE[kind]:
        raise QrError(f"{kind} holds at most {_LONGEST_SIDE[kind]} pixels a side. Save the picture as .png.")
    if dpi and kind == "JPEG" and not (abs(round(dpi) - dpi) <= 0.01 * dpi and dpi < 1 << 16):
        raise QrError(f"JPEG cannot record {dpi:.3g} dpi, so it would print at a wrong size. Save it as .png or .tif.")
    options = dict(_SAVE_OPTIONS[kind])
    if dpi and kind == "WEBP":  # which has no field of its own for it
        options["exif"] = Image.Exif()
        options["exif"].update({Base.XResolution: dpi, Base.YResolution: dpi, Base.ResolutionUnit: 2})
    elif dpi:
        options["dpi"] = (dpi, dpi)
    image.save(file, kind, **options)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path`, or of the file that it links to, only once it is whole."""
    target = Path(os.path.realpath(path))
    temporary = target.with_name(f".{secrets.token_hex(8)}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield temporary
            with temporary.open("rb+") as file:
                os.fsync(file.fileno())  # or a power cut could leave the name on an empty file
            with suppress(OSError):  # there is no old file, or the disk has no permissions
                shutil.copymode(target, temporary)
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise QrError(
            f"{str(path)!r} cannot be written ({error.strerror or error}). Choose a folder that you may write to "
            "and that has room."
        ) from None

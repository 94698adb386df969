"""Opening a picture as a viewer shows it, and saving one without risk to what is already on disk."""

import io
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from ..errors import QrError
from . import Mask, Pixels

PictureSource = str | os.PathLike[str] | Image.Image

MOST_PIXELS = 80_000_000
_FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".webp": "WEBP", ".tif": "TIFF", ".tiff": "TIFF"}
_SAVE_OPTIONS: dict[str, dict[str, int]] = {
    "PNG": {"compress_level": 3},
    "JPEG": {"quality": 95, "subsampling": 0},
    "WEBP": {"lossless": True},
}


def require_size(width: int, height: int, what: str = "The picture") -> None:
    if width * height > MOST_PIXELS:
        raise QrError(
            f"{what} is {width} x {height} pixels; the limit is {MOST_PIXELS // 10**6} megapixels. Scale it down."
        )
    if not width * height:
        raise QrError(f"{what} has no pixels. Give a picture with a width and a height.")


def open_picture(source: PictureSource, background: str = "white") -> Pixels:
    """Upright, in sRGB, with transparency composited on `background`."""
    if not isinstance(source, str | os.PathLike | Image.Image):
        raise QrError(f"The picture is a {type(source).__name__}. Give a path or a PIL image.")
    name = "The picture" if isinstance(source, Image.Image) else repr(os.fspath(source))
    try:
        if isinstance(source, Image.Image):
            return _as_shown(source, name, background)
        with Image.open(source) as image:
            return _as_shown(image, name, background)
    except QrError:
        raise
    except FileNotFoundError:
        raise QrError(f"{name} does not exist. Check the path.") from None
    except UnidentifiedImageError:
        raise QrError(f"{name} is not a picture in a known format. Save it as PNG, JPEG, WebP or TIFF.") from None
    except Image.DecompressionBombError:
        raise QrError(f"{name} is over the limit of {MOST_PIXELS // 10**6} megapixels. Scale it down.") from None
    except (IsADirectoryError, PermissionError) as error:
        raise QrError(f"{name} cannot be opened ({error.strerror}). Name a picture file that you may read.") from None
    except (OSError, SyntaxError, ValueError, ImageCms.PyCMSError) as error:
        raise QrError(f"{name} is damaged or cut short ({error}). Export or download it again.") from None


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
    require_size(*image.size, name)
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
        try:
            image = (
                ImageCms.profileToProfile(image, io.BytesIO(profile), ImageCms.createProfile("sRGB"), outputMode="RGB")
                or image
            )
        except ImageCms.PyCMSError:
            pass  # viewers ignore a profile that is broken or meant for other channels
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
        image.save(temporary, kind, **_SAVE_OPTIONS.get(kind, {}), **({"dpi": (dpi, dpi)} if dpi else {}))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` only once it is whole."""
    temporary = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        try:
            yield temporary
            temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise QrError(
            f"{str(path)!r} cannot be written ({error.strerror or error}). Choose a folder that exists and has room."
        ) from None

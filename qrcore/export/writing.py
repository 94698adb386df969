"""Writing a file without risk to what is already on disk."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from PIL import Image

from ..errors import QrError
from ..picture.encoding import encode
from ..picture.raster import Raster, to_array

RASTER_FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".webp": "WEBP", ".tif": "TIFF", ".tiff": "TIFF"}


def picture_format(path: Path, formats: dict[str, str] = RASTER_FORMATS) -> str:
    """The format that a file name's extension asks for."""
    if path.suffix.lower() not in formats:
        raise QrError(f"{str(path)!r} does not name a picture format. End it with one of: {', '.join(formats)}.")
    return formats[path.suffix.lower()]


def save_picture(image: Image.Image, path: Path, dpi: float | None = None) -> None:
    """Save an RGB image that needs no verifying, such as a diagnosis. Codes are saved by `Result.save`."""
    kind = picture_format(path)
    with replacing(path) as temporary, temporary.open("wb") as file:
        encode(Raster(to_array(image.convert("RGB")), dpi=(dpi, dpi) if dpi else None), file, kind)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary path to write to. It replaces `path` (following a link) only if the block ends without an error."""
    target = Path(os.path.realpath(path))
    temporary = target.with_name(f".{secrets.token_hex(8)}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield temporary
            with temporary.open("rb+") as file:
                os.fsync(file.fileno())  # Otherwise a power cut could leave an empty file under the final name.
            with suppress(OSError):  # There may be no old file, or the disk may have no permissions.
                shutil.copymode(target, temporary)
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise QrError(
            f"{str(path)!r} cannot be written ({error.strerror or error}). Choose a folder that you may write to "
            "and that has room."
        ) from None

"""Writing a file without risk to what is already on disk."""

import io
import os
import secrets
import shutil
import unicodedata
from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from PIL import Image

from ..errors import QrError
from ..picture.raster import Raster, to_array
from .document import Document
from .formats import FORMATS, Format, output_format


def picture_format(path: Path) -> Format:
    """The format in which `save_picture` would write this path."""
    return output_format(path, [one for one in FORMATS if not one.vector])


def save_picture(image: Image.Image, path: Path, dpi: float | None = None) -> None:
    """Save an RGB image that needs no verifying, such as a diagnosis. Codes are saved by `Result.save`."""
    write_file(path, picture_format(path).write(Document((Raster(to_array(image.convert("RGB"))),), dpi)))


def write_file(destination: Path | BinaryIO, data: bytes | Iterator[bytes]) -> None:
    """Write to a file object, or replace the file at a path (following a link) only once all of `data` is on disk."""
    chunks = data if isinstance(data, Iterator) else [data]
    try:
        if isinstance(destination, Path):
            _replace(destination, chunks)
        elif isinstance(destination, io.TextIOBase) or not hasattr(destination, "write"):
            raise QrError(f"The output is a {type(destination).__name__}. Give a path, or a file opened with 'wb'.")
        else:
            destination.write(b"".join(chunks))
    except OSError as error:
        name = repr(str(destination)) if isinstance(destination, Path) else "The file"
        raise QrError(
            f"{name} cannot be written ({error.strerror or error}). Choose a place that you may write to and that "
            "has room."
        ) from None


def _replace(path: Path, chunks: Iterable[bytes]) -> None:
    require_writable(path)
    target = Path(os.path.realpath(path))
    temporary = target.with_name(f".{secrets.token_hex(8)}.part")
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        with temporary.open("wb") as file:
            file.writelines(chunks)
            file.flush()
            os.fsync(file.fileno())  # Otherwise a power cut could leave an empty file under the final name.
        with suppress(OSError):  # There may be no old file, or the disk may have no permissions.
            shutil.copymode(target, temporary)
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


def require_not_input(path: Path, inputs: Iterable[Path]) -> None:
    keys = set(file_keys(path))
    for one in inputs:
        if keys.intersection(file_keys(one)):
            raise QrError(f"The output {str(path)!r} would overwrite the input {str(one)!r}. Give it another name.")


def file_keys(path: Path) -> list[Hashable]:
    """Keys that match for two paths to one file: through links, and on disks that ignore case or Unicode form."""
    keys: list[Hashable] = []
    try:
        keys.append(unicodedata.normalize("NFC", os.path.realpath(path)).casefold())
        status = path.stat()
    except (OSError, ValueError):
        return keys
    return [*keys, (status.st_dev, status.st_ino)] if status.st_ino else keys  # Some network disks give 0.


def require_writable(path: Path) -> None:
    """Saving creates missing folders, so this checks the nearest folder that already exists."""
    try:
        target = Path(os.path.realpath(path))
        folder = next(parent for parent in (*target.parents, target) if parent.exists())
        if target.exists() and not target.is_file():
            problem = "it is a folder or a device"
        elif not folder.is_dir():
            problem = f"{str(folder)!r} is not a folder"
        elif any(_is_read_only(existing) for existing in (folder, target) if existing.exists()):
            problem = "it is read-only"
        else:
            return
    except (OSError, ValueError) as error:
        problem = getattr(error, "strerror", None) or str(error)
    raise QrError(f"{str(path)!r} cannot be written ({problem}). Choose another name or folder.")


def _is_read_only(path: Path) -> bool:
    """An administrator may write anywhere, but a file that nobody is meant to change is spared even then."""
    return not os.access(path, os.W_OK) or (path.is_file() and not path.stat().st_mode & 0o222)

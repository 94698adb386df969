"""What a picture may be given as: a path, a file object or a PIL image."""

import io
import os
from pathlib import Path
from typing import IO
from weakref import WeakKeyDictionary

from PIL import Image

from ..errors import QrError

PictureSource = str | os.PathLike[str] | IO[bytes] | Image.Image

MOST_BYTES = 1_000_000_000  # in a file object, which is read into memory

_CHUNK = 1 << 20
# A job opens its picture several times, and a pipe or a download can be read only once.
_already_read: WeakKeyDictionary[IO[bytes], bytes] = WeakKeyDictionary()


def path_of(source: PictureSource) -> Path | None:
    """The file on disk that the picture comes from, if there is one."""
    if isinstance(source, str | os.PathLike):
        return Path(source).absolute()
    name = getattr(source, "filename" if isinstance(source, Image.Image) else "name", None)
    return Path(name).absolute() if isinstance(name, str | os.PathLike) and os.path.isfile(name) else None  # noqa: PTH113


def name_of(source: PictureSource) -> str:
    """What a message calls the picture."""
    if isinstance(source, str | os.PathLike):
        return repr(os.fspath(source))
    return repr(str(path)) if not isinstance(source, Image.Image) and (path := path_of(source)) else "The picture"


def copy_in_memory(file: IO[bytes], name: str) -> tuple[io.BytesIO, int]:
    """All that a file object holds, and its position. It is left open, and at that position if it can seek."""
    if not hasattr(file, "read"):
        raise QrError(f"The picture is a {type(file).__name__}. Give a path, a file object or a PIL image.")
    try:
        if not (hasattr(file, "seekable") and file.seekable()):
            _already_read[file] = _rest_of(file, name) or _already_read.get(file, b"")
            return io.BytesIO(_already_read[file]), 0
        position = file.tell()
        try:
            file.seek(0)
            return io.BytesIO(_rest_of(file, name)), position
        finally:
            file.seek(position)
    except QrError:
        raise
    except (OSError, ValueError) as error:
        raise QrError(f"{name} cannot be read ({error}). Give a file object that is open in 'rb' mode.") from None


def _rest_of(file: IO[bytes], name: str) -> bytes:
    data = io.BytesIO()
    while chunk := file.read(_CHUNK):
        if isinstance(chunk, str):
            raise ValueError("it is open as text")
        data.write(chunk)
        if data.tell() > MOST_BYTES:
            raise QrError(f"{name} is over the limit of {MOST_BYTES // 10**6} MB for a file object. Give its path.")
    return data.getvalue()

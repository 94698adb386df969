"""Tells a code that an earlier run wrote, which a batch may replace, from any other file."""

import os
from collections.abc import Collection
from itertools import count
from pathlib import Path

from ..errors import QrError
from ..picture import Pixels
from ..picture.files import open_picture
from ..scanner.decode.reading import codes_in

_PAGE_PIXELS = 2000  # The longer side of a PDF's page when it is searched for a code.
_LOST_END = bytes(64)  # No file that we write ends in this many zeros.


def require_replaceable(path: Path, texts: Collection[str | None]) -> None:
    """Refuse to replace a file, unless it is a code. `texts` are those that are about to be written to it."""
    if path.exists() and path.stat().st_size and not _is_code(path, {text.strip() for text in texts if text}):
        raise QrError(
            f"{str(path)!r} already exists, and does not look like an earlier code. "
            "Choose another name, or replace it with --overwrite (in Python, overwrite=True)."
        )


def set_aside_if_damaged(path: Path) -> Path | None:
    """Rename a damaged file, and return its new name. It is kept, as it may be the user's after all."""
    if not (path.is_file() and path.stat().st_size and _is_damaged(path)):
        return None
    names = (path.with_name(f"{path.name}.damaged{f'-{number}' * (number > 1)}") for number in count(1))
    try:
        return path.rename(next(name for name in names if not os.path.lexists(name)))
    except OSError:  # It stays in the way, so its job is refused.
        return None


def _is_damaged(path: Path) -> bool:
    """A power cut may cut a file short, or leave zeros in place of its end. A JPEG or a WebP may still open then."""
    return _opened(path) is None or path.read_bytes().endswith(_LOST_END)


def _opened(path: Path) -> Pixels | None:
    try:
        return _first_page(path) if path.suffix.lower() == ".pdf" else open_picture(path)
    except (QrError, RuntimeError):  # PDFium raises RuntimeError for a file that it cannot open.
        return None


def _is_code(path: Path, texts: set[str]) -> bool:
    """A photograph may show a code by chance, so one with another text must span half of the picture."""
    if (pixels := _opened(path)) is None:
        return False
    return any(
        read.text.strip() in texts or read.pitch * read.modules >= min(pixels.shape[:2]) / 2
        for read in codes_in(pixels)
    )


def _first_page(path: Path) -> Pixels:
    import pypdfium2 as pdfium

    from ..export.formats.pdf import PDFIUM_LOCK

    with PDFIUM_LOCK, pdfium.PdfDocument(path) as document:
        page = document[0]
        page.set_cropbox(*page.get_trimbox())
        return page.render(scale=_PAGE_PIXELS / max(page.get_size()), rev_byteorder=True).to_numpy().copy()

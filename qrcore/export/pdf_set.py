"""One PDF of a whole batch: a page for each code, at size, with crop marks."""

import os
from collections.abc import Iterable
from pathlib import Path

from ..errors import QrError
from .artwork import Artwork
from .printing import Length
from .saving import verified_pdf
from .writing import picture_format, replacing


def pdf_page(result: Artwork, width: Length | None = None) -> bytes:
    """A one-page PDF with crop marks, which has been rasterised and verified. `width` is that of the trimmed page."""
    return verified_pdf(result, width, crop_marks=True)


def write_pdf_set(pages: Iterable[bytes], path: str | os.PathLike[str]) -> None:
    """Join pages from `pdf_page` into one file. They stay compressed, so this needs about the file's size in memory."""
    import pypdfium2 as pdfium

    from .pdf import PDFIUM_LOCK

    picture_format(Path(path), {".pdf": "PDF"})
    with PDFIUM_LOCK:
        document = pdfium.PdfDocument.new()
    try:
        for page in pages:  # The lock is not held here, because a generator may call `pdf_page`.
            with PDFIUM_LOCK, pdfium.PdfDocument(page) as single:
                document.import_pages(single)
        with PDFIUM_LOCK:
            if not len(document):
                raise QrError(f"There are no codes to put in {os.fspath(path)!r}. Give at least one page.")
            with replacing(Path(path)) as temporary, temporary.open("wb") as file:
                document.save(file)
    finally:
        with PDFIUM_LOCK:
            document.close()

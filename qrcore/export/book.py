"""Joining PDF pages into one file."""

import io
from contextlib import AbstractContextManager

import pypdfium2 as pdfium

from .formats.pdf import PDFIUM_LOCK
from .page import Page


class Book(AbstractContextManager):
    """It takes its output intent from its first code. PDFium is locked only within each call."""

    def __init__(self) -> None:
        self._document: pdfium.PdfDocument | None = None

    def __exit__(self, *_: object) -> None:
        with PDFIUM_LOCK:
            if self._document is not None:
                self._document.close()

    def add_pdf(self, data: bytes) -> int:
        """Add a one-page PDF, and return its page's number."""
        with PDFIUM_LOCK, pdfium.PdfDocument(data) as single:
            document = self._opened(data)
            document.import_pages(single)
            return len(document)

    def add(self, page: Page) -> int:
        """Add a page with the codes that were placed on it, and return its number."""
        with PDFIUM_LOCK:
            document = self._opened(page.placed[0][0])
        number = self.add_pdf(page.without_codes())
        with PDFIUM_LOCK:
            page.draw_codes(document, number - 1)
        return number

    def content(self) -> bytes:
        assert self._document is not None
        with PDFIUM_LOCK:
            self._document.save(file := io.BytesIO())
        return file.getvalue()

    def _opened(self, first: bytes) -> pdfium.PdfDocument:
        """PDFium cannot add an output intent to a new file, so the book is the first code's own file, emptied."""
        if self._document is None:
            self._document = pdfium.PdfDocument(first)
            self._document.del_page(0)
        return self._document

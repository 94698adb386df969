"""One PDF of a whole batch, at size and with crop marks: a page for each code, or several to a sheet of paper."""

import io
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Protocol

from ..errors import QrError
from ..options.export import SHEET
from .formats import PDF, output_format
from .printing import Length
from .writing import write_file

AS_A_PAGE: dict[str, Any] = {"format": "pdf", "crop_marks": True}
"""The keywords with which `Result.save` writes a page of a set."""


class _Result(Protocol):
    @property
    def save(self) -> Callable[..., object]: ...


def pdf_page(result: _Result, width: Length | None = None, **prepress: Any) -> bytes:
    """A verified one-page PDF with crop marks. `width` and `prepress`, such as `bleed`, are those of `Result.save`."""
    result.save(file := io.BytesIO(), width, **prepress | AS_A_PAGE)
    return file.getvalue()


def write_pdf_set(pages: Iterable[bytes], path: str | os.PathLike[str], sheet: str | None = None) -> list[int]:
    """Join pages from `pdf_page` into one file, and return the number of the page that each is on.

    With a `sheet`, a4 or letter, as many go on each page as fit. This needs about the file's size in memory.
    """
    from .book import Book
    from .imposition import sheets

    output_format(Path(path), [PDF])
    SHEET.check(sheet)
    with Book() as book:
        if sheet is None:
            numbers = [book.add_pdf(page) for page in pages]
        else:
            numbers = [number for page in sheets(pages, sheet) for number in [book.add(page)] * len(page.placed)]
        if not numbers:
            raise QrError(f"There are no codes to put in {os.fspath(path)!r}. Give at least one page.")
        write_file(Path(path), book.content())
    return numbers

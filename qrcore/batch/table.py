"""Reads jobs from a CSV file, as spreadsheets save it."""

import codecs
import io
import os
import warnings
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from ..errors import QrError
from ..symbol.stream import is_blank
from .jobs import MOST_JOBS, Job, require_count
from .layout import Layout, split_table
from .rows import Row, as_path, is_payload, names_picture
from .spoiled import remedy_if_spoiled
from .store import Spool
from .unquoted import has_cut_text

_MOST_CHARACTERS, _LONGEST_LINE = 1_000_000_000, 1_000_000
_FILE_COLUMNS = ("picture", "output")


def read_jobs(
    path: str | os.PathLike[str],
    *,
    picture: Path | None = None,
    text: str | None = None,
    needs_text: bool = True,
    encoding: str | None = None,
) -> Sequence[Job]:
    """A job for each row. Pictures are relative to the table, and outputs to the folder that is given to `run`.

    `picture` and `text` are used for the rows that have none. A bad row becomes a job with a `problem`. A warning
    names any columns that are ignored.
    """
    jobs, ignored = read_table(Path(path), picture, text, needs_text, encoding)
    if ignored:
        warnings.warn(ignored_note(ignored), stacklevel=2)
    return jobs


def read_table(
    path: Path, picture: Path | None, text: str | None, needs_text: bool, encoding: str | None, captions: bool = True
) -> tuple[Sequence[Job], list[str]]:
    """The jobs, and the columns that are ignored. Without `captions`, their column is one of those."""
    text = None if text is None or is_blank(text) else text
    needed = {column for column, needs in (("picture", not picture), ("text", needs_text and not text)) if needs}
    # The table is read several times, and may be a pipe, so it is copied.
    with TemporaryFile("w+", encoding="utf-8", errors="surrogatepass", newline="") as file:
        file.writelines(_lines(path, encoding))
        return _jobs_in(file, path, picture, text, needed, captions)


def _jobs_in(
    file: IO[str], path: Path, picture: Path | None, text: str | None, needed: set[str], captions: bool
) -> tuple[Sequence[Job], list[str]]:
    # Counting is much quicker than checking, so a table that is too long is refused first.
    file.seek(0)
    if sum(1 for _ in file) > MOST_JOBS:
        for count, _ in enumerate(split_table(file, needed, repr(str(path)))[1], 1):
            require_count(count)
    layout, rows = split_table(file, needed, repr(str(path)))
    columns = {column: index for column, index in layout.columns.items() if captions or column != "caption"}
    jobs: Spool[Job] = Spool()
    filled = set()
    for row in rows:
        cells = {column: cell for column, index in columns.items() if (cell := row.cell(index))}
        split = _split_problem(row, layout)
        problem = split or _cell_problem(cells, needed, layout, path.parent)
        if split or any(is_payload(cells[column]) for column in _FILE_COLUMNS if column in cells):
            # The cells are in the wrong columns, where a password might be shown. Only a picture's name is kept.
            cells = {"picture": name} if names_picture(name := cells.get("picture", "")) else {}
        jobs.append(
            Job(
                path.parent / as_path(cells["picture"]) if "picture" in cells else picture,
                cells.get("text", text),
                as_path(cells["output"]) if "output" in cells else None,
                row.number,
                problem,
                cells.get("caption", "").strip() or None,
            )
        )
        filled |= {index for index in range(min(layout.width, len(row.cells))) if row.cell(index)}
    if not jobs:
        raise QrError(f"{str(path)!r} has no rows under its headings. Add a row for each code.")
    headings = layout.headings.cells if layout.headings else []
    unused = (
        at for at, heading in enumerate(headings) if at not in columns.values() and (heading.strip() or at in filled)
    )
    return jobs, [headings[at].strip() or f"column {at + 1}" for at in unused]


def ignored_note(columns: Collection[str]) -> str:
    return (
        f"These columns of the table are ignored: {', '.join(map(repr, columns))}. "
        "The known headings are picture, text, output and, for make, caption."
    )


def _lines(path: Path, encoding: str | None) -> Iterator[str]:
    name, size = repr(str(path)), 0
    try:
        with path.open("rb") as file:
            # Only a byte-order mark is trusted. Guessing any other encoding could put a wrong text into the codes.
            is_utf16 = file.peek().startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
            encoding = encoding or ("utf-16" if is_utf16 else "utf-8")
            decoded = io.TextIOWrapper(file, encoding, newline="")
            while line := decoded.readline(_LONGEST_LINE + 1):
                yield line if size else line.removeprefix("\ufeff")
                size += len(line)
                if size > _MOST_CHARACTERS or len(line) > _LONGEST_LINE:
                    raise QrError(
                        f"{name} is over the limit of {_MOST_CHARACTERS:,} characters, or {_LONGEST_LINE:,} in a line. "
                        "Split it into several tables, with a line for each code."
                    )
    except OSError as error:
        raise QrError(f"{name} cannot be read ({error.strerror}). Check the path.") from None
    except UnicodeError:
        raise QrError(
            f'{name} is not {encoding} text. Save it as "CSV UTF-8", or name its encoding, as in --encoding cp1252.'
        ) from None
    except LookupError:
        raise QrError(f"{encoding!r} is not an encoding. Give one such as utf-8, cp1252 or shift_jis.") from None


def _split_problem(row: Row, layout: Layout) -> str | None:
    """Why the row's cells may not be the ones that its author meant. No cell is shown, as it may hold a password."""
    if row.has_stray_quote:
        return 'The row has a stray quote. Put quotes around the whole cell, and write a " inside it as "".'
    if row.is_after_fence:
        return "The row is below the ``` that closes the table. Delete the row, or, if it is a job, the ```."
    if layout.repeats_headings(row):
        return "The row repeats the heading. Delete it, or, if it is a job, give the column another of its headings."
    remedy = f"Put quotes around a text that contains {layout.separator!r}."
    if not all(map(is_blank, row.cells[layout.width :])):
        return f"The row has more cells than there are columns. {remedy}"
    if has_cut_text(row, layout.columns.get("text"), layout.separator):
        return f"The text seems to go on in the next cell. {remedy} If it is whole, quotes around it say so too."
    return None


def _cell_problem(cells: dict[str, str], needed: set[str], layout: Layout, folder: Path) -> str | None:
    if missing := needed - set(cells):
        return f"The {min(missing)} is empty. Fill it in."
    for column, cell in cells.items():
        if remedy := remedy_if_spoiled(cell.strip()):
            return f"The {column} is {cell!r}, which the spreadsheet put in place of the real one. {remedy}"
    order = "Check the order of the columns against their headings: picture, text, output."
    for column in _FILE_COLUMNS:
        if column in cells and is_payload(cells[column]):
            return f"The {column} is a link or another text for a code, and not a file name. {order}"
    text = cells.get("text", "")
    if names_picture(text) and (os.path.lexists(folder / as_path(text)) or not (layout.headings or "/" in text)):
        return f"The text is the name of a picture, {text!r}. {order}"
    return None

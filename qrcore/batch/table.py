"""Jobs from a CSV file, as spreadsheets save it."""

import codecs
import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from ..errors import QrError
from ..picture.files import is_picture_name
from .jobs import Job, require_count

COLUMNS = {
    "picture": ("picture", "image", "photo", "input"),
    "text": ("text", "url", "link"),
    "output": ("output", "out"),
}
"""Each column, and the headings that it goes by, the likeliest first."""

_DELIMITERS = ",;\t|"
_MOST_BYTES = 32 << 20
_TITLE_ROWS, _TOP_CHARACTERS = 20, 1 << 16  # in which the headings are looked for
# What a spreadsheet leaves of a formula that failed, and of a long number.
_SPOILED = re.compile(r"#(N/A|(REF|VALUE|NUM|NULL|DIV/0|SPILL)!|NAME\?)|\d([.,]\d+)?E\+\d\d")


def read_jobs(
    path: Path,
    folder: Path | None = None,
    picture: Path | None = None,
    text: str | None = None,
    needs_text: bool = True,
    encoding: str | None = None,
) -> list[Job]:
    """A job for each row. Pictures are relative to the table, and outputs to `folder`, by default the table's.

    `picture` and `text` serve the rows that have none. A bad row becomes a job that says what is wrong with it.
    """
    content = _read(path, encoding)
    needed = {name for name, is_needed in (("picture", not picture), ("text", needs_text and not text)) if is_needed}
    delimiter, heading_row, headings = _layout(content[:_TOP_CHARACTERS], needed, path)
    columns, jobs = _columns(headings), []
    spaced = any(heading.startswith(" ") for heading in headings[1:])  # typed by hand, as "a, b, c"
    for number, cells, problem in _rows(content, delimiter, spaced):
        filled = [cell.strip() for cell in cells]
        if number <= heading_row or filled == [heading.strip() for heading in headings] or not (problem or any(filled)):
            continue
        if any(filled[len(headings) :]):
            problem = f"The row has more cells than there are columns. Put quotes around a text with {delimiter!r}."
        row = {name: cells[index] for name, index in columns.items() if index < len(cells) and filled[index]}
        source = _path(row["picture"], path.parent) if "picture" in row else picture
        output = _path(row["output"], folder or path.parent, ".png") if "output" in row else None
        job_text = row.get("text", text)
        jobs.append(Job(source, job_text, output, number, problem or _problem(source, job_text, needs_text)))
        require_count(len(jobs))
    if not jobs:
        raise QrError(f"{str(path)!r} has no rows under its headings. Add a row for each code.")
    return jobs


def _read(path: Path, encoding: str | None) -> str:
    name = repr(str(path))
    try:
        with path.open("rb") as file:
            data = file.read(_MOST_BYTES + 1)
    except OSError as error:
        raise QrError(f"{name} cannot be read ({error.strerror}). Check the path.") from None
    if len(data) > _MOST_BYTES:
        raise QrError(f"{name} is over the limit of {_MOST_BYTES >> 20} MB. Split it into several tables.")
    # A byte-order mark says what a file is. Nothing else is guessed, since a wrong guess would be printed.
    encoding = encoding or ("utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8")
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except UnicodeError:
        raise QrError(
            f'{name} is not {encoding} text. Save it as "CSV UTF-8", or name its encoding, as in --encoding cp1252.'
        ) from None
    except LookupError:
        raise QrError(f"{encoding!r} is not an encoding. Give one such as utf-8, cp1252 or shift_jis.") from None


def _rows(content: str, delimiter: str, spaced: bool = False) -> Iterator[tuple[int, list[str], str | None]]:
    """Each row's number as a spreadsheet shows it, its cells, and what is wrong with it."""
    lines, start, number = io.StringIO(content, newline="").readlines(), 0, 0
    while start < len(lines):
        number += 1
        rest = (lines[index] for index in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=spaced, strict=True)
        try:
            yield number, next(reader), None
            start += reader.line_num
        except csv.Error:  # an open quote would swallow the rows after it, so only its own line is given up
            yield number, [], 'The row has a stray quote. Put quotes around the whole cell, and write " inside as "".'
            start += 1


def _layout(content: str, needed: set[str], path: Path) -> tuple[str, int, list[str]]:
    """The delimiter, and the number and cells of the row of headings: the reading that finds most of them."""
    tops = [(mark, row, cells) for mark in _DELIMITERS for row, cells, _ in islice(_rows(content, mark), _TITLE_ROWS)]
    best = max(tops, key=lambda top: len(_columns(top[2])), default=(",", 0, []))
    if found := _columns(best[2]):
        if missing := needed - set(found):
            raise QrError(f"{str(path)!r} has no column headed {min(missing)}. Add it, or give one for every row.")
        return best
    for mark, _, cells in sorted(tops, key=lambda top: top[1]):
        if len(cells) >= len(needed) and cells and is_picture_name(Path(cells[0].strip())):
            return mark, 0, list(COLUMNS)
    raise QrError(f"{str(path)!r} has no headings. Save it as CSV, with a first row of: {','.join(COLUMNS)}")


def _columns(headings: list[str]) -> dict[str, int]:
    words = [heading.strip(' \t\u00a0"').casefold() for heading in headings]
    found = {name: [words.index(word) for word in known if word in words] for name, known in COLUMNS.items()}
    return {name: indices[0] for name, indices in found.items() if indices}


def _path(cell: str, base: Path, usual_suffix: str = "") -> Path:
    """Windows' Copy as Path adds quotes, and its separator works nowhere else."""
    name = cell.strip().strip('"').replace("\\", "/")
    return base / (name if re.search(r"\.[A-Za-z]{3,4}$", name) else name + usual_suffix)


def _problem(picture: Path | None, text: str | None, needs_text: bool) -> str | None:
    if picture is None:
        return "The picture is empty. Fill it in."
    if text is None and needs_text:
        return "The text is empty. Fill it in."
    if text and _SPOILED.fullmatch(text.strip()):
        return f"The text is {text!r}, which the spreadsheet put in place of the real one. Type it again as text."
    return None

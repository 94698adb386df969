"""Works out a table's separator, what each column holds, and which rows are jobs."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import IO

from ..errors import QrError
from .rows import Row, is_payload, names_picture, rows_of

# Each column's headings, which are compared without case, spaces, hyphens and the like.
_HEADINGS = {
    "picture": "(picture|image|photo|input)s?(file)?(name|path)?s?",
    "text": "(qr|qrcode)?(text|url|link)s?",
    "output": "(output|out)s?(file)?(name|path)?s?",
    "caption": "captions?(text)?",
    "file": "file(name|path)?s?",  # It is the picture if that is still needed, and otherwise the output.
}
_SEPARATORS = ",;\t|"
_SEPARATOR_LINE = re.compile(r'"?sep=([^"\r\n])"?[,;\t|]*(?:\r\n|\r|\n|$)', re.IGNORECASE)  # Excel's convention
_TOP_ROWS, _TOP_CHARACTERS = 20, 1 << 16  # The layout is worked out from this much of the table.


@dataclass(frozen=True)
class Layout:
    separator: str
    columns: dict[str, int]  # The position of each known column.
    headings: Row | None = None

    @property
    def width(self) -> int:
        return len(self.headings.cells if self.headings else self.columns)

    def repeats_headings(self, row: Row) -> bool:
        return self.headings is not None and row.filled == self.headings.filled


def split_table(file: IO[str], needed: set[str], name: str) -> tuple[Layout, Iterator[Row]]:
    """The layout of the table called `name`, and the rows that are jobs. It must have the `needed` columns."""
    file.seek(0)
    declared = _SEPARATOR_LINE.match(file.readline())
    separators, beginning = (declared[1], file.tell()) if declared else (_SEPARATORS, 0)
    file.seek(beginning)
    content = file.read(_TOP_CHARACTERS)
    file.seek(beginning)
    tops = {mark: list(islice(rows_of(io.StringIO(content, newline=""), mark), _TOP_ROWS)) for mark in separators}
    separator = max(tops, key=lambda mark: _evidence(tops[mark]))
    top = tops[separator]
    first = max(top, key=_as_headings, default=None)
    if first and _known(first):
        layout, start = Layout(separator, _columns(first, needed, name), first), first.number + 1
        is_word_list = len(layout.columns) == 1 and not all(
            row.has_data or layout.repeats_headings(row) for row in top if row.number >= start
        )
        _require_only_titles_above(first, top, layout, is_word_list, name)
    else:
        first, columns = _without_headings(top, needed, name)
        layout, start, is_word_list = Layout(separator, columns), first.number, False
    spaced = any(cell.startswith(" ") for cell in first.cells[1:])
    # Tables that were joined end to end repeat their headings. In a list of words, a repeat may be a job.
    keeps_repeats = is_word_list and len(first.filled) == 1
    rows = (row for row in rows_of(file, separator, spaced) if row.number >= start)
    return layout, (row for row in rows if keeps_repeats or not layout.repeats_headings(row))


def _evidence(top: list[Row]) -> tuple[int, ...]:
    """The right separator shows the most headings, or else splits off the most pictures, or else the most cells."""
    if headings := max((len(_known(row)) for row in top), default=0):
        return (headings,)
    firsts = [row.cell(0) for row in top if len(row.cells) > 1]
    return 0, sum(names_picture(cell) and not is_payload(cell) for cell in firsts), sum(len(row.cells) for row in top)


def _as_headings(row: Row) -> tuple[int, ...]:
    """Higher for a row that is more likely the headings. A lone plural, such as Links, may be a title above them."""
    return len(_known(row)), len(row.filled) > 1 or not row.cell(0).strip().lower().endswith("s")


def _known(row: Row) -> dict[str, list[int]]:
    """For each column that the row has a heading for, the positions of those headings."""
    words = [] if row.has_data else [re.sub(r'[\s_".:-]', "", cell.casefold()) for cell in row.cells]
    found = {
        column: [at for at, word in enumerate(words) if re.fullmatch(heading, word)]
        for column, heading in _HEADINGS.items()
    }
    return {column: positions for column, positions in found.items() if positions}


def _columns(headings: Row, needed: set[str], name: str) -> dict[str, int]:
    known = _known(headings)
    if files := known.pop("file", None):
        known.setdefault("picture" if "picture" in needed - set(known) else "output", files)
    for column, positions in known.items():
        if len(positions) > 1:
            both = " and ".join(repr(headings.cells[position].strip()) for position in positions)
            hint = ", or call it caption to print it under the code" if column == "text" else ""
            raise QrError(f"{name} has the columns {both}, and only one can be the {column}. Rename the other{hint}.")
    if missing := needed - set(known):
        column = min(missing)
        raise QrError(
            f"{name} has no column headed {column}: its headings are {_listed(headings)}. "
            f"Rename one of them to {column}, or give one {column} for all rows."
        )
    return {column: position for column, [position] in known.items()}


def _require_only_titles_above(headings: Row, top: list[Row], layout: Layout, is_word_list: bool, name: str) -> None:
    """Refuse a job above the headings. In a list of words, a word right above the heading may be a job too."""
    for row in top[: top.index(headings)]:
        has_data = names_picture(row.cell(layout.columns["picture"])) if "picture" in layout.columns else row.has_data
        is_like_headings = row.number == headings.number - 1 and len(row.filled) >= len(headings.filled)
        if has_data or (is_word_list and is_like_headings):
            raise QrError(
                f"Row {row.number} of {name} looks like a job, but the headings are below it, in row "
                f"{headings.number}. Put the headings in the first row."
            )


def _without_headings(top: list[Row], needed: set[str], name: str) -> tuple[Row, dict[str, int]]:
    """The first job and the columns of a bare list of links, or of a table with pictures in its first column."""
    if top and needed == {"text"} and all(len(row.cells) == 1 and is_payload(row.cells[0]) for row in top):
        return top[0], {"text": 0}
    first = next((row for row in top if row.has_data or row.filled != [row.cell(0).strip()]), None)  # Skips titles.
    remedy = "In the first row, write text above what the codes should hold, and picture above any pictures."
    if first and first.filled and not first.has_data:
        raise QrError(f"None of the headings of {name} is known: {_listed(first)}. {remedy}")
    if not first or not any(names_picture(row.cell(0)) for row in top):
        raise QrError(f"{name} has no headings that are known. {remedy}")
    return first, {"picture": 0, "text": 1, "output": 2}


def _listed(row: Row) -> str:
    return ", ".join(repr(cell[:40]) for cell in row.filled[:12])

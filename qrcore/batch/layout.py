"""Splits a CSV file into rows, and works out its separator and what each column holds."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from ..errors import QrError
from ..picture.files import is_picture_name
from ..symbol.stream import is_blank, is_url

HEADINGS = {
    "picture": ("picture", "image", "photo", "input"),
    "text": ("text", "url", "link"),
    "output": ("output", "out"),
    "caption": ("caption",),
}
"""The headings that each column may have."""

_ORDER_WITHOUT_HEADINGS = ("picture", "text", "output")
_SEPARATORS = ",;\t|"
_SEPARATOR_LINE = re.compile(r'"?sep=([^"\r\n])"?[,;\t|]*(?:\r\n|\r|\n|$)', re.IGNORECASE)  # Excel's convention
_TOP_ROWS, _TOP_CHARACTERS = 20, 1 << 16  # The headings are looked for in this much of the table.
_MOST_HEADINGS_SHOWN = 12


@dataclass(frozen=True)
class Row:
    number: int  # As a spreadsheet shows it.
    cells: list[str]
    has_stray_quote: bool = False

    @property
    def filled(self) -> list[str]:
        """The cells that are not blank."""
        return [cell.strip() for cell in self.cells if not is_blank(cell)]

    @property
    def has_data(self) -> bool:
        """Whether a cell is a link or a picture's name, which a heading never is."""
        return any(is_url(cell) or names_picture(cell) for cell in self.filled)

    def cell(self, index: int | None) -> str | None:
        """None if there is no such cell, or if it is blank."""
        return None if index is None or index >= len(self.cells) or is_blank(self.cells[index]) else self.cells[index]


@dataclass(frozen=True)
class Layout:
    separator: str
    columns: dict[str, int]  # The position of each known column.
    first_row: int  # The number of the first row that is a job.
    headings: Row | None
    spaced: bool  # Whether a space follows every separator, as in a table typed by hand.

    @property
    def width(self) -> int:
        return len(self.headings.cells if self.headings else self.columns)

    def repeats_headings(self, row: Row) -> bool:
        return self.headings is not None and row.filled == self.headings.filled


def split_table(content: str, needed: set[str], name: str) -> tuple[Layout, Iterator[Row]]:
    """The layout of the table called `name`, and the rows that are jobs. It must have the `needed` columns."""
    separators = _SEPARATORS
    if declared := _SEPARATOR_LINE.match(content):
        separators, content = declared[1], content[declared.end() :]
    tops = {mark: list(islice(_rows(content[:_TOP_CHARACTERS], mark), _TOP_ROWS)) for mark in separators}
    layout = _with_headings(tops, needed, name) or _without_headings(tops, needed, name)
    rows = (row for row in _rows(content, layout.separator, layout.spaced) if row.number >= layout.first_row)
    # Tables that were joined end to end repeat their headings. In a list of plain words, a repeat may be a job.
    skips_repeats = layout.headings is None or not _heads_plain_words(layout.headings, tops[layout.separator])
    return layout, (
        row
        for row in rows
        if row.has_stray_quote or (row.filled and not (skips_repeats and layout.repeats_headings(row)))
    )


def names_picture(cell: str | None) -> bool:
    return cell is not None and is_picture_name(Path(cell.strip().strip('"')))


def _rows(content: str, separator: str, spaced: bool = False) -> Iterator[Row]:
    lines, start, number = io.StringIO(content, newline="").readlines(), 0, 0
    while start < len(lines):
        number += 1
        rest = (lines[index] for index in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=spaced, strict=True)
        try:
            yield Row(number, next(reader))
            start += reader.line_num
        except csv.Error:  # An unclosed quote would swallow the rows after it, so only its own line is given up.
            yield Row(number, [], has_stray_quote=True)
            start += 1


def _with_headings(tops: dict[str, list[Row]], needed: set[str], name: str) -> Layout | None:
    """Uses the separator and row that give the most known headings. None if no row has any."""
    candidates = [(mark, row) for mark, rows in tops.items() for row in rows if _known(row) and not row.has_data]
    if not candidates:
        return None
    separator, headings = max(candidates, key=lambda candidate: len(_known(candidate[1])))
    known = _known(headings)
    for column, positions in known.items():
        if len(positions) > 1:
            both = " and ".join(repr(headings.cells[position].strip()) for position in positions)
            hint = ", or call it caption to print it under the code" if column == "text" else ""
            raise QrError(f"{name} has the columns {both}, and only one can be the {column}. Rename the other{hint}.")
    columns = {column: position for column, [position] in known.items()}
    if missing := needed - set(columns):
        column = min(missing)
        raise QrError(
            f"{name} has no column headed {column}: its headings are {_listed(headings)}. "
            f"Rename one of them to {column}, or give one {column} for all rows."
        )
    above = tops[separator][: headings.number - 1]
    # Above a list of plain words, only an empty row tells a title from one of those words.
    is_ambiguous = _heads_plain_words(headings, tops[separator]) and all(row.filled for row in above[-1:])
    for row in above:
        if _is_job(row, headings, columns) or (is_ambiguous and row.filled):
            raise QrError(
                f"Row {row.number} of {name} looks like a job, but the headings are below it, in row "
                f"{headings.number}. Put the headings in the first row."
            )
    return Layout(separator, columns, headings.number + 1, headings, _is_spaced(headings))


def _without_headings(tops: dict[str, list[Row]], needed: set[str], name: str) -> Layout:
    """A table with no headings is a list of links, or has pictures in its first column and only titles above them."""
    if needed == {"text"} and _is_list_of_links(tops):
        return Layout(next(iter(tops)), {"text": 0}, 1, None, spaced=False)
    columns = {column: position for position, column in enumerate(_ORDER_WITHOUT_HEADINGS)}
    found = [(mark, row) for mark, rows in tops.items() for row in rows if names_picture(row.cell(0))]
    # With the wrong separator a whole line is one cell, which can end in .png too. So a real split is preferred.
    found.sort(key=lambda candidate: (len(candidate[1].cells) == 1, candidate[1].number))
    separator = found[0][0] if found else max(tops, key=lambda mark: sum(len(row.cells) for row in tops[mark]))
    rows = [row for row in tops[separator] if row.filled]
    first = next((row for row in rows if not _is_title(row)), rows[0] if rows else None)
    remedy = "In the first row, write text above what the codes should hold, and picture above any pictures."
    if first and not first.has_data and (len(first.filled) > 1 or not found):
        raise QrError(f"None of the headings of {name} is known: {_listed(first)}. {remedy}")
    if not first or not found:
        raise QrError(f"{name} has no headings. {remedy}")
    unreadable = (row.number for row in tops[separator] if row.has_stray_quote)
    return Layout(separator, columns, min([first.number, *unreadable]), None, _is_spaced(first))


def _is_list_of_links(tops: dict[str, list[Row]]) -> bool:
    """Whether every row is one link, whichever the separator. A link with a comma in it might be two cells."""
    filled = [row for rows in tops.values() for row in rows if row.filled]
    return bool(filled) and all(len(row.cells) == 1 and is_url(row.cells[0]) for row in filled)


def _heads_plain_words(headings: Row, rows: list[Row]) -> bool:
    """Whether a single heading has texts under it that look as a title or a heading does."""
    below = (row for row in rows[headings.number :] if row.filled not in ([], headings.filled))
    return len(headings.filled) == 1 and any(not row.has_data for row in below)


def _known(row: Row) -> dict[str, list[int]]:
    """For each column that the row has a heading for, the positions of those headings."""
    words = [cell.strip().strip('"').casefold() for cell in row.cells]
    found = {column: [at for at, word in enumerate(words) if word in known] for column, known in HEADINGS.items()}
    return {column: positions for column, positions in found.items() if positions}


def _is_job(row: Row, headings: Row, columns: dict[str, int]) -> bool:
    """Tells a job from a title or a note above the headings."""
    if len(columns) == 1 and len(row.filled) >= len(headings.filled) > 1:
        return True  # One word such as "link" is too little evidence that the rows above it are not jobs.
    if "picture" not in columns:
        return row.has_data
    return names_picture(row.cell(columns["picture"])) and (len(row.filled) > 1 or len(columns) == 1)


def _is_title(row: Row) -> bool:
    return len(row.filled) == 1 and row.cell(0) is not None and not row.has_data


def _is_spaced(row: Row) -> bool:
    return any(cell.startswith(" ") for cell in row.cells[1:])


def _listed(row: Row) -> str:
    return ", ".join(repr(cell[:40]) for cell in row.filled[:_MOST_HEADINGS_SHOWN])

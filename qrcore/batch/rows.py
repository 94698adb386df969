"""Splits the text of a CSV file into rows, and recognises what a cell holds."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..picture.files import is_picture_name
from ..symbol.stream import is_blank, is_url

_PAYLOAD = re.compile(r"\b(wifi|mecard|matmsg|begin|geo|mailto|tel|sms|smsto|data):\S", re.IGNORECASE)


@dataclass(frozen=True)
class Row:
    number: int  # As a spreadsheet shows it.
    cells: list[str]
    source: str  # As the file has it, with its quotes.
    has_stray_quote: bool = False

    @property
    def filled(self) -> list[str]:
        """The cells that are not blank."""
        return [cell.strip() for cell in self.cells if not is_blank(cell)]

    @property
    def has_data(self) -> bool:
        """Whether a cell holds a payload or a picture's name, which a heading or a title never is."""
        return any(is_url(cell) or _PAYLOAD.search(cell) or names_picture(cell) for cell in self.filled)

    def cell(self, index: int) -> str:
        """Empty if there is no such cell, or if it is blank."""
        return "" if index >= len(self.cells) or is_blank(self.cells[index]) else self.cells[index]

    def is_quoted(self, index: int) -> bool:
        return '"' + self.cells[index].replace('"', '""') + '"' in self.source


def rows_of(content: str, separator: str, spaced: bool = False) -> Iterator[Row]:
    """The rows that are not blank. `spaced` says that a space follows each separator, as in a table typed by hand."""
    lines, start, number = io.StringIO(content, newline="").readlines(), 0, 0
    while start < len(lines):
        number += 1
        rest = (lines[index] for index in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=spaced, strict=True)
        try:
            row = Row(number, next(reader), "".join(lines[start : start + reader.line_num]))
            start += reader.line_num
        except csv.Error:  # An unclosed quote would swallow the rows after it, so only its own line is given up.
            row = Row(number, [], lines[start], has_stray_quote=True)
            start += 1
        if row.filled or row.has_stray_quote:
            yield row


def is_payload(cell: str) -> bool:
    """Whether the cell is a link, a Wi-Fi login, a place or the like. It may hold a password."""
    return is_url(cell) or bool(_PAYLOAD.match(cell.lstrip()))


def names_picture(cell: str) -> bool:
    return is_picture_name(as_path(cell))


def as_path(cell: str) -> Path:
    """Accepts what Windows' Copy as Path gives: quotes around the name, and backslashes."""
    return Path(cell.strip().strip('"').replace("\\", "/"))

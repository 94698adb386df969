"""Splits the text of a CSV file into rows, and recognises what a cell holds."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import IO

from ..picture.files import READ_SUFFIXES, is_picture_name
from ..symbol.stream import is_blank, is_url

_PAYLOAD = re.compile(r"\b(wifi|mecard|matmsg|begin|geo|mailto|tel|sms|smsto|data):\S", re.IGNORECASE)
_FENCE = re.compile(r"\s*`{3,} ?\w*[\s,;|]*")  # Markdown puts one above and one below a table.


@dataclass(frozen=True)
class Row:
    number: int  # As a spreadsheet shows it.
    cells: list[str]
    source: str  # As the file has it, with its quotes.
    has_stray_quote: bool = False
    is_after_fence: bool = False  # Whether it follows the fence that closes a pasted table.

    @cached_property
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


def rows_of(file: IO[str], separator: str, spaced: bool = False) -> Iterator[Row]:
    """The rows that are not blank. `spaced` says that a space follows each separator, as in a table typed by hand."""
    unread: deque[str] = deque()

    def lines(taken: list[str]) -> Iterator[str]:
        while line := (unread.popleft() if unread else file.readline()):
            taken.append(line)
            yield line

    fences = 0
    for number in count(1):
        source: list[str] = []
        reader = csv.reader(lines(source), delimiter=separator, skipinitialspace=spaced, strict=True)
        try:
            row = Row(number, next(reader), "".join(source), is_after_fence=fences > 0 and fences % 2 == 0)
        except StopIteration:
            return
        except csv.Error:  # An unclosed quote would swallow the rows after it, so only its own line is given up.
            row = Row(number, [], source[0], has_stray_quote=True)
            unread.extendleft(reversed(source[1:]))
        if _FENCE.fullmatch(row.source):
            fences += 1
        elif row.filled or row.has_stray_quote:
            yield row


def is_payload(cell: str) -> bool:
    """Whether the cell is a link, a Wi-Fi login, a place or the like. It may hold a password."""
    return is_url(cell) or bool(_PAYLOAD.match(cell.lstrip()))


def names_picture(cell: str) -> bool:
    # The ending is looked at first, because making a Path of every text slows a long table.
    return cell.strip().strip('"').lower().endswith(READ_SUFFIXES) and is_picture_name(as_path(cell))


def as_path(cell: str) -> Path:
    """Accepts what Windows' Copy as Path gives: quotes around the name, and backslashes."""
    return Path(cell.strip().strip('"').replace("\\", "/"))

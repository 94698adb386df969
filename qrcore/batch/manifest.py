"""A CSV file of each row's file, text and verdict."""

import codecs
import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from ..errors import QrError
from ..export.writing import write_file
from .jobs import Outcome
from .ledger import relative

_HEADINGS = ("row", "file", "page", "text", "verdict", "score", "problem")
# What a spreadsheet would turn into something else. An apostrophe is here so that removing one always restores a cell.
_NOT_TEXT = re.compile(
    r"""[-=+@'\s\uff0b\uff0d\uff1d\uff20]   # a formula, also in full-width signs
      | \W*\d[\W\de]*([ap]m)?$              # a number, a date or a time
      | (true|false)$
    """,
    re.VERBOSE | re.IGNORECASE,
)


def require_manifest(path: Path, overwrite: bool) -> None:
    """Refuse a name that is not a CSV file's, and any existing file but an earlier manifest."""
    if path.suffix.lower() != ".csv":
        raise QrError(f"The manifest {str(path)!r} is a CSV file. Give it a name that ends in .csv.")
    if path.exists() and not overwrite:
        with path.open("rb") as file:
            if file.read(len(start := _start())) not in (start, b""):
                raise QrError(
                    f"{str(path)!r} already exists, and is not an earlier manifest. "
                    "Choose another name, or replace it with --overwrite (in Python, overwrite=True)."
                )


@contextmanager
def open_manifest(path: Path) -> Iterator[Callable[[Outcome], None]]:
    """Empty the manifest, and give the function that adds a row.

    It is emptied before any file changes, and a row is added after its file is written. Whenever the run stops, all
    that it says is therefore true.
    """
    write_file(path, _start())
    numbers = count(1)
    with path.open("ab", buffering=0) as file:

        def add(outcome: Outcome) -> None:
            line, end = _line(_cells(next(numbers), outcome, path.parent)), file.tell()
            with suppress(OSError):
                if file.write(line) == len(line):
                    return
                file.truncate(end)
            raise QrError(f"The manifest {str(path)!r} cannot be added to. Make room on its disk, and add --resume.")

        yield add


def _cells(number: int, outcome: Outcome, folder: Path) -> tuple[object, ...]:
    job, facts = outcome.job, outcome.facts
    row = job.row or number
    if outcome.error:
        return row, "", "", job.text, "failed", "", str(outcome.error)
    report = facts["report"]
    verdict, problem = ("scans", "") if outcome.ok else ("weak", report["problem"] or facts["print"]["summary"])
    file = str(relative(Path(facts["output"] or facts["pdf"]), folder))
    return row, file, facts.get("page"), facts["text"], verdict, round(report["score"], 2), problem


def _start() -> bytes:
    return codecs.BOM_UTF8 + _line(_HEADINGS)  # Excel reads UTF-8 only after this mark.


def _line(cells: Iterable[object]) -> bytes:
    guarded = (f"'{cell}" if isinstance(cell, str) and _NOT_TEXT.match(cell) else cell for cell in cells)
    csv.writer(line := io.StringIO(), quoting=csv.QUOTE_NONNUMERIC).writerow(guarded)
    return line.getvalue().encode(errors="backslashreplace")

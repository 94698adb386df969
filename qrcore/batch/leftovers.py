"""Finds the files of earlier runs that belong to no job of this one, and would be printed with the rest."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..export.writing import file_keys
from .jobs import Outcome
from .ledger import Ledger
from .store import Store


def leftovers(ledger: Ledger, outcomes: Iterable[Outcome], others: Iterable[Path]) -> Iterator[Path]:
    """`others` are the further files that this run reads or writes. The old file of a job that failed is left over."""
    used: Store[bool] = Store()
    for path in others:
        used[_identity(path)] = True
    for outcome in outcomes:
        for path in () if outcome.error else outcome.job.outputs:
            used[_identity(path)] = True
    return (path for path in ledger.files() if os.path.isfile(path) and not used.get(_identity(path)))  # noqa: PTH113


def _identity(path: Path) -> str:
    """The most exact of the file's keys, because on some disks Anna.png and anna.png are two files."""
    return repr(file_keys(path)[-1:])

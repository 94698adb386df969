"""Remembers which files batches have written, so that a later run can tell them from the user's own."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from .lines import JOURNAL, add_line, lines_of
from .store import Store

_KIND = b"file"  # It starts the ledger's lines, which share the journal's file.


class Ledger:
    """The names of the files that were written for `folder`. It is picklable, so that workers can add to it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def add(self, paths: Iterable[Path]) -> None:
        """Call this before they are written, so that no crash can leave a file that is not listed."""
        for path in paths:
            add_line(self._folder / JOURNAL, _KIND, json.dumps(os.fspath(relative(path, self._folder))).encode())

    def files(self) -> Iterator[Path]:
        """Each of them once, whether or not it still exists."""
        seen: Store[bool] = Store()
        for kind, name in lines_of(self._folder / JOURNAL):
            if kind == _KIND and not seen.get(name):
                seen[name] = True
                with suppress(ValueError, TypeError):  # A damaged line is as good as none.
                    path = self._folder / json.loads(name)
                    yield relative(Path(os.path.realpath(path)), Path()) if os.pardir in path.parts else path


def relative(path: Path, folder: Path) -> Path:
    """The way from `folder` to `path`, which still holds after both are moved together."""
    with suppress(ValueError):
        return path.absolute().relative_to(folder.absolute())
    with suppress(ValueError):  # On Windows, no way leads to another drive.
        return Path(os.path.relpath(os.path.realpath(path), os.path.realpath(folder)))
    return path.absolute()

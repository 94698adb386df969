"""Keeps track of the files that a run reads and writes, so that none is overwritten."""

import os
import unicodedata
from collections.abc import Hashable, Iterable
from itertools import count
from pathlib import Path

from ..errors import QrError


class Outputs:
    """Reserves output paths. It refuses any that leads to one of the `inputs` or to an earlier output."""

    def __init__(self, inputs: Iterable[Path]) -> None:
        self._taken = {name: f"the input {str(path)!r}" for path in inputs for name in _names(path)}
        self._numbers: dict[Path, count[int]] = {}

    def is_taken(self, path: Path) -> bool:
        return any(name in self._taken for name in _names(path))

    def claim(self, path: Path) -> Path:
        """Reserve `path`, or refuse it if it is taken or cannot be written."""
        names = _names(path)
        if owner := next((self._taken[name] for name in names if name in self._taken), None):
            raise QrError(f"The output {str(path)!r} would overwrite {owner}. Give it another name.")
        _require_writable(path)
        self._taken |= dict.fromkeys(names, f"the earlier output {str(path)!r}")
        return path

    def claim_like(self, folder: Path, stem: str, suffix: str) -> Path:
        """Reserve the first free name out of stem, stem-2, stem-3 and so on."""
        path = folder / f"{stem}{suffix}"
        numbers = self._numbers.setdefault(path, count(2))
        while self.is_taken(path):
            path = folder / f"{stem}-{next(numbers)}{suffix}"
        return self.claim(path)


def _names(path: Path) -> list[Hashable]:
    """Keys that match for two paths to one file: through links, and on disks that ignore case or Unicode form."""
    names: list[Hashable] = []
    try:
        names.append(unicodedata.normalize("NFC", os.path.realpath(path)).casefold())
        status = path.stat()
    except (OSError, ValueError):
        return names
    return [*names, (status.st_dev, status.st_ino)] if status.st_ino else names  # Some network disks give 0.


def _require_writable(path: Path) -> None:
    """Saving creates missing folders, so this checks the nearest folder that already exists."""
    try:
        target = Path(os.path.realpath(path))
        folder = next(parent for parent in (*target.parents, target) if parent.exists())
        if target.exists() and not target.is_file():
            problem = "it is a folder or a device"
        elif not folder.is_dir():
            problem = f"{str(folder)!r} is not a folder"
        elif not all(os.access(existing, os.W_OK) for existing in (folder, target) if existing.exists()):
            problem = "it is read-only"
        else:
            return
    except (OSError, ValueError) as error:
        problem = getattr(error, "strerror", None) or str(error)
    raise QrError(f"{str(path)!r} cannot be written ({problem}). Choose another name or folder.")

"""Keeps track of the files that a run reads and writes, so that none is overwritten."""

from collections.abc import Iterable
from itertools import count
from pathlib import Path

from ..errors import QrError
from ..export.writing import file_keys, require_writable


class Outputs:
    """Reserves output paths. It refuses any that leads to one of the `inputs` or to an earlier output."""

    def __init__(self, inputs: Iterable[Path]) -> None:
        self._taken = {name: f"the input {str(path)!r}" for path in inputs for name in file_keys(path)}
        self._numbers: dict[Path, count[int]] = {}

    def is_taken(self, path: Path) -> bool:
        return any(name in self._taken for name in file_keys(path))

    def claim(self, path: Path) -> Path:
        """Reserve `path`, or refuse it if it is taken or cannot be written."""
        names = file_keys(path)
        if owner := next((self._taken[name] for name in names if name in self._taken), None):
            raise QrError(f"The output {str(path)!r} would overwrite {owner}. Give it another name.")
        require_writable(path)
        self._taken |= dict.fromkeys(names, f"the earlier output {str(path)!r}")
        return path

    def claim_like(self, folder: Path, stem: str, suffix: str) -> Path:
        """Reserve the first free name out of stem, stem-2, stem-3 and so on."""
        path = folder / f"{stem}{suffix}"
        numbers = self._numbers.setdefault(path, count(2))
        while self.is_taken(path):
            path = folder / f"{stem}-{next(numbers)}{suffix}"
        return self.claim(path)

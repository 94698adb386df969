"""Keeps track of the files that a run reads and writes, so that none is overwritten."""

from collections.abc import Iterable
from pathlib import Path

from ..errors import QrError
from ..export.writing import file_keys, require_writable
from .store import Store


class Outputs:
    """Reserves output paths. It refuses any that leads to one of the `inputs` or to an earlier output."""

    def __init__(self, inputs: Iterable[Path]) -> None:
        self._owners: Store[str] = Store()
        self._numbers: Store[int] = Store()  # The last number that each name was given.
        for path in inputs:
            for key in file_keys(path):
                self._owners[key] = f"the input {str(path)!r}"

    def is_taken(self, path: Path) -> bool:
        return any(map(self._owners.get, file_keys(path)))

    def claim(self, path: Path) -> Path:
        """Reserve `path`, or refuse it if it is taken or cannot be written."""
        keys = file_keys(path)
        if owner := next(filter(None, map(self._owners.get, keys)), None):
            raise QrError(f"The output {str(path)!r} would overwrite {owner}. Give it another name.")
        require_writable(path)
        for key in keys:
            self._owners[key] = f"the earlier output {str(path)!r}"
        return path

    def claim_like(self, folder: Path, stem: str, suffix: str) -> Path:
        """Reserve the first free name out of stem, stem-2, stem-3 and so on."""
        path = plain = folder / f"{stem}{suffix}"
        while self.is_taken(path):
            self._numbers[plain] = number = (self._numbers.get(plain) or 1) + 1
            path = folder / f"{stem}-{number}{suffix}"
        return self.claim(path)

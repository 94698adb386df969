"""A mapping and a list that are kept on disk, so that memory does not grow with a batch."""

import pickle
import sqlite3
import weakref
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import count
from typing import Any, Generic, TypeVar

from ..errors import QrError

Value = TypeVar("Value")


class _Table:
    """Pickled values in a private temporary file. SQLite deletes that, even after a crash."""

    def __init__(self, key_type: str) -> None:
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.execute(f"CREATE TABLE store (key {key_type} PRIMARY KEY, value BLOB)")
        weakref.finalize(self, self._database.close)

    def _read(self, key: str | int) -> Any:
        found = self._database.execute("SELECT value FROM store WHERE key = ?", (key,)).fetchone()
        return pickle.loads(found[0]) if found else None

    def _write(self, entries: Iterable[tuple[str | int, object]]) -> int:
        """Returns how many were written."""
        pickled = ((key, pickle.dumps(value)) for key, value in entries)
        try:
            return self._database.executemany("REPLACE INTO store VALUES (?, ?)", pickled).rowcount
        except sqlite3.OperationalError as error:
            raise QrError(f"The batch's temporary file cannot be written ({error}). Make room on that disk.") from None


class Store(_Table, Generic[Value]):
    """Values by key."""

    def __init__(self) -> None:
        super().__init__("TEXT")

    def get(self, key: Hashable) -> Value | None:
        return self._read(ascii(key))

    def __setitem__(self, key: Hashable, value: Value) -> None:
        self._write([(ascii(key), value)])


class Spool(_Table, Sequence[Value]):
    """A list that can only be added to."""

    def __init__(self, values: Iterable[Value] = ()) -> None:
        super().__init__("INTEGER")
        self._length = self._write(enumerate(values))

    def append(self, value: Value) -> None:
        self._length += self._write([(self._length, value)])

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: int | slice) -> Any:
        chosen = range(self._length)[index]
        return [self[one] for one in chosen] if isinstance(chosen, range) else self._read(chosen)

    def __iter__(self) -> Iterator[Value]:
        for (value,) in self._database.execute("SELECT value FROM store ORDER BY key"):
            yield pickle.loads(value)


def tee(values: Iterator[Value]) -> tuple[Iterator[Value], Iterator[Value]]:
    """Like `itertools.tee`, but what one reader has yet to see waits on disk."""
    seen: Spool[Value] = Spool()

    def reader() -> Iterator[Value]:
        for index in count():
            if index == len(seen):
                try:
                    seen.append(next(values))
                except StopIteration:
                    return
            yield seen[index]

    return reader(), reader()

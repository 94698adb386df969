"""A mapping and a list that are kept on disk, so that memory does not grow with a batch."""

import pickle
import sqlite3
import weakref
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, Generic, TypeVar

from ..errors import QrError

Value = TypeVar("Value")


class Store(Generic[Value]):
    """Values by key, in a private temporary file. SQLite deletes that, even after a crash."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.execute("CREATE TABLE store (key TEXT PRIMARY KEY, value BLOB)")
        weakref.finalize(self, self._database.close)

    def get(self, key: Hashable) -> Value | None:
        found = self._database.execute("SELECT value FROM store WHERE key = ?", (ascii(key),)).fetchone()
        return pickle.loads(found[0]) if found else None

    def __setitem__(self, key: Hashable, value: Value) -> None:
        try:
            self._database.execute("REPLACE INTO store VALUES (?, ?)", (ascii(key), pickle.dumps(value)))
        except sqlite3.OperationalError as error:
            raise QrError(f"The batch's temporary file cannot be written ({error}). Make room on that disk.") from None


class Spool(Sequence[Value]):
    """A list that can only be added to."""

    def __init__(self, values: Iterable[Value] = ()) -> None:
        self._store: Store[Value] = Store()
        self._length = 0
        for value in values:
            self.append(value)

    def append(self, value: Value) -> None:
        self._store[self._length] = value
        self._length += 1

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: int | slice) -> Any:
        chosen = range(self._length)[index]
        return [self[one] for one in chosen] if isinstance(chosen, range) else self._store.get(chosen)

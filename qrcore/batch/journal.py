"""Records each finished job, so that a later run can resume."""

import json
import zlib
from base64 import b64decode, b64encode
from contextlib import suppress
from hashlib import sha256, shake_256
from pathlib import Path

from .jobs import Done, Job
from .lines import add_line, lines_of
from .settings import fingerprint
from .store import Store
from .task import Task


class Journal:
    """A file with a line for each finished job.

    A line holds the job's text, which may be a password. It is therefore found and encrypted by a hash of the job's
    output, and says nothing to a reader who does not have that code too.
    """

    def __init__(self, path: Path, task: Task) -> None:
        self.path = path
        self._options = fingerprint((task.work, task.printing))
        self._lines: Store[bytes] = Store()

    def load(self) -> None:
        for name, sealed in lines_of(self.path):
            self._lines[name] = sealed

    def stamp(self, job: Job) -> str:
        """A hash of all that the job's files are made from."""
        return fingerprint((self._options, job.picture, job.text, job.caption))

    def find(self, job: Job, stamp: str) -> tuple[str, Done] | None:
        """The stamp and result with which the job's files were recorded, if they are still as they were written."""
        key = _key(job, stamp)
        if sealed := self._lines.get(_name(key)):
            with suppress(ValueError, zlib.error):  # A damaged line is as good as none.
                earlier, facts, page = json.loads(zlib.decompress(_ciphered(b64decode(sealed), key)))
                return earlier, Done(facts, b64decode(page) or None)
        return None

    def add(self, job: Job, stamp: str, done: Done) -> None:
        key = _key(job, stamp)
        entry = json.dumps([stamp, done.facts, b64encode(done.page or b"").decode()])
        add_line(self.path, _name(key), b64encode(_ciphered(zlib.compress(entry.encode()), key)))


def _key(job: Job, stamp: str) -> bytes:
    """A hash of the job's output files. A job that only adds a page to a PDF has none, and uses its stamp."""
    return fingerprint([(path.name, path) for path in job.outputs] or stamp).encode()


def _name(key: bytes) -> bytes:
    return sha256(key).hexdigest().encode()


def _ciphered(data: bytes, key: bytes) -> bytes:
    """Encrypts and decrypts, with SHAKE as a stream cipher."""
    stream = shake_256(key).digest(len(data))
    return (int.from_bytes(data, "big") ^ int.from_bytes(stream, "big")).to_bytes(len(data), "big")

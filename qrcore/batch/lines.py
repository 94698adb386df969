"""The journal's file. Lines are only added, so a crash can spoil only the last."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

JOURNAL = ".qr-atelier-journal"


def add_line(path: Path, name: bytes, value: bytes) -> None:
    with suppress(OSError):  # This fails no job. Without its line, a job is only done again.
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as file:
            file.write(b"\n%s %s.\n" % (name, value))


def lines_of(path: Path) -> Iterator[tuple[bytes, bytes]]:
    """The name and value of each line that was not cut short."""
    with suppress(OSError), path.open("rb") as file:
        for line in file:
            if line.endswith(b".\n"):
                name, _, value = line.removesuffix(b".\n").partition(b" ")
                yield name, value

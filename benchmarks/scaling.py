"""How `qr-atelier make` grows with pixels and with the batch, and how soon it refuses: `python -m benchmarks.scaling`.

Seconds are after start-up and take in opening, checking and saving. Memory is the process's peak above that of a
process that has only started up. Name `pixels`, `batches` or `limits` to run one table.
"""

import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from .processes import URL, picture, print_table, timed

_SIZES = ((592, 592), (2304, 1536), (6000, 4000))
_BATCHES = (1, 10, 100)
_START_UP = "import qrcore.making, qrcore.batch"


@cache
def _start_up_megabytes() -> float:
    return timed("pass", _START_UP)[1].megabytes


def _make(*words: str | Path, status: int = 0) -> tuple[float, int]:
    seconds, whole = timed(f"assert main({['make', *map(str, words)]}) == {status}", _START_UP)
    return seconds, round(whole.megabytes - _start_up_megabytes())


def pixels(folder: Path) -> None:
    def rows() -> Iterator[tuple[object, ...]]:
        for size in _SIZES:
            seconds, megabytes = _make(picture(folder, size), URL, "-o", folder / "out.png")
            megapixels = size[0] * size[1] / 1e6
            yield megapixels, seconds, seconds / megapixels, megabytes, round(megabytes / megapixels)

    print_table(("megapixels", "seconds", "s per megapixel", "peak MB", "MB per megapixel"), rows())


def batches(folder: Path) -> None:
    def rows() -> Iterator[tuple[object, ...]]:
        source = picture(folder, _SIZES[0])
        for count in _BATCHES:
            table = folder / "jobs.csv"
            table.write_text("\n".join(["text", *(f"{URL}/{index}" for index in range(count))]))
            seconds, megabytes = _make(source, "--csv", table, "-o", folder / "out")
            yield count, seconds, seconds / count, megabytes

    print_table(("pictures of 592 px", "seconds", "s per picture", "peak MB"), rows())


def limits(folder: Path) -> None:
    source, out = picture(folder, _SIZES[0]), ("-o", folder / "out.png")
    Image.new("1", (9000, 9000)).save(folder / "vast.png")
    (folder / "long.csv").write_text("text\n" + f"{URL}\n" * 1_000_000)
    with (folder / "large.csv").open("wb") as file:
        file.truncate(1 << 30)
    (folder / "text.txt").write_text("x" * 10_000_000)
    past = {
        "81 megapixels": (folder / "vast.png", URL, *out),
        "a text of 2954 bytes": (source, "x" * 2954, *out),
        "a text file of 10 MB": (source, "--text-file", folder / "text.txt", *out),
        "a text too long for its version": (source, URL, "--version", "1", *out),
        "10,001 pictures": (*["a.png"] * 10_001, URL, "-o", folder),
        "a table of a million rows": (source, "--csv", folder / "long.csv"),
        "a table of 1 GB": (source, "--csv", folder / "large.csv"),
    }
    print_table(
        ("past a limit", "seconds to refuse"), ((name, _make(*words, status=2)[0]) for name, words in past.items())
    )


if __name__ == "__main__":
    tables = {table.__name__: table for table in (pixels, batches, limits)}
    with TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or tables:
            tables[name](Path(scratch))

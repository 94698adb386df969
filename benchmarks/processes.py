"""Timing work in a process of its own, so that its start-up and peak memory are its alone. For Linux and macOS."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PIL import Image, ImageOps

ROOT = Path(__file__).parent.parent
URL = "https://example.com/atelier"

_MEGABYTE = 1 << (20 if sys.platform == "darwin" else 10)  # in the unit of ru_maxrss
# A process starts with its parent's peak, so the pictures are prepared in another and this one stays small.
_PREPARE = "from benchmarks.processes import _enlarge; _enlarge({path!r}, {size!r})"
_TIMED = """
import contextlib, io, json, time, qrcore
from qrcore.cli import main
{setup}
start = time.perf_counter()
with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
    {work}
print(json.dumps(time.perf_counter() - start))
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    output: bytes


def cost(*arguments: str | Path, status: int = 0) -> Cost:
    """Of a new Python with these arguments, from its start to its exit."""
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, *arguments], cwd=ROOT, stdout=subprocess.PIPE) as process:
        assert process.stdout
        output = process.stdout.read()
        _, ended, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(ended)
    if process.returncode != status:
        raise RuntimeError(f"{arguments} ended with status {process.returncode}: {output.decode()}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / _MEGABYTE, output)


def timed(work: str, setup: str = "") -> tuple[float, Cost]:
    """Seconds of one line of `work` after `setup`, and the cost of the whole process."""
    whole = cost("-c", _TIMED.format(setup=setup, work=work))
    return json.loads(whole.output), whole


def picture(folder: Path, size: tuple[int, int]) -> Path:
    """A bundled painting at that size, with grain, so that it is as hard to compress as a photograph."""
    path = folder / f"{size[0]}x{size[1]}.jpg"
    cost("-c", _PREPARE.format(path=str(path), size=size))
    return path


def _enlarge(path: str, size: tuple[int, int]) -> None:
    import numpy as np

    image = ImageOps.fit(Image.open(ROOT / "examples" / "pictures" / "starry-night.jpg"), size)
    grain = np.random.default_rng(0).integers(8, size=(*size[::-1], 1), dtype=np.uint8)
    Image.fromarray(np.minimum(image, 248) + grain).save(path, quality=92)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """As Markdown, each row as soon as it is measured."""
    for row in (headings, ["---"] * len(headings)):
        print("| " + " | ".join(row) + " |")
    for row in rows:
        print(
            "| " + " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row) + " |",
            flush=True,
        )
    print()

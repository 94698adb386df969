"""`make` beside other methods in one run, and the solver alone: `python -m benchmarks.speed [make | solver | batch]`.

Every timed run gets a picture and a text that the process has not seen. Our times include verification.
"""

import sys
import time
from collections.abc import Callable, Iterable
from functools import partial
from statistics import mean, median

import numpy as np
from PIL import Image

import qrcore
from qrcore.picture import Pixels
from qrcore.picture.colour import default_device
from qrcore.symbol import qart
from qrcore.symbol.layout import layout

from . import peers, wu_plain
from .processes import URL, print_table
from .scoring import pictures

_BATCH = 64


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def ours(pixels: Pixels, text: str) -> None:
    qrcore.make(Image.fromarray(pixels), text)


def jobs(turns: Iterable[int]) -> list[tuple[Pixels, str]]:
    turned = [np.rot90(pixels, turn).copy() for turn in turns for pixels in pictures().values()]
    return [(pixels, f"{URL[:-3]}/{index:02}") for index, pixels in enumerate(turned)]


def make() -> None:
    tools = {"`make`": ours, "qrcode-artistic": peers.qrcode_artistic}
    first, *rest = jobs(range(3))
    for tool in tools.values():
        tool(*first)
    each = [[seconds(tool, *job) for tool in tools.values()] for job in rest]  # in turn, so that both feel any load
    times = dict(zip(tools, zip(*each, strict=True), strict=True))
    times["Wu et al., plain, 30 iterations"] = (seconds(wu_plain.plain, *first),)
    rows = ((name, mean(runs), median(runs), mean(runs) / mean(times["`make`"])) for name, runs in times.items())
    print_table(("592 px", "mean, s", "median, s", "times ours"), rows)


def solver() -> None:
    def milliseconds(version: int, **only: list[int]) -> int:
        plan, rng = layout(version, "L"), np.random.default_rng(0)
        solve = partial(qart.solve, URL, plan, **only)
        return round(1000 * median(seconds(solve, rng.standard_normal(plan.roles.shape)) for _ in range(7)))

    rows = ((version, milliseconds(version, masks=[0], turns=[0]), milliseconds(version)) for version in (5, 40))
    print_table(("version", "one mask and rotation, ms", "all 32, ms"), rows)


def batch() -> None:
    first, *rest = jobs(range(8))
    ours(*first)
    print(f"{_BATCH} pictures on {default_device()}: {sum(seconds(ours, *job) for job in rest[:_BATCH]):.1f} s")


if __name__ == "__main__":
    tables = {table.__name__: table for table in (make, solver, batch)}
    for name in sys.argv[1:] or tables:
        tables[name]()

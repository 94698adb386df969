"""Speed beside amzqr, qrcode-artistic and release 0.2.0, in one run.

    python -m benchmarks.speed [make | links | template | commands | animation | repair ...]

Both sides take each input in turn, so that they feel the same load. The figures are medians, after a warm-up.
"""

import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import qrcore

from . import nodes, peers
from .inputs import Inputs
from .processes import Cost, command, last_release, seconds_per_link
from .scoring import ROOT, SIDE, print_table

Row = tuple[object, ...]

_SHORT_RUNS, _MEDIUM_RUNS, _LONG_RUNS = 20, 5, 3  # Longer work is repeated less often.
_OLD = "0.2.0"
_LINKS, _FRAMES, _REPAIRED_SIDE = 200, 10, 1024
_TWELVE_MEGAPIXELS = (4000, 3000)


def timed(work: Callable[..., object]) -> Callable[..., float]:
    def seconds(*job: object) -> float:
        start = time.perf_counter()
        work(*job)
        return time.perf_counter() - start

    return seconds


def medians(sides: Sequence[Callable[..., object]], jobs: Iterable[Sequence[object]], warm_ups: int = 1) -> np.ndarray:
    """The median of what each side returns. The first jobs are the warm-up, and do not count."""
    return np.median([[side(*job) for side in sides] for job in jobs][warm_ups:], axis=0)


def compared(name: str, ours: float, other: str, theirs: float) -> Row:
    return name, f"{ours:.3g} s", other, f"{theirs:.3g} s", f"{theirs / ours:.2f}x"


def file_to_file(inputs: Inputs, suffix: str) -> Callable[..., float]:
    return timed(lambda source, text: qrcore.make(source, text).save(inputs.path(suffix)))


def make(inputs: Inputs, _old: Path) -> Iterator[Row]:
    sides = [file_to_file(inputs, ".png"), timed(peers.amzqr), timed(peers.qrcode_artistic)]
    for name, source in {"A photograph, 592 px": inputs.picture, "A logo, 592 px": inputs.logo}.items():
        ours, amzqr, artistic = medians(sides, ((source(), inputs.link()) for _ in range(_SHORT_RUNS + 1)))
        yield compared(name, ours, "amzqr", amzqr)
        yield compared("The same", ours, "qrcode-artistic", artistic)


def links(inputs: Inputs, old: Path) -> Iterator[Row]:
    picture, texts = inputs.picture(), [inputs.link() for _ in range(_LINKS + 1)]
    ours, theirs = (seconds_per_link(root, picture, inputs.path(".png"), texts) for root in (ROOT, old))
    yield compared(f"One picture with {_LINKS} links, for each code", ours, _OLD, theirs)
    table = inputs.batch(_LINKS, picture)
    ours, theirs = (command("make", "--csv", table, "-o", inputs.path(), root=root).seconds for root in (ROOT, old))
    yield compared("The same through the CLI, with start-up", ours / _LINKS, _OLD, theirs / _LINKS)


def template(inputs: Inputs, old: Path) -> Iterator[Row]:
    with nodes.template(ROOT) as now, nodes.template(old) as before:
        ours, theirs = medians([now, before], ((inputs.picture(), inputs.link()) for _ in range(_MEDIUM_RUNS)), 0)
    yield compared("`picture_to_qr` after a change of text", ours, _OLD, theirs)


def commands(inputs: Inputs, old: Path) -> Iterator[Row]:
    def costs(size: tuple[int, int], warm_ups: int) -> list[Cost]:
        def run(root: Path, picture: Path, text: str) -> Cost:
            return command("make", picture, text, "-o", inputs.path(".png"), root=root)

        jobs = ((inputs.picture(size), inputs.link()) for _ in range(_LONG_RUNS + warm_ups))
        return [Cost(*median) for median in medians([partial(run, ROOT), partial(run, old)], jobs, warm_ups)]

    now, before = costs((SIDE, SIDE), warm_ups=1)
    yield compared("CLI, one picture with start-up", now.seconds, _OLD, before.seconds)
    now, before = costs(_TWELVE_MEGAPIXELS, warm_ups=0)
    yield compared("CLI, 12 megapixels", now.seconds, _OLD, before.seconds)
    ours, theirs = now.megabytes, before.megabytes
    yield "The same, peak memory", f"{ours:.0f} MB", _OLD, f"{theirs:.0f} MB", f"{theirs / ours:.2f}x"


def animation(inputs: Inputs, _old: Path) -> Iterator[Row]:
    for name, clip in {"a moving ball": inputs.ball, "a pan": inputs.pan}.items():
        jobs = ((clip(frames), inputs.link()) for frames in (2, *[_FRAMES] * _LONG_RUNS))
        ours, theirs = medians([file_to_file(inputs, ".gif"), timed(peers.qrcode_artistic)], jobs)
        yield compared(f"A GIF of {_FRAMES} frames: {name}", ours, "qrcode-artistic", theirs)


def repair(inputs: Inputs, _old: Path) -> Iterator[Row]:
    jobs = (inputs.faint_code(_REPAIRED_SIDE) for _ in range(_MEDIUM_RUNS + 1))
    (seconds,) = medians([timed(qrcore.repair)], jobs)
    yield f"`repair`, {_REPAIRED_SIDE} px, with the text given", f"{seconds:.3g} s", "", "", ""


def main() -> None:
    parts = {part.__name__: part for part in (make, links, template, commands, animation, repair)}
    with TemporaryDirectory() as folder, last_release() as old:
        inputs = Inputs(Path(folder))
        rows = (row for name in sys.argv[1:] or parts for row in parts[name](inputs, old))
        print_table(("", "ours", "against", "theirs", "theirs / ours"), rows)


if __name__ == "__main__":
    main()

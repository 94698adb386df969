"""Speed beside amzqr, qrcode-artistic and release 0.1.0, in one run.

    python -m benchmarks.speed [make | template | commands | animation | repair ...]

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
from .processes import Cost, command, first_release
from .scoring import ROOT, print_table

Row = tuple[object, ...]

_SHORT_RUNS, _MEDIUM_RUNS, _LONG_RUNS = 20, 5, 3  # Longer work is repeated less often.
_BATCH, _FRAMES, _REPAIRED_SIDE = 16, 10, 1024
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


def make(inputs: Inputs, _old: Path) -> Iterator[Row]:
    # The report has its own inputs, because it would otherwise reuse the photographs that `make` has just taken.
    calls = {"`make`, 592 px": qrcore.make, "`make` with its full report": lambda *job: qrcore.make(*job).report}
    for name, call in calls.items():
        jobs = ((inputs.picture(), inputs.link()) for _ in range(_SHORT_RUNS + 1))
        ours, theirs = medians([timed(call), timed(peers.amzqr)], jobs)
        yield compared(name, ours, "amzqr", theirs)


def template(inputs: Inputs, old: Path) -> Iterator[Row]:
    with nodes.template(ROOT) as now, nodes.template(old) as before:
        ours, theirs = medians([now, before], ((inputs.picture(), inputs.link()) for _ in range(_MEDIUM_RUNS)), 0)
    yield compared("`picture_to_qr` after a change of text", ours, "0.1.0", theirs)


def commands(inputs: Inputs, old: Path) -> Iterator[Row]:
    def costs(words: Callable[[], Sequence[str | Path]], suffix: str, warm_ups: int = 0) -> list[Cost]:
        def run(root: Path, *words: str | Path) -> Cost:
            return command("make", *words, "-o", inputs.path(suffix), root=root)

        jobs = (words() for _ in range(_LONG_RUNS + warm_ups))
        return [Cost(*median) for median in medians([partial(run, ROOT), partial(run, old)], jobs, warm_ups)]

    one = costs(lambda: (inputs.picture(), inputs.link()), ".png", warm_ups=1)
    yield compared("CLI, one picture with start-up", one[0].seconds, "0.1.0", one[1].seconds)

    batch = costs(lambda: ("--csv", inputs.batch(_BATCH)), "")
    ours, theirs = (cost.seconds / _BATCH for cost in batch)
    yield compared(f"CLI batch of {_BATCH}, for each picture, with start-up", ours, "0.1.0", theirs)
    ours, theirs = ((whole.seconds - first.seconds) / (_BATCH - 1) for whole, first in zip(batch, one, strict=True))
    yield compared("The same, for each picture after the first", ours, "0.1.0", theirs)

    now, before = costs(lambda: (inputs.picture(_TWELVE_MEGAPIXELS), inputs.link()), ".png")
    yield compared("CLI, 12 megapixels", now.seconds, "0.1.0", before.seconds)
    ours, theirs = now.megabytes, before.megabytes
    yield "The same, peak memory", f"{ours:.0f} MB", "0.1.0", f"{theirs:.0f} MB", f"{theirs / ours:.2f}x"


def animation(inputs: Inputs, _old: Path) -> Iterator[Row]:
    def make_and_save(source: Path, text: str) -> None:
        qrcore.make(source, text).save(inputs.path(".gif"))

    for name, clip in {"a moving ball": inputs.ball, "a pan": inputs.pan}.items():
        jobs = ((clip(frames), inputs.link()) for frames in (2, *[_FRAMES] * _LONG_RUNS))
        ours, theirs = medians([timed(make_and_save), timed(peers.qrcode_artistic)], jobs)
        yield compared(f"A GIF of {_FRAMES} frames: {name}", ours, "qrcode-artistic", theirs)


def repair(inputs: Inputs, _old: Path) -> Iterator[Row]:
    jobs = (inputs.faint_code(_REPAIRED_SIDE) for _ in range(_MEDIUM_RUNS + 1))
    (seconds,) = medians([timed(qrcore.repair)], jobs)
    yield f"`repair`, {_REPAIRED_SIDE} px, with the text given", f"{seconds:.3g} s", "", "", ""


def main() -> None:
    parts = {part.__name__: part for part in (make, template, commands, animation, repair)}
    with TemporaryDirectory() as folder, first_release() as old:
        inputs = Inputs(Path(folder))
        rows = (row for name in sys.argv[1:] or parts for row in parts[name](inputs, old))
        print_table(("", "ours", "against", "theirs", "theirs / ours"), rows)


if __name__ == "__main__":
    main()

"""Time and peak memory of each command, at a usual size and at ten times that: `python -m benchmarks.scaling`.

Each command is run once, and timed from the start of its process to the exit.
"""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import qrcore

from .inputs import Inputs
from .processes import command
from .scoring import SIDE, print_table

_TIMES = (1, 10)
_REPAIRED_SIDE, _BATCH, _FRAMES = 1024, 4, 6


def rows(inputs: Inputs) -> Iterator[Sequence[object]]:
    def picture(times: int) -> Path:
        return inputs.picture((round(SIDE * times**0.5),) * 2)

    def finished(times: int) -> Path:
        qrcore.make(picture(times), inputs.link()).save(path := inputs.path(".png"))
        return path

    def faint(times: int) -> Sequence[str | Path]:
        path, text = inputs.faint_code(round(_REPAIRED_SIDE * times**0.5))
        return path, "--text", text

    def output(suffix: str) -> Sequence[str | Path]:
        return "-o", inputs.path(suffix)

    jobs: dict[str, Callable[[int], Sequence[str | Path]]] = {
        f"`make`, {SIDE} px": lambda n: ("make", picture(n), inputs.link(), *output(".png")),
        f"`make`, {_BATCH} pictures": lambda n: ("make", "--csv", inputs.batch(n * _BATCH), *output("")),
        f"`make`, {_FRAMES} frames": lambda n: ("make", inputs.pan(n * _FRAMES), inputs.link(), *output(".gif")),
        f"`check`, {SIDE} px": lambda n: ("check", finished(n)),
        f"`repair`, {_REPAIRED_SIDE} px": lambda n: ("repair", *faint(n), *output(".png")),
    }
    seconds, megabytes = command("--help")
    yield "`--help`", seconds, round(megabytes), "", ""
    for name, words in jobs.items():
        costs = [command(*words(times)) for times in _TIMES]
        yield name, *(cell for cost in costs for cell in (cost.seconds, round(cost.megabytes)))


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        print_table(("usual job", "seconds", "MB", "ten times, seconds", "ten times, MB"), rows(Inputs(Path(folder))))

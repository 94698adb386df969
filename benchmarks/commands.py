"""Every command and call that needs no model, on a small and a large picture: `python -m benchmarks.commands`.

A command is timed from the start of its process to the exit. A call is timed the first time, its imports included,
and again in the same process. Name `commands` or `calls` to run one table.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from .processes import URL, cost, picture, print_table

_SIZES = {"592 px": (592, 592), "12 MP": (4000, 3000)}

# `faint` is the code, half mixed back into its picture and without its quiet zone.
_COMMANDS = {
    "`--help`": "--help",
    "`payload`": "payload wifi --ssid Studio --password secret",
    "`make`": "make {picture} {url} -o {out}.png",
    "`make`, a poster": "make {picture} {url} -o {out}.png --position auto",
    "`make`, a JPEG for print": "make {picture} {url} -o {out}.jpg --print-width 8cm",
    "`check`": "check {code}",
    "`check`, no code in it": "check {picture}",
    "`check --print-width`": "check {code} --print-width 8cm",
    "`check --overlay`": "check {code} --overlay {out}.png",
    "`repair`": "repair {faint} -o {out}.png",
    "`sheet`": "sheet {picture} {url} -o {out}.pdf",
}
_CALLS = {
    "`payload`": "qrcore.payload('wifi', ssid='Studio', password='secret')",
    "`make`": "qrcore.make(picture, url)",
    "`check`": "qrcore.check(code)",
    "`print_advice`": "qrcore.print_advice(code, '8cm')",
    "`repair`": "qrcore.repair(faint)",
}
_PREPARE = """
import qrcore
from PIL import Image
result = qrcore.make(picture, url)
result.image.save(code, compress_level=1)
Image.blend(Image.open(picture), result.image.crop(result.code.frame.picture), 0.5).save(faint, compress_level=1)
"""
_TWICE = """
import time
times = [time.perf_counter()]
for _ in range(2):
    import qrcore
    {call}
    times.append(time.perf_counter())
print([times[1] - times[0], times[2] - times[1]])
"""


def _inputs(folder: Path, size: tuple[int, int]) -> dict[str, str]:
    source = picture(folder, size)
    names = {name: f"{source}.{name}.png" for name in ("code", "faint")}
    names |= {"picture": str(source), "url": URL, "out": str(folder / "out")}
    cost("-c", f"globals().update({names})\n{_PREPARE}")
    return names


def commands(inputs: list[dict[str, str]]) -> None:
    def cells(line: str) -> Iterator[object]:
        for names in inputs:
            words = [word.format(**names) for word in line.split()]
            ran = cost("-m", "qrcore", *words, status=int(line == "check {picture}"))
            yield from (ran.seconds, round(ran.megabytes))

    headings = [f"{size}, {unit}" for size in _SIZES for unit in ("s", "MB")]
    print_table(("command", *headings), ((name, *cells(line)) for name, line in _COMMANDS.items()))


def calls(inputs: list[dict[str, str]]) -> None:
    def cells(call: str) -> Iterator[float]:
        for names in inputs:
            yield from json.loads(cost("-c", f"globals().update({names})\n{_TWICE.format(call=call)}").output)

    headings = [f"{size}, {when}" for size in _SIZES for when in ("first s", "again s")]
    print_table(("call", *headings), ((name, *cells(call)) for name, call in _CALLS.items()))


if __name__ == "__main__":
    tables = {table.__name__: table for table in (commands, calls)}
    with TemporaryDirectory() as scratch:
        prepared = [_inputs(Path(scratch), size) for size in _SIZES.values()]
        for name in sys.argv[1:] or tables:
            tables[name](prepared)

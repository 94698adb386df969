"""A sheet of proofs against making its nine codes one by one, and how exactly their options make them again.

    python -m benchmarks.proofs [PICTURE...]

"Scored" adds what the sheet also gives for each code: its score and its smallest print size.
"""

import sys
import time
from pathlib import Path

import numpy as np

import qrcore
from qrcore.export.printing import measure

from .held_out import LOGOS, PHOTOGRAPHS, held_out
from .scoring import print_table

_TEXT = "https://example.com/menu"


def compare(path: Path) -> tuple[object, ...]:
    start = time.perf_counter()
    sheet = qrcore.proofs(path, _TEXT)
    sheet.image.load()
    together, making, scoring, symbols, pixels = time.perf_counter() - start, 0.0, 0.0, 0, 0
    for proof in sheet.results:
        start = time.perf_counter()
        result = qrcore.make(path, _TEXT, **proof.options)
        making += (made := time.perf_counter()) - start
        assert result.report.ok and measure(result.pixels, _TEXT)
        scoring += time.perf_counter() - made
        symbols += np.array_equal(result.code.symbol.modules, proof.code.symbol.modules)
        pixels += np.array_equal(result.pixels, proof.pixels)
    times = (f"{seconds:.1f} s" for seconds in (together, making, making + scoring))
    name = "{}, {} x {}".format(path.name, *result.code.frame.source)
    return name, *times, f"{together / (making + scoring):.2f}", f"{symbols} of {len(sheet.results)}", pixels


def main() -> None:
    paths = [Path(word) for word in sys.argv[1:]] or [held_out(PHOTOGRAPHS[0]), held_out(LOGOS[0])]
    assert qrcore.make(paths[0], "warm up", medium="mosaic").report.ok
    heads = ("Picture", "Sheet", "One by one", "Scored", "Sheet / scored", "Same symbol", "Same pixels")
    print_table(heads, map(compare, paths))


if __name__ == "__main__":
    main()

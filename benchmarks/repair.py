"""Repair, on faint off-centre codes at 768 px. Scans come from the product's own simulator, not from phones.

python -m benchmarks.repair quality [--pictures FOLDER]   scan, LPIPS and time, and a contact sheet
python -m benchmarks.repair trials [--pictures FOLDER]    200 tries at recovering a text that is not given
python -m benchmarks.repair example                       the example that ships, and its before and after
"""

import argparse
import time
from collections import Counter
from collections.abc import Iterator
from itertools import cycle, product
from pathlib import Path

import numpy as np
from PIL import Image

from qrcore import QrError
from qrcore.picture import Pixels
from qrcore.picture.files import open_picture
from qrcore.repairing import repair
from qrcore.scanner.decode.camera import to_grey
from qrcore.scanner.decode.decoders import available
from qrcore.scanner.decode.reading import read_anywhere
from qrcore.scanner.locate.search import find_codes
from qrcore.scanner.report.diagnosis import diagnose
from qrcore.symbol.frame import region

from . import scoring
from .broken import DECOYS, ENCODERS, WAYS, Broken, break_into, decoy, put

SIDE = 768
EXAMPLE = scoring.ROOT / "examples" / "broken-code.jpg"


def broken_codes(pictures: list[Pixels], count: int, strength: float = 1) -> Iterator[tuple[str, Broken]]:
    """Every encoder in every way, in turn."""
    kinds = cycle(product(ENCODERS, WAYS))
    for index, (encoder, way) in zip(range(count), kinds, strict=False):
        rng = np.random.default_rng([index, round(100 * strength)])
        yield way, break_into(pictures[rng.integers(len(pictures))], encoder, way, rng, strength)


def quality(pictures: list[Pixels]) -> None:
    rows: dict[str, list[tuple[float, ...]]] = {way: [] for way in WAYS}
    sheet, labels = [], []
    for index, (way, broken) in enumerate(broken_codes(pictures, len(ENCODERS) * len(WAYS))):
        picture = Image.fromarray(broken.pixels)
        if not index:
            repair(picture, broken.text)  # so that no time includes start-up
        start = time.perf_counter()
        result = repair(picture, broken.text)
        seconds = time.perf_counter() - start
        before, after = (scoring.scan(pixels, broken.text) for pixels in (broken.pixels, result.pixels))
        whole, square = (
            scoring.fidelity(result.pixels[area], broken.pixels[area])["lpips"] for area in (..., region(broken.box))
        )
        rows[way].append((before, after, whole, square, seconds))
        sheet += [broken.pixels, result.pixels]
        labels += [f"{way}: {before:.2f}", f"repaired: {after:.2f}"]
    print(f"{'':12}{'before':>8}{'after':>8}{'LPIPS':>8}{'in code':>8}{'seconds':>8}{'worst':>8}{'slowest':>8}")
    for name, measured in {**rows, "all": [row for some in rows.values() for row in some]}.items():
        table = np.array(measured)
        print(f"{name:12}", *(f"{value:7.2f}" for value in (*table.mean(0), table[:, 1].min(), table[:, 4].max())))
    scoring.contact_sheet(sheet, scoring.OUT / "repair.png", labels, columns=8, side=300)


def trials(pictures: list[Pixels]) -> None:
    rng = np.random.default_rng(0)
    cases = [(way, one.pixels, one.text) for way, one in broken_codes(pictures, 120)]
    cases += [("half as strong", one.pixels, one.text) for _, one in broken_codes(pictures, 40, strength=0.5)]
    cases += [("no text", decoy(pictures[i % len(pictures)], DECOYS[i % len(DECOYS)], rng), "") for i in range(40)]
    counts: Counter[tuple[str, str]] = Counter()
    for group, pixels, text in cases:
        grey = to_grey(pixels)
        texts = {code.text for code in find_codes(grey) if code.text}
        outcome = "refused" if not texts else "right" if texts == {text} else "WRONG"
        counts[group, outcome] += 1
        counts[group, "decoders"] += any(read_anywhere(decoder, grey) for decoder in available().values())
    columns = ("right", "refused", "WRONG", "decoders")
    print(f"{'':16}", *(f"{column:>8}" for column in columns), "(that read it as it is)")
    for group in dict.fromkeys(group for group, _, _ in cases):
        print(f"{group:16}", *(f"{counts[group, column]:8}" for column in columns))


def example(pictures: list[Pixels]) -> None:
    picture = scoring.square(open_picture(scoring.ROOT / "examples" / "pictures" / "starry-night.jpg"), 640)
    modules = ENCODERS["segno"]("https://example.com", "M", picture)
    faint = put(picture, modules, (130, 52, 585, 507), "blurred", 0.17, np.random.default_rng(0))
    Image.fromarray(faint).save(EXAMPLE, quality=82)
    before = open_picture(EXAMPLE)
    result, diagnosis = repair(EXAMPLE), diagnose(before)
    if diagnosis is None:
        raise QrError("The example shows no code.")
    labels = [
        f"Our own faint blend: score {scoring.scan(before, result.code.text):.2f}",
        "Why it fails",
        f"Repaired, with no text given: score {result.report.score:.2f}",
    ]
    sheet = scoring.IMAGES / "repair.jpg"
    scoring.contact_sheet([before, diagnosis.overlay, result.pixels], sheet, labels, columns=3, side=380)


def main() -> None:
    parts = {"quality": quality, "trials": trials, "example": example}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--pictures", type=Path, help="a folder of pictures, in place of the bundled ones")
    args = parser.parse_args()
    parts[args.part](list(scoring.pictures(args.pictures, SIDE).values()))


if __name__ == "__main__":
    main()

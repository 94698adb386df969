"""Repair. Scans come from the product's own simulator, not from phones.

python -m benchmarks.repair artwork FOLDER    picture codes that other tools made, repaired with no text given
python -m benchmarks.repair quality [FOLDER]  faint codes blended into pictures at 768 px: scan, LPIPS and time
python -m benchmarks.repair trials [FOLDER]   200 tries at recovering the text of such a code
python -m benchmarks.repair example           makes the example that ships, and its before and after
"""

import argparse
import time
from collections import Counter
from collections.abc import Iterator
from itertools import cycle, product
from pathlib import Path

import numpy as np
from PIL import Image

from qrcore import QrError, before_and_after
from qrcore.options.making import Choices, Look
from qrcore.picture import Pixels
from qrcore.picture.canvas import fit
from qrcore.picture.files import open_picture, pictures_in
from qrcore.picture.resize import resize
from qrcore.render.driver import draw
from qrcore.repairing import repair
from qrcore.scanner.decode.camera import to_grey
from qrcore.scanner.decode.decoders import available
from qrcore.scanner.decode.reading import read_anywhere
from qrcore.scanner.locate.search import find_codes
from qrcore.solving import Request, Source, solve
from qrcore.symbol.frame import QUIET_ZONE, region

from . import scoring
from .broken import DECOYS, ENCODERS, WAYS, Broken, break_into, decoy

SIDE = 768
EXAMPLE = scoring.ROOT / "examples" / "broken-code.jpg"
EXAMPLE_PICTURE = "starry-night.jpg"
EXAMPLE_STRENGTHS = 0.35, 0.9  # the shares of the weaving that the example keeps, in its patterns and in its data


def broken_codes(pictures: list[Pixels], count: int, strength: float = 1) -> Iterator[tuple[str, Broken]]:
    """Every encoder in every way, in turn."""
    kinds = cycle(product(ENCODERS, WAYS))
    for index, (encoder, way) in zip(range(count), kinds, strict=False):
        rng = np.random.default_rng([index, round(100 * strength)])
        yield way, break_into(pictures[rng.integers(len(pictures))], encoder, way, rng, strength)


def artwork(folder: Path | None) -> None:
    if folder is None:
        raise SystemExit("Name a folder of picture codes. None ship with the project.")
    rows = []
    for path in pictures_in(folder):
        start = time.perf_counter()
        try:
            result = repair(path)
        except QrError as refusal:
            print(f"{path.name}: {refusal}")
            continue
        seconds, area = time.perf_counter() - start, region(result.code.reach)
        before = fit(open_picture(path), result.code.frame)
        lpips = scoring.fidelity(result.pixels[area], before[area])["lpips"]
        rows.append((path.name, scoring.scan(before, result.code.text), result.report.score, lpips, seconds))
    means = np.mean([row[1:] for row in rows], axis=0).tolist() if rows else []
    scoring.print_table(("Picture", "Score before", "After", "LPIPS", "Seconds"), [*rows, ("Mean", *means)])


def quality(folder: Path | None) -> None:
    pictures = list(scoring.pictures(folder, SIDE).values())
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
    tables = {way: np.array(measured) for way, measured in rows.items()}
    means = ((way, *table.mean(0).tolist(), float(table[:, 1].min())) for way, table in tables.items())
    scoring.print_table(("blend", "score before", "after", "LPIPS", "LPIPS in the code", "seconds", "worst"), means)
    scoring.contact_sheet(sheet, scoring.OUT / "repair.png", labels, columns=8, side=300)


def trials(folder: Path | None) -> None:
    pictures, rng = list(scoring.pictures(folder, SIDE).values()), np.random.default_rng(0)
    cases = [("faint", one.pixels, one.text) for _, one in broken_codes(pictures, 120)]
    cases += [("half as strong", one.pixels, one.text) for _, one in broken_codes(pictures, 40, strength=0.5)]
    cases += [("no text", decoy(pictures[i % len(pictures)], DECOYS[i % len(DECOYS)], rng), "") for i in range(40)]
    counts: Counter[tuple[str, str]] = Counter()
    for group, pixels, text in cases:
        grey = to_grey(pixels)
        texts = {code.text for code in find_codes(grey) if code.text}
        outcome = "refused" if not texts else "right" if texts == {text} else "wrong"
        counts[group, outcome] += 1
        counts[group, "read by a decoder"] += any(read_anywhere(decoder, grey) for decoder in available().values())
    columns = ("right", "refused", "wrong", "read by a decoder")
    groups = dict.fromkeys(group for group, _, _ in cases)
    scoring.print_table(("", *columns), ((group, *(counts[group, one] for one in columns)) for group in groups))


def example(folder: Path | None) -> None:
    """A stand-in for a diffusion tool's output: a code woven into a picture too faintly for any decoder."""
    picture = scoring.square(open_picture(scoring.ROOT / "examples" / "pictures" / EXAMPLE_PICTURE), SIDE)
    code, canvas = solve(
        Source([picture]), Request("https://example.com", 0, Choices(version=4, level="M"), extend=False)
    )
    woven = draw(canvas, code, Look(finders="woven"), strength=0.35).raster(canvas)
    share = np.where(code.symbol.solid, *EXAMPLE_STRENGTHS).astype(np.float32)
    share = resize(np.pad(share, QUIET_ZONE, "edge"), code.frame.size)[..., None]
    Image.fromarray((canvas + share * (woven - canvas.astype(int))).round().astype(np.uint8)).save(EXAMPLE, quality=88)
    result = repair(EXAMPLE)
    print(f"Score before: {scoring.scan(open_picture(EXAMPLE), code.text):.2f}, after: {result.report.score:.2f}")
    sheet = before_and_after(EXAMPLE, result)
    sheet.thumbnail((1500, 1500), Image.Resampling.LANCZOS)
    sheet.save(scoring.IMAGES / "repair.jpg", quality=86)


def main() -> None:
    parts = {"artwork": artwork, "quality": quality, "trials": trials, "example": example}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=parts)
    parser.add_argument("folder", type=Path, nargs="?", help="a folder of pictures, in place of the held-out ones")
    args = parser.parse_args()
    parts[args.part](args.folder)


if __name__ == "__main__":
    main()

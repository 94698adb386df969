"""Scan, fidelity and time of our dial beside other tools, in one run, with contact sheets and a plot.

    python -m benchmarks.quality [--pictures FOLDER] [--only NAME ...] [--publish]

Scans are the product's simulated photographs, not phones. `--publish` rewrites the pictures of the README and docs.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from itertools import cycle
from pathlib import Path

import deqr
import matplotlib.pyplot as plt
import numpy as np
from PIL import Image

import qrcore
from qrcore.picture import Pixels
from qrcore.picture.resize import within
from qrcore.scanner.decode.camera import printed, through_jpeg, to_grey
from qrcore.scanner.decode.decoders import Read, available
from qrcore.scanner.report.scores import scores_of
from qrcore.symbol.frame import Box, region

from . import peers
from .scoring import IMAGES, OUT, contact_sheet, fidelity, pictures, square

TEXTS = ("https://example.com/atelier", "https://example.org/e/2718", "https://gallery.example/a?b=1")
DEFAULT = "robustness 0.5"

_PEER_BORDER = 32  # pixels of white, about our quiet zone
_COLUMNS = ("scan", "worst", "simple", "chat and print", "LPIPS", "MSSIM", "seconds")

Maker = Callable[[Pixels, str], tuple[Pixels, Box]]


def ours(pixels: Pixels, text: str, **options: object) -> tuple[Pixels, Box]:
    result = qrcore.make(Image.fromarray(pixels), text, **options)
    return result.pixels, result.box


def peer(tool: Callable[[Pixels, str], Pixels], pixels: Pixels, text: str) -> tuple[Pixels, Box]:
    framed = np.pad(square(tool(pixels, text), len(pixels)), [(_PEER_BORDER,) * 2] * 2 + [(0, 0)], constant_values=255)
    return framed, (_PEER_BORDER, _PEER_BORDER, _PEER_BORDER + len(pixels), _PEER_BORDER + len(pixels))


MAKERS: dict[str, Maker] = {
    **{f"robustness {dial}": partial(ours, robustness=dial) for dial in (0.2, 0.35, 0.5, 0.7, 0.9)},
    "Wu et al.": partial(ours, method="wu"),
    "qrcode-artistic": partial(peer, peers.qrcode_artistic),
    "amzqr": partial(peer, peers.amzqr),
}


def quirc(grey: np.ndarray) -> list[Read]:
    try:
        codes = deqr.QuircDecoder().decode(grey.copy())
    except UnicodeError:
        return []
    return [Read("".join(str(entry.data) for entry in code.data_entries), np.array(code.corners)) for code in codes]


def passed_on(pixels: Pixels) -> Pixels:
    """Through a chat app, then printed on dull paper."""
    return np.uint8(255 * printed(through_jpeg(within(pixels, 480), 70) / 255, dot_gain=0.15, contrast=0.8))


def share(pixels: Pixels, box: np.ndarray, text: str, names: tuple[str, ...]) -> float:
    decoders = available() | {"quirc": quirc}
    outline = Read(text, box[[(0, 1), (2, 1), (2, 3), (0, 3)],])
    return scores_of(to_grey(pixels), outline, {name: decoders[name] for name in names}).screen


def measure(make: Maker, picture: Pixels, text: str) -> tuple[Pixels, dict[str, float]]:
    start = time.perf_counter()
    pixels, box = make(picture, text)
    seconds, worn, corners = time.perf_counter() - start, passed_on(pixels), np.array(box)
    similar = fidelity(pixels[region(box)], picture)
    return pixels, {
        "scan": share(pixels, corners, text, ("zxing", "zbar")),
        "simple": share(pixels, corners, text, ("quirc", "opencv")),
        "chat and print": share(worn, corners * len(worn) / len(pixels), text, ("zxing", "zbar")),
        "LPIPS": similar["lpips"],
        "MSSIM": similar["mssim"],
        "seconds": seconds,
    }


def plot(table: dict[str, dict[str, float]], path: Path) -> None:
    figure, axes = plt.subplots(1, 2, figsize=(9, 3.4), sharey=True, layout="constrained")
    dial = {name.removeprefix("robustness "): row for name, row in table.items() if name.startswith("robustness")}
    for chart, column, title in zip(axes, ("scan", "simple"), ("zxing-cpp and ZBar", "quirc and OpenCV"), strict=True):
        points = {name: (row["LPIPS"], row[column]) for name, row in dial.items()}
        chart.plot(*zip(*points.values(), strict=True), "o-", label="QR Atelier, by robustness")
        for name in list(points)[::2]:
            chart.annotate(name, points[name], (3, -12), textcoords="offset points")
        for name, row in table.items():
            if not name.startswith("robustness"):
                chart.plot(row["LPIPS"], row[column], "s", label=name)
        chart.set(xlabel="LPIPS to the picture (lower is closer)", title=title)
    axes[0].set(ylabel="reads, as a share of a plain code's")
    axes[0].legend(loc="lower left")
    figure.savefig(path, dpi=90)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pictures", type=Path, metavar="FOLDER", help="in place of the bundled ones")
    parser.add_argument("--only", nargs="+", choices=MAKERS, default=MAKERS, metavar="NAME", help="rows of the table")
    parser.add_argument("--publish", action="store_true")
    args = parser.parse_args()
    chosen, table = pictures(args.pictures), {}
    ours(np.zeros((300, 300, 3), np.uint8), "start-up")
    print(f"| | {' | '.join(_COLUMNS)} |\n|---|{'---:|' * len(_COLUMNS)}")
    for name in args.only:
        results, rows = zip(*map(partial(measure, MAKERS[name]), chosen.values(), cycle(TEXTS)), strict=True)
        means = {column: float(np.mean([row[column] for row in rows])) for column in rows[0]}
        table[name] = means | {"worst": min(row["scan"] for row in rows)}
        print(f"| {name} | {' | '.join(f'{table[name][column]:.2f}' for column in _COLUMNS)} |", flush=True)
        labels = [f"scan {row['scan']:.2f}, LPIPS {row['LPIPS']:.2f}" for row in rows]
        contact_sheet(results, OUT / f"quality {name}.png", labels)
        if args.publish and name == DEFAULT:
            contact_sheet(results[:8], IMAGES / "gallery.jpg", side=400)
    plot(table, (IMAGES if args.publish else OUT) / "scan-against-lpips.png")


if __name__ == "__main__":
    main()

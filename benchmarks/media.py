"""How well each medium scans, how like the picture it stays, and its speed beside qrcode-artistic.

    python -m benchmarks.media [--pictures FOLDER]

A contact sheet for each row is written to benchmarks/out.
"""

import argparse
from collections.abc import Sequence
from itertools import cycle
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import cv2
import numpy as np

import qrcore
from qrcore.options.making import MEDIUM
from qrcore.picture import Pixels
from qrcore.picture.resize import resize
from qrcore.scanner.decode.camera import to_grey

from . import peers
from .inputs import Inputs
from .scoring import OUT, TEXTS, Sample, contact_sheet, photographs, print_table
from .speed import medians, timed

_LOOKS = {
    **{name: {"medium": name} for name in MEDIUM.choices[1:]},
    **{f"{name}, one ink": {"medium": name, "ink": "black"} for name in ("woodcut", "engraving", "halftone")},
}
_TIMED_SIDE, _RUNS = 1024, 3
_PITCH = 8  # Likeness is measured at this many pixels per module.


def likeness(sample: Sample, picture: Pixels) -> float:
    """The correlation of the two lumas, each blurred by one module."""
    small = (resize(to_grey(one), (_PITCH * sample.modules,) * 2) for one in (sample.symbol, picture))
    return float(np.corrcoef([cv2.GaussianBlur(np.float32(one), (0, 0), _PITCH).ravel() for one in small])[0, 1])


def row(name: str, pictures: Sequence[Pixels], inputs: Inputs) -> list[object]:
    options = {**_LOOKS[name], "compose": "fill"}
    samples = [Sample.made(picture, text, **options) for picture, text in zip(pictures, cycle(TEXTS))]
    contact_sheet([sample.pixels for sample in samples], OUT / f"media {name}.png", columns=5)
    screen, paper = zip(*((score.screen, score.paper) for score in map(Sample.scores, samples)), strict=True)

    def to_file(picture: Path, text: str) -> None:
        qrcore.make(picture, text, **options).save(inputs.path(".png"))

    jobs = ((inputs.picture((_TIMED_SIDE,) * 2), inputs.link()) for _ in range(_RUNS + 1))
    ours, theirs = medians([timed(to_file), timed(peers.qrcode_artistic)], jobs)
    alike = fmean(map(likeness, samples, pictures))
    return [name, fmean(screen), fmean(paper), min(screen), alike, f"{ours:.2g} s", f"{theirs:.2g} s"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pictures", type=Path, metavar="FOLDER", help="Measures these in place of the held-out ones.")
    pictures = photographs(parser.parse_args().pictures)
    with TemporaryDirectory() as folder:
        inputs = Inputs(Path(folder))
        headings = ("", "screen", "paper", "worst screen", "likeness", "ours", "qrcode-artistic")
        print_table(headings, (row(name, pictures, inputs) for name in _LOOKS))


if __name__ == "__main__":
    main()

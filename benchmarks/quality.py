"""How well results scan and how close they stay to the picture, at three robustness values and for two other tools.

    python -m benchmarks.quality [--pictures FOLDER]

A contact sheet for each row is written to benchmarks/out.
"""

import argparse
from collections.abc import Sequence
from functools import partial
from itertools import cycle
from pathlib import Path
from statistics import fmean

import numpy as np

from qrcore.picture import Pixels
from qrcore.picture.resize import within
from qrcore.scanner.decode.camera import printed
from qrcore.scanner.decode.decoders import opencv

from . import peers
from .broken import through_jpeg
from .scoring import OUT, TEXTS, Sample, contact_sheet, fidelity, photographs, print_table, quirc

_MAKERS = {
    **{f"robustness {value}": partial(Sample.made, robustness=value) for value in (0.2, 0.5, 0.9)},
    "qrcode-artistic": partial(peers.sample, peers.qrcode_artistic),
    "amzqr": partial(peers.sample, peers.amzqr),
}


def worn(sample: Sample) -> Sample:
    """The sample after a chat app has shrunk and compressed it, and it has been printed on dull paper."""
    pixels = np.uint8(255 * printed(through_jpeg(within(sample.pixels, 480), 70) / 255, dot_gain=0.15, contrast=0.8))
    scale = len(pixels) / len(sample.pixels)
    return sample._replace(pixels=pixels, box=tuple(round(scale * edge) for edge in sample.box))


def row(name: str, pictures: Sequence[Pixels]) -> list[object]:
    samples = list(map(_MAKERS[name], pictures, cycle(TEXTS)))
    scores = [sample.scores() for sample in samples]
    lpips = [fidelity(sample.picture, picture)["lpips"] for sample, picture in zip(samples, pictures, strict=True)]
    labels = [f"screen {s.screen:.2f}, paper {s.paper:.2f}, LPIPS {d:.2f}" for s, d in zip(scores, lpips, strict=True)]
    contact_sheet([sample.pixels for sample in samples], OUT / f"quality {name}.png", labels, columns=5)
    screen, paper = [score.screen for score in scores], [score.paper for score in scores]
    simple = [fmean(sample.scores({"simple": decoder}).screen for sample in samples) for decoder in (quirc, opencv)]
    after_wear = fmean(worn(sample).scores().screen for sample in samples)
    return [name, fmean(screen), fmean(paper), min(screen), min(paper), *simple, after_wear, fmean(lpips)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pictures", type=Path, metavar="FOLDER", help="Measures these in place of the held-out ones.")
    pictures = photographs(parser.parse_args().pictures)
    headings = ("", "screen", "paper", "worst screen", "worst paper", "quirc", "OpenCV", "worn", "LPIPS")
    print_table(headings, (row(name, pictures) for name in _MAKERS))


if __name__ == "__main__":
    main()

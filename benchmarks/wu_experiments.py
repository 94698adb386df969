"""Wu et al.'s experiments, at their version 6 and 369 px. A scan is the product's screen score, not a phone's.

    python -m benchmarks.wu_experiments [quality | parameters | tilt | length]...

Their renderer runs once, at their settings, and is not strengthened, which would hide what each setting does.
"""

import hashlib
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import matplotlib.pyplot as plt
import numpy as np

from qrcore.loop import first_that_scans
from qrcore.options.making import Blend, Choices, Composition
from qrcore.picture import Pixels
from qrcore.render.bare import bare_symbol
from qrcore.render.candidate import Candidate
from qrcore.render.wu.style import stylize
from qrcore.render.wu.style_loss import PAPER_SIDE
from qrcore.scanner.decode.camera import Shot, photograph, to_grey
from qrcore.scanner.decode.decoders import texts, zxing
from qrcore.scanner.report.report import examine
from qrcore.solving import Request, Source, solve
from qrcore.subject.priority import estimate_priority
from qrcore.symbol.code import Code
from qrcore.symbol.frame import region

from .scoring import IMAGES, OUT, pictures, structure
from .wu_plain import TEXT, baseline, unverified

NAMES = ("grace_hopper", "china", "quokka", "monarch", "kodim23")

_TILTS = range(0, 75, 5)
_SHOTS = 4  # This many photographs are taken at each tilt, each about a different axis.
_PITCH = 6  # The camera's pixels per module.


@dataclass(frozen=True, eq=False)
class Case:
    code: Code
    canvas: Pixels

    def square(self, pixels: Pixels) -> Pixels:
        return pixels[region(self.code.frame.box)]

    def stylized(self) -> Pixels:
        """The style stage's result, cached on disk. Empty benchmarks/out after changing that stage."""
        key = hashlib.sha256(self.canvas.tobytes() + self.code.symbol.modules.tobytes()).hexdigest()[:16]
        path = OUT / f"stylized-{key}.npy"
        if not path.exists():
            OUT.mkdir(exist_ok=True)
            np.save(path, stylize(self.canvas, self.code))
        return np.load(path)

    def render(self, styled: bool = True, **blend: float) -> Pixels:
        stylized = self.square(self.stylized()) if styled else None
        return unverified(self.canvas, self.code, stylized, Blend(**blend))

    def measure(self, pixels: Pixels, scanned: bool = True) -> dict[str, float]:
        scans = {"scan": examine(pixels, self.code.text).screen_score} if scanned else {}
        return structure(self.square(pixels), self.square(self.canvas)) | scans


@cache
def cases(text: str = TEXT) -> list[Case]:
    every = pictures(side=PAPER_SIDE)
    return [Case(*baseline(every[name], text)) for name in NAMES]


def mean(label: str, draw: Callable[[Case], Pixels], text: str = TEXT) -> dict[str, float]:
    rows = [case.measure(draw(case)) for case in cases(text)]
    means = {name: float(np.mean([row[name] for row in rows])) for name in ("mssim", "sobel", "scan")}
    print(f"| {label} | {means['mssim']:.2f} | {means['sobel']:.0f} | {means['scan']:.2f} |", flush=True)
    return means


@cache
def by_default_method(case: Case) -> Pixels:
    picture = case.square(case.canvas)
    request = Request(TEXT, 0.5, Choices(version=6), composition=Composition("fill"))
    code, canvas = solve(Source([picture], estimate_priority(picture)), request)
    return first_that_scans(Candidate([canvas], code)).pixels


def quality() -> None:
    """Fig. 15 and 17."""
    draws: dict[str, Callable[[Case], Pixels]] = {
        "picture": lambda case: case.canvas,
        "bare symbol": lambda case: bare_symbol(case.code),
        "wu, dots only": lambda case: case.render(beta=0),
        "wu, no style stage": lambda case: case.render(styled=False),
        "wu": Case.render,
        "default method": by_default_method,
    }
    rows = {label: mean(label, draw) for label, draw in draws.items()}
    figure, axes = plt.subplots(1, 3, figsize=(9, 2.3), sharey=True, layout="constrained")
    for plot, name in zip(axes, ("mssim", "sobel", "scan"), strict=True):
        plot.barh(list(rows), [row[name] for row in rows.values()])
        plot.set(title=name)
    axes[0].invert_yaxis()
    figure.savefig(IMAGES / "wu-quality.png", dpi=90)


def parameters() -> None:
    """Fig. 7 to 10."""
    sweeps = {
        "beta": {f"{beta:g}": {"beta": beta} for beta in (0, 0.5, 1, 1.4, 2)},
        "gamma": {f"{gamma:g}": {"gamma": gamma} for gamma in (0, 0.3, 0.6, 1)},
        "thresholds": {
            f"{dark}/{260 - dark}": {"dark_threshold": dark, "light_threshold": 260 - dark}
            for dark in (130, 110, 90, 50, 10)
        },
    }
    figure, axes = plt.subplots(1, 3, figsize=(10, 2.8), sharey=True, layout="constrained")
    for plot, (name, sweep) in zip(axes, sweeps.items(), strict=True):
        rows = [mean(f"{name} {at}", lambda case, b=blend: case.render(**b)) for at, blend in sweep.items()]
        _lines(plot, list(sweep), rows, name)
    figure.savefig(IMAGES / "wu-parameters.png", dpi=90)


def tilt() -> None:
    """Fig. 6 and 20, with zxing-cpp. The largest tilt is the last before fewer than half of the shots read."""
    draws: dict[str, Callable[[Case], Pixels]] = {
        "bare symbol": lambda case: bare_symbol(case.code),
        "wu, 3x3 centres": Case.render,
        "wu, 5x5 centres": lambda case: case.render(centre=5 / 9),
        "default method": by_default_method,
    }
    figure, (by_tilt, joint) = plt.subplots(1, 2, figsize=(9, 3), layout="constrained")
    for label, draw in draws.items():
        results = [(case, draw(case)) for case in cases()]
        reads = np.array([[_reads(pixels, case.code, angle) for angle in _TILTS] for case, pixels in results])
        largest = _TILTS.step * (np.cumprod(reads >= 0.5, axis=1).sum(1) - 1).clip(0)
        similar = [case.measure(pixels, scanned=False)["mssim"] for case, pixels in results]
        print(f"| {label} | {np.mean(similar):.2f} | {largest.mean():.0f} |", reads.mean(0).round(2), flush=True)
        by_tilt.plot(_TILTS, reads.mean(0), label=label)
        joint.scatter(similar, largest)
    by_tilt.set(xlabel="tilt, degrees", ylabel="share of shots read")
    by_tilt.legend()
    joint.set(xlabel="mssim", ylabel="largest tilt that scans")
    figure.savefig(IMAGES / "wu-tilt.png", dpi=90)


def length() -> None:
    """Fig. 13, without the style stage, which would have to run again for every text. Version 6 holds 134 bytes."""
    lengths = (21, 50, 80, 110, 134)
    path = "".join(np.random.default_rng(0).choice(list("abcdefghijklmnopqrstuvwxyz"), max(lengths)))
    rows = [mean(f"{size} bytes", lambda case: case.render(styled=False), (TEXT + path)[:size]) for size in lengths]
    figure, plot = plt.subplots(figsize=(4.5, 2.8), layout="constrained")
    _lines(plot, lengths, rows, "text, bytes")
    figure.savefig(IMAGES / "wu-length.png", dpi=90)


def _reads(pixels: Pixels, code: Code, angle: float) -> float:
    photos = (photograph(to_grey(pixels), code.pitch, Shot(_PITCH, angle, seed=seed)) for seed in range(_SHOTS))
    return float(np.mean([texts(zxing, photo) == {code.text} for photo in photos]))


def _lines(plot: plt.Axes, at: list[str] | tuple[int, ...], rows: list[dict[str, float]], label: str) -> None:
    for name in ("scan", "mssim"):
        plot.plot(at, [row[name] for row in rows], marker="o", label=name)
    plot.set(xlabel=label, ylim=(0, 1.03))
    plot.legend()


if __name__ == "__main__":
    parts = {part.__name__: part for part in (quality, parameters, tilt, length)}
    for name in sys.argv[1:] or parts:
        print(f"\n{name}: MSSIM, then {'largest tilt and reads by tilt' if name == 'tilt' else 'Sobel and scan'}")
        parts[name]()

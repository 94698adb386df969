"""Every dot and finder shape, by both methods, verified as a user gets it. Scans are simulated photographs.

python -m benchmarks.shapes [scanner | wu] [--robustness R]
"""

import argparse

import numpy as np

from qrcore.render.driver import METHODS, Look, render
from qrcore.render.shapes import DOTS, FINDERS, Shapes
from qrcore.solving import Choices, solve
from qrcore.subject.priority import estimate_priority

from .scoring import OUT, contact_sheet, pictures
from .wu_experiments import NAMES, Case

TEXT = "https://example.com/atelier"


def measure(method: str, robustness: float) -> None:
    estimator, choices = ("centre", Choices(target="threshold")) if method == "wu" else ("saliency", Choices())
    chosen = [pixels for name, pixels in pictures().items() if name in NAMES]
    cases = [Case(*solve([one], TEXT, robustness, [estimate_priority(one, estimator)], choices)[0]) for one in chosen]
    shapes = [Shapes(dots) for dots in DOTS if (method, dots) != ("wu", "square")]  # which is its auto
    shown = {}
    print(f"{method} at robustness {robustness:g}\n| dots | finders | scan | worst | MSSIM |\n|---|---|---|---|---|")
    for shape in shapes + [Shapes(finders=finders) for finders in FINDERS[1:]]:
        rows = []
        for case in cases:
            result = render(case.canvas, case.code, Look(method, shape), case.stylized() if method == "wu" else None)
            shown.setdefault(f"{shape.dots} dots, {shape.finders} finders", result)
            rows.append(case.measure(result))
        scans, similar = ([row[name] for row in rows] for name in ("scan", "mssim"))
        figures = " | ".join(f"{figure:.2f}" for figure in (np.mean(scans), min(scans), np.mean(similar)))
        print(f"| {shape.dots} | {shape.finders} | {figures} |", flush=True)
    contact_sheet(list(shown.values()), OUT / f"shapes-{method}.png", list(shown))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("method", nargs="?", choices=METHODS)
    parser.add_argument("--robustness", type=float, default=0.5)
    arguments = parser.parse_args()
    for method in [arguments.method] if arguments.method else METHODS:
        measure(method, arguments.robustness)

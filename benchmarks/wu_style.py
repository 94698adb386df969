"""Compares the style stage with the direct transcription, and tests the paper's claim for its accuracy loss (IV-K).

python -m benchmarks.wu_style [speed [PICTURE...] | accuracy]
"""

import argparse
import resource
import time

import torch
from torch import Tensor

from qrcore.picture.colour import luma, to_tensor
from qrcore.render.wu.style import stylize
from qrcore.symbol.frame import region

from . import wu_plain
from .scoring import IMAGES, pictures


def speed(names: list[str]) -> None:
    """Both times include loading the weights. The transcription's loss function scores both results."""
    print("| picture | ours, s | plain, s | our loss | plain loss |\n|---|---|---|---|---|")
    for name in names:
        code, canvas = wu_plain.baseline(pictures()[name], wu_plain.TEXT)
        box = region(code.frame.box)
        start = time.perf_counter()
        ours = stylize(canvas, code, device=torch.device("cpu"))[box]
        middle = time.perf_counter()
        if name == names[0]:
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        theirs = wu_plain.transfer(canvas[box], code)
        end = time.perf_counter()
        terms = wu_plain.losses(canvas[box], code)
        scores = " | ".join(f"{float(terms(to_tensor(result)).sum()):.3g}" for result in (ours, theirs))
        print(f"| {name} | {middle - start:.1f} | {end - middle:.1f} | {scores} |", flush=True)
    print(f"Peak memory of the process after our first run: {peak:.2f} GB")


def accuracy(name: str = "monarch") -> None:
    import matplotlib.pyplot as plt

    code, canvas = wu_plain.baseline(pictures()[name], wu_plain.TEXT)
    figure, axes = plt.subplots(1, 2, figsize=(8, 2.8), layout="constrained")
    for weight, iterations in ((200, 30), (0, 60)):
        seen: list[tuple[float, float]] = []

        def watch(image: Tensor, terms: list[float], seen: list[tuple[float, float]] = seen) -> None:
            seen.append((terms[1], _blockiness(image)))

        wu_plain.transfer(canvas[region(code.frame.box)], code, iterations, weight, watch)
        print(f"accuracy weight {weight}: style loss, blockiness")
        print(", ".join(f"{at}: {seen[at - 1][0]:.3g} {seen[at - 1][1]:.2f}" for at in range(10, iterations + 1, 10)))
        for plot, values in zip(axes, zip(*seen, strict=True), strict=True):
            plot.semilogy(range(3, iterations + 1), values[2:], label=f"accuracy weight {weight}")
    for plot, title in zip(axes, ("style loss", "blockiness"), strict=True):
        plot.set(xlabel="iteration", title=title)
    axes[0].legend()
    figure.savefig(IMAGES / "wu-convergence.png", dpi=90)


def _blockiness(image: Tensor) -> float:
    """The mean step in luma at module borders, divided by the mean step anywhere. At 1, no grid shows."""
    grey = luma(image)
    steps = torch.cat([grey, grey.T]).diff(dim=1).abs()
    return float(steps[:, 8::9].mean() / steps.mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", nargs="?", choices=("speed", "accuracy"))
    parser.add_argument("names", nargs="*", default=["grace_hopper", "china"], metavar="PICTURE")
    arguments = parser.parse_args()
    if arguments.part != "accuracy":
        speed(arguments.names)
    if arguments.part != "speed":
        accuracy()


if __name__ == "__main__":
    main()

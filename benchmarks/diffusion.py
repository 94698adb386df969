"""Guidance with the real SD 1.5 VAE and a stand-in denoiser: scan and fidelity, GladCoder's ablations, and priority.

    python -m benchmarks.diffusion [RUN ...]

Each run is saved in benchmarks/out/diffusion, so the benchmark can be stopped and resumed. Delete them to measure
again. Without names it takes the runs that the manual shows, and remakes their picture there. The depth maps are drawn.
"""

import pickle
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

import numpy as np
import torch

from qrcore.diffusion import CodeRequest, NoiseLevel, OnePassGuide
from qrcore.diffusion.codec import Codec, as_pixels
from qrcore.diffusion.painting import Painting, finish, grey_change, paint
from qrcore.diffusion.pipeline import vae_codec
from qrcore.loop import first_that_scans
from qrcore.options.diffusion import Guidance
from qrcore.options.making import Choices, Composition
from qrcore.picture import Mask, Pixels
from qrcore.picture.canvas import fit
from qrcore.picture.colour import default_device, to_tensor
from qrcore.render.candidate import Candidate
from qrcore.solving import Request, Source, solve
from qrcore.symbol.code import Code
from qrcore.symbol.frame import region

from .scoring import IMAGES, OUT, contact_sheet, fidelity, pictures, scan
from .stand_in import resisting

TEXT = "https://example.com/atelier"
SIDE, CANVAS, STEPS = 256, 296, 8  # The canvas is the picture with its quiet zone.

# Each subject as an ellipse: its centre and its radii, as shares of the picture's side.
SUBJECTS = {
    "grace_hopper": (0.5, 0.42, 0.27, 0.42),
    "kodim23": (0.75, 0.55, 0.25, 0.4),
    "monarch": (0.6, 0.5, 0.35, 0.3),
    "quokka": (0.27, 0.55, 0.25, 0.45),
}


@dataclass(frozen=True)
class Run:
    picture: str = "grace_hopper"
    guidance: Guidance = field(default_factory=Guidance)
    choices: Choices = field(default_factory=lambda: Choices(3, "L"))
    depth: str = "drawn"  # The other values are "flat" and "inverted".
    one_pass: bool = False


_PAPER = Run(guidance=Guidance("paper"), choices=Choices(3, "L", target="threshold"))
RUNS = {
    "fast": Run(),
    "paper": _PAPER,
    "fast-parrots": Run("kodim23"),
    "paper-parrots": replace(_PAPER, picture="kodim23"),
    "fast-on-papers-symbol": Run(choices=_PAPER.choices),
    "one-pass": Run(one_pass=True),
    "one-pass-parrots": Run("kodim23", one_pass=True),
    "plain-symbol": Run(choices=Choices(3, "L", mask=2, rotation=0, free_space="none")),
    "no-depth": Run(depth="flat"),
    "inverted-depth": Run(depth="inverted"),
    "no-guidance": Run(guidance=Guidance(strength=0)),
    # At the paper's rate, eight steps change too little to show the effect of delta.
    **{f"paper-x10-delta-{d}": replace(_PAPER, guidance=Guidance("paper", delta=d, rate=0.05)) for d in (30, 50, 70)},
}
_IN_THE_MANUAL = "fast paper fast-on-papers-symbol one-pass plain-symbol no-depth inverted-depth no-guidance"


@cache
def real_codec() -> Codec:
    from diffusers import AutoencoderKL

    vae = AutoencoderKL.from_pretrained("stabilityai/sd-vae-ft-mse").requires_grad_(False)
    return vae_codec(vae.to(default_device(), memory_format=torch.channels_last))


def drawn_depth(picture: str, side: int) -> Mask:
    """Falls from 1 in the middle of the subject to 0.5 at its outline, and on towards 0."""
    x, y, across, down = SUBJECTS[picture]
    rows, columns = np.indices((side, side), np.float32) / side
    return 1 / (1 + (((columns - x) / across) ** 2 + ((rows - y) / down) ** 2) ** 2)


def solved(run: Run, side: int) -> tuple[Code, Pixels]:
    near = drawn_depth(run.picture, side)
    priority = {"drawn": near, "flat": np.full_like(near, 0.5), "inverted": 1 - near}[run.depth]
    request = Request(TEXT, choices=run.choices, composition=Composition("fill"))
    return solve(Source([pictures(side=side)[run.picture]], priority), request)


def in_one_pass(run: Run) -> Painting:
    """From full noise, on a picture as large as the other runs' canvas."""
    codec, request, guides = real_codec(), CodeRequest(TEXT, choices=run.choices), []

    def guide_for(levels: Sequence[NoiseLevel]) -> OnePassGuide:
        guides.append(OnePassGuide(levels, codec, request))
        return guides[0]

    start = codec.encode(to_tensor(pictures(side=CANVAS)[run.picture]))[None]
    [latent] = resisting(STEPS, denoise=1)(start, None, guide_for)
    return Painting(as_pixels(codec.decode(latent)), guides[0].codes[0], latent)


def painted(name: str) -> Painting:
    path, run = OUT / "diffusion" / f"{name}.pickle", RUNS[name]
    if not path.exists():
        if run.one_pass:
            painting = in_one_pass(run)
        else:
            code, canvas = solved(run, SIDE)
            painting = paint(canvas, code, real_codec(), resisting(STEPS), run.guidance)

        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps(painting))
    return pickle.loads(path.read_bytes())


def foreground_error(pixels: Pixels, code: Code, picture: str) -> float:
    """The mean squared error inside the subject's ellipse."""
    shown = pixels[region(code.frame.picture)].astype(np.float32)
    errors = (shown - pictures(side=len(shown))[picture]) ** 2
    return float(errors[drawn_depth(picture, len(shown)) > 0.5].mean())


def guidance_table(names: Sequence[str], picture: Path) -> None:
    print("| run | scan | LPIPS | foreground error | repair, levels | scan after | LPIPS after |\n" + "|---" * 7 + "|")
    sheet = {}
    for name in names:
        run, painting = RUNS[name], painted(name)
        before, code, after = painting.pixels, painting.code, finish(painting).pixels
        reference = fit(pictures(side=code.frame.source[0])[run.picture], code.frame)[region(code.frame.box)]
        scans = [scan(pixels, TEXT) for pixels in (before, after)]
        lpips = [fidelity(pixels[region(code.frame.box)], reference)["lpips"] for pixels in (before, after)]
        error, repair = foreground_error(before, code, run.picture), grey_change(before, after, code).mean()
        figures = f"{scans[0]:.2f} | {lpips[0]:.2f} | {error:.0f} | {repair:.1f} | {scans[1]:.2f} | {lpips[1]:.2f}"
        print(f"| {name} | {figures} |")
        sheet[f"{name}: scan {scans[0]:.2f}"] = before
    contact_sheet(list(sheet.values()), picture, list(sheet), side=CANVAS)


def priority_table() -> None:
    """The effect of priority on the solver and the default renderer alone, at the paper's size and version."""
    print("\n| picture | solver's target | foreground error | with the map inverted | ratio |\n" + "|---" * 5 + "|")
    for target in ("scanner", "threshold"):
        for picture in SUBJECTS:
            errors = []
            for depth in ("drawn", "inverted"):
                code, canvas = solved(Run(picture, choices=Choices(5, "L", target=target), depth=depth), 592)
                errors.append(foreground_error(first_that_scans(Candidate([canvas], code)).pixels, code, picture))
            print(f"| {picture} | {target} | {errors[0]:.0f} | {errors[1]:.0f} | {errors[0] / errors[1]:.2f} |")


if __name__ == "__main__":
    if sys.argv[1:]:
        guidance_table(sys.argv[1:], OUT / "diffusion.jpg")
    else:
        guidance_table(_IN_THE_MANUAL.split(), IMAGES / "gladcoder-ablations.jpg")
        priority_table()

"""Image-to-image under guidance, and the pixel repair that ends it. The sampler is the caller's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from ..errors import require_choice, require_range
from ..picture import Pixels
from ..picture.canvas import align
from ..picture.colour import to_tensor
from ..progress import Progress, silent
from ..render.driver import render
from ..scanner.decode.camera import to_grey
from ..scanner.decode.verdict import verdict
from ..symbol.code import Code
from ..symbol.frame import region
from .codec import Codec, as_pixels
from .fast import FastGuide
from .guide import Guide, Level
from .paper import DELTA, RATE, PaperGuide
from .window import Window, window, within_reach

MODES = ("fast", "paper")
DENOISE = 0.6  # higher lets the model rebuild more of the scene around the code, and keeps less of the picture
MOST_SEED = 2**64 - 1

_NOTICEABLE = 8  # grey levels

GuideMaker = Callable[[Sequence[Level]], Guide]
Sampler = Callable[[Tensor, Window, GuideMaker], Tensor]
"""Noises and denoises a batch of one latent, which shows that window, under the guide made for its levels."""


@dataclass(frozen=True)
class Guidance:
    mode: str = "fast"
    strength: float = 1.0  # the share of each correction that is made; 0 is plain image-to-image
    delta: float = DELTA  # the paper's mode only, as is the rate
    rate: float = RATE

    def __post_init__(self) -> None:
        require_choice("mode", self.mode, MODES)
        require_range("strength", self.strength, 0, 1)
        require_range("delta", self.delta, 0, 127)
        require_range("rate", self.rate, 0, 1)

    def guide(self, levels: Sequence[Level], codec: Codec, codes: Sequence[Code]) -> Guide:
        """For one run over a batch of latents, each with its code placed on its own picture."""
        if not self.strength or not levels:
            return Guide(levels)
        if self.mode == "paper":
            return PaperGuide(levels, codec, codes, self.delta, self.rate * self.strength)
        return FastGuide(levels, codec, codes, self.strength)


@dataclass(frozen=True, eq=False)
class Painting:
    """What the model made of a canvas. No decoder has read it."""

    pixels: Pixels
    code: Code
    latent: Tensor  # of the window that the model was shown


def paint(pixels: Pixels, code: Code, codec: Codec, sampler: Sampler, guidance: Guidance = Guidance()) -> Painting:
    """The canvas with its symbol and quiet zone painted anew."""
    pixels, code = align(pixels, code)
    view = window(code, codec.compression)
    start = codec.encode(to_tensor(view.cut(pixels)))[None]
    inside = within_reach(view.shown, codec.compression, start.device)
    [latent] = sampler(
        start, view, lambda levels: _Inpainting(guidance.guide(levels, codec, [view.shown]), start, inside)
    )
    return Painting(view.paste(as_pixels(codec.decode(latent)), pixels), code, latent)


def finish(painting: Painting, device: torch.device | None = None, progress: Progress = silent) -> tuple[Pixels, str]:
    """The painting as real decoders have read it, and a sentence on how much repair that took."""
    pixels, code = painting.pixels, painting.code
    if verdict(pixels, code).ok:
        progress(1)
        return pixels, "It scanned as the model painted it, with no pixel repair."
    repaired = render(pixels, code, device=device, progress=progress).pixels
    moved = repair_size(pixels, repaired, code)
    return repaired, (
        f"Pixel repair moved the code's greys by {moved.mean():.1f} levels of 255 on average, "
        f"and {np.mean(moved > _NOTICEABLE):.0%} of its pixels by more than {_NOTICEABLE}."
    )


def repair_size(before: Pixels, after: Pixels, code: Code) -> np.ndarray:
    """The grey levels by which each pixel of the symbol and its quiet zone moved."""
    area = region(code.frame.reach(code.symbol.size))
    return np.abs(to_grey(after[area]).astype(np.int16) - to_grey(before[area]))


class _Inpainting(Guide):
    """Holds the scene around the code as it was, so that the model paints up to what it will be pasted into."""

    def __init__(self, guide: Guide, start: Tensor, inside: Tensor) -> None:
        super().__init__(guide.levels)
        self._guide, self._start, self._inside = guide, start, inside

    def before_model(self, noisy: Tensor, level: Level) -> None:
        self._guide.before_model(noisy, level)

    def after_model(self, noisy: Tensor, clean: Tensor, level: Level) -> Tensor:
        held = torch.where(self._inside.to(clean.device), clean, self._start.to(clean))
        return self._guide.after_model(noisy, held, level)

    def after_sampling(self, latent: Tensor) -> Tensor:
        return self._guide.after_sampling(latent)

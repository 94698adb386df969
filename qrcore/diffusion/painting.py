"""Guided image-to-image, and the pixel repair that finishes it. The caller supplies the sampler."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from ..loop import first_that_scans
from ..options.diffusion import DEFAULT_GUIDANCE, PAINTED_LOOK, Guidance
from ..options.making import Look
from ..picture import Pixels
from ..picture.canvas import align
from ..picture.colour import to_tensor
from ..progress import Progress, silent
from ..render.candidate import Candidate
from ..render.drawing import Rendering
from ..render.driver import unchanged
from ..scanner.decode.camera import to_grey
from ..scanner.decode.verdict import verdict
from ..symbol.code import Code
from ..symbol.frame import region
from .codec import Codec, as_pixels
from .fast import FastGuide
from .guide import Guide, NoiseLevel
from .paper import PaperGuide
from .window import Window, paintable_cells, window

_NOTICEABLE = 8  # A pixel counts as changed if its grey level moved by more than this.

GuideFactory = Callable[[Sequence[NoiseLevel]], Guide]
Sampler = Callable[[Tensor, Window, GuideFactory], Tensor]
"""Adds noise to a batch of one latent, which shows that window, and denoises it under a guide from the factory."""


@dataclass(frozen=True, eq=False)
class Painting:
    """A canvas as the model painted it. No decoder has read it yet."""

    pixels: Pixels
    code: Code
    latent: Tensor  # The latent of the window that the model was shown.


def make_guide(guidance: Guidance, levels: Sequence[NoiseLevel], codec: Codec, codes: Sequence[Code]) -> Guide:
    """The guide for one run over a batch of latents. Each code must be placed on its latent's picture."""
    if not guidance.strength or not levels:
        return Guide(levels)
    if guidance.mode == "paper":
        return PaperGuide(levels, codec, codes, guidance.delta, guidance.rate * guidance.strength)
    return FastGuide(levels, codec, codes, guidance.strength)


def paint(
    pixels: Pixels, code: Code, codec: Codec, sampler: Sampler, guidance: Guidance = DEFAULT_GUIDANCE
) -> Painting:
    """Have the model repaint the symbol and its quiet zone. The rest of the canvas does not change."""
    pixels, code = align(pixels, code)
    view = window(code, codec.compression)
    start, shown = codec.encode(to_tensor(view.cut(pixels)))[None], view.shown
    paintable = paintable_cells(shown, codec.compression)
    [latent] = sampler(
        start, view, lambda levels: _Inpainting(make_guide(guidance, levels, codec, [shown]), start, paintable)
    )
    return Painting(view.paste(as_pixels(codec.decode(latent)), pixels), code, latent)


def finish(
    painting: Painting, look: Look = PAINTED_LOOK, device: torch.device | None = None, progress: Progress = silent
) -> Rendering:
    """The painting as a code that has passed the verdict. The last note says how much repair that took.

    With the default look, a painting that already scans is returned as it is. Other looks and exact colours are drawn.
    """
    pixels, code = painting.pixels, painting.code
    candidate = Candidate([pixels], code, look, device=device)
    if look == PAINTED_LOOK and not code.palette.exact and verdict(pixels, code).ok:
        progress(1)
        return replace(unchanged(candidate, "It scanned as the model painted it, with no pixel repair."), code=code)
    rendering = first_that_scans(candidate, progress)
    moved = grey_change(pixels, rendering.pixels, code)
    note = (
        f"Pixel repair moved the code's greys by {moved.mean():.1f} levels of 255 on average, "
        f"and {np.mean(moved > _NOTICEABLE):.0%} of its pixels by more than {_NOTICEABLE}."
    )
    return replace(rendering, notes=(*rendering.notes, note))


def grey_change(before: Pixels, after: Pixels, code: Code) -> np.ndarray:
    """The grey levels by which each pixel of the symbol and its quiet zone moved."""
    area = region(code.reach)
    return np.abs(to_grey(after[area]).astype(np.int16) - to_grey(before[area]))


class _Inpainting(Guide):
    """Holds the cells that may not change at their starting values, so that the painting joins up with them."""

    def __init__(self, guide: Guide, start: Tensor, paintable: Tensor) -> None:
        super().__init__(guide.levels)
        self._guide, self._start, self._paintable = guide, start, paintable

    def before_model(self, noisy: Tensor, level: NoiseLevel) -> None:
        self._guide.before_model(noisy, level)

    def after_model(self, noisy: Tensor, clean: Tensor, level: NoiseLevel) -> Tensor:
        self._start, self._paintable = self._start.to(clean), self._paintable.to(clean.device)
        return self._guide.after_model(noisy, torch.where(self._paintable, clean, self._start), level)

    def after_sampling(self, latent: Tensor) -> Tensor:
        return self._guide.after_sampling(latent)

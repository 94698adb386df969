"""Tone adjustments that make a flat, dark or pale picture a better ground for a code (Wu et al., IV-E and IV-H)."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from kornia.color import rgb_to_lab
from torch import Tensor

from ..errors import require_choice, require_range
from .colour import from_lab

CONTRASTS = (0.25, 4.0)

_BINS = 256


@dataclass(frozen=True)
class Tone:
    contrast: float = 1.0
    equalise: bool = False

    def __post_init__(self) -> None:
        require_range("contrast", self.contrast, *CONTRASTS)
        require_choice("equalise", self.equalise, (False, True))


def stretch_contrast(lightness: Tensor, mean: Tensor | float, gain: float) -> Tensor:
    """Scale lightness about its mean (Eq. 12)."""
    return mean + gain * (lightness - mean)


def equalised(lightness: Tensor, sample: Tensor) -> Tensor:
    """Lightness 0..100 as its rank in `sample`. Ties share the middle rank, so a flat picture turns grey, not white."""
    counts = torch.bincount((sample.ravel() * ((_BINS - 1) / 100)).round().long().clamp(0, _BINS - 1), minlength=_BINS)
    ranks = 100 * (counts.cumsum(0) - counts / 2) / counts.sum()
    return ranks[(lightness * ((_BINS - 1) / 100)).round().long().clamp(0, _BINS - 1)]


def adjustment(tone: Tone, sample: Tensor) -> Callable[[Tensor], Tensor]:
    """`tone` as a function of any part [3, H, W] of a picture, with the statistics of `sample`, a small copy of it."""
    seen = rgb_to_lab(sample)[0]
    mean = (equalised(seen, seen) if tone.equalise else seen).mean()

    def adjust(rgb: Tensor) -> Tensor:
        lab = rgb_to_lab(rgb)
        lightness = equalised(lab[0], seen) if tone.equalise else lab[0]
        return from_lab(stretch_contrast(lightness, mean, tone.contrast), lab[1:])

    return adjust

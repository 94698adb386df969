"""Tone adjustments that help a flat, dark or pale picture to carry a code (Wu et al., IV-E and IV-H)."""

from collections.abc import Callable

import torch
from kornia.color import rgb_to_lab
from torch import Tensor

from .lab import from_lab

_BINS = 256


def stretch_contrast(lightness: Tensor, mean: Tensor | float, gain: float) -> Tensor:
    """Scale lightness about its mean (Eq. 12)."""
    return mean + gain * (lightness - mean)


def equalised(lightness: Tensor, sample: Tensor) -> Tensor:
    """Histogram equalisation: each lightness, 0..100, becomes its percentile in `sample`.

    Equal values get the middle of their ranks, so that a picture of one tone turns grey and not white.
    """
    counts = torch.bincount((sample.ravel() * ((_BINS - 1) / 100)).round().long().clamp(0, _BINS - 1), minlength=_BINS)
    shares = counts.float() / counts.sum()
    ranks = 100 * (shares.cumsum(0) - shares / 2)
    return ranks[(lightness * ((_BINS - 1) / 100)).round().long().clamp(0, _BINS - 1)]


def adjustment(contrast: float, equalise: bool, sample: Tensor) -> Callable[[Tensor], Tensor]:
    """A function that adjusts any part [3, H, W] of a picture. `sample`, a small copy of it, gives the statistics."""
    seen = rgb_to_lab(sample)[0]
    mean = (equalised(seen, seen) if equalise else seen).mean()

    def adjust(rgb: Tensor) -> Tensor:
        lab = rgb_to_lab(rgb)
        lightness = equalised(lab[0], seen) if equalise else lab[0]
        return from_lab(stretch_contrast(lightness, mean, contrast), lab[1:])

    return adjust

"""Conversion from CIELAB to sRGB that keeps lightness and hue."""

from functools import cache

import torch
from kornia.color import lab_to_rgb
from torch import Tensor

_LIGHTNESS_STEPS, _HUE_STEPS = 100, 180


def from_lab(lightness: Tensor, ab: Tensor) -> Tensor:
    """The sRGB picture with this lightness, 0..100, and `ab` [2, H, W]. A colour outside the gamut loses chroma."""
    lightness = lightness.clamp(0, 100)
    hue = (torch.atan2(ab[1], ab[0]) * (_HUE_STEPS / (2 * torch.pi)) + (_HUE_STEPS / 2 + 0.5)).int()
    index = (lightness * (_LIGHTNESS_STEPS / 100) + 0.5).int() * (_HUE_STEPS + 1) + hue
    limit = _gamut().to(ab.device).ravel().index_select(0, index.ravel()).view_as(hue)
    fitted = ab * (limit / (torch.hypot(ab[0], ab[1]) + 1e-6)).clamp_(max=1)
    return lab_to_rgb(torch.cat([lightness[None], fitted]))


@cache
def _gamut() -> Tensor:
    """A table of the largest chroma that sRGB can show at each lightness and hue, found by bisection."""
    lightness = torch.linspace(0, 100, _LIGHTNESS_STEPS + 1, dtype=torch.float32)[:, None].expand(-1, _HUE_STEPS + 1)
    hue = torch.linspace(-torch.pi, torch.pi, _HUE_STEPS + 1, dtype=torch.float32)
    chroma = torch.zeros_like(lightness)
    for step in (128, 64, 32, 16, 8, 4, 2, 1, 0.5):
        trial = chroma + step
        rgb = lab_to_rgb(torch.stack([lightness, trial * hue.cos(), trial * hue.sin()]), clip=False)
        chroma = torch.where(((rgb > -0.005) & (rgb < 1.005)).all(0), trial, chroma)
    return chroma

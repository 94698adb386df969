"""Changing how light a picture is while it keeps its hues."""

from functools import cache

import numpy as np
import torch
from kornia.color import lab_to_rgb, rgb_to_lab
from torch import Tensor

from . import Pixels

_LUMA = (0.299, 0.587, 0.114)  # what a camera hands a decoder (ITU-R BT.601)
_LIGHTNESS_STEPS, _HUE_STEPS = 100, 180


def default_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def to_tensor(pixels: Pixels, device: torch.device | str = "cpu") -> Tensor:
    return torch.from_numpy(np.ascontiguousarray(pixels.transpose(2, 0, 1))).to(device) / 255


def to_pixels(rgb: Tensor) -> Pixels:
    return (255 * rgb.detach()).clamp_(0, 255).round_().byte().permute(1, 2, 0).contiguous().cpu().numpy()


def luma(rgb: Tensor) -> Tensor:
    """[..., 3, H, W] to [..., H, W]."""
    red, green, blue = rgb.unbind(-3)
    return (_LUMA[0] * red).add_(green, alpha=_LUMA[1]).add_(blue, alpha=_LUMA[2])


def from_lab(lightness: Tensor, ab: Tensor) -> Tensor:
    """sRGB of lightness 0..100 and the hue of `ab` [2, H, W]. Out of gamut, chroma gives way, so hue does not."""
    lightness = lightness.clamp(0, 100)
    hue = (torch.atan2(ab[1], ab[0]) * (_HUE_STEPS / (2 * torch.pi)) + (_HUE_STEPS / 2 + 0.5)).int()
    index = (lightness * (_LIGHTNESS_STEPS / 100) + 0.5).int() * (_HUE_STEPS + 1) + hue
    limit = _gamut().to(ab.device).ravel().index_select(0, index.ravel()).view_as(hue)
    fitted = ab * (limit / (torch.hypot(ab[0], ab[1]) + 1e-6)).clamp_(max=1)
    return lab_to_rgb(torch.cat([lightness[None], fitted]))


def with_luma(rgb: Tensor, target: Tensor) -> Tensor:
    """Move LAB lightness until a decoder sees luma `target`. Hue is kept, and chroma as far as it fits."""
    lab, before = rgb_to_lab(rgb), luma(rgb)
    darker, lighter = _shares(before, target)
    # Lightness and luma run nearly in step between black, this colour and white.
    lightness = lab[0] * (1 - darker) + (100 - lab[0]) * lighter
    moved = from_lab(lightness, lab[1:])
    darker, lighter = _shares(luma(moved), target)  # the little that is left is mixed in as black or white
    return torch.where((target - before).abs() < 0.5 / 255, rgb, moved * (1 - darker - lighter) + lighter)


def _shares(before: Tensor, after: Tensor) -> tuple[Tensor, Tensor]:
    """How much of the way to black, and to white, `after` has gone."""
    change = after - before
    return (-change / (before + 1e-6)).clamp_(0, 1), (change / (1 + 1e-6 - before).abs_().add_(1e-9)).clamp_(0, 1)


@cache
def _gamut() -> Tensor:
    """The most chroma that sRGB has at each lightness and hue, by bisection."""
    lightness = torch.linspace(0, 100, _LIGHTNESS_STEPS + 1)[:, None].expand(-1, _HUE_STEPS + 1)
    hue = torch.linspace(-torch.pi, torch.pi, _HUE_STEPS + 1)
    chroma = torch.zeros(lightness.shape)
    for step in (128, 64, 32, 16, 8, 4, 2, 1, 0.5):
        trial = chroma + step
        rgb = lab_to_rgb(torch.stack([lightness, trial * hue.cos(), trial * hue.sin()]), clip=False)
        chroma = torch.where(((rgb > -0.005) & (rgb < 1.005)).all(0), trial, chroma)
    return chroma

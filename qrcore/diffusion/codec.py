"""A VAE as plain functions, so that guidance works with ComfyUI's and with diffusers'."""

from collections.abc import Callable
from dataclasses import dataclass

from torch import Tensor

from ..picture import Pixels
from ..picture.files import quantise


@dataclass(frozen=True, eq=False)
class Codec:
    """Each function takes one picture [3, H, W] in 0..1 or one latent, on any device, and returns float32."""

    encode: Callable[[Tensor], Tensor]
    decode: Callable[[Tensor], Tensor]
    differentiable_decode: Callable[[Tensor], Tensor]  # Only paper mode calls this.
    compression: int  # The side of one latent cell, in pixels.
    vae: object  # Identifies the VAE. Its calibration is cached for as long as this object lives.
    preview: Callable[[Tensor], Tensor] | None = None  # A small, approximate decoder such as TAESD, if there is one.


def as_pixels(rgb: Tensor) -> Pixels:
    """Copy a decoded picture to the CPU as 8-bit pixels. A picture with NaN or infinite values is refused."""
    return quantise(rgb.permute(1, 2, 0).contiguous().cpu().numpy(), "The model's picture")

"""A VAE, as plain functions."""

from collections.abc import Callable
from dataclasses import dataclass

from torch import Tensor

from ..picture import Pixels
from ..picture.files import quantise


@dataclass(frozen=True, eq=False)
class Codec:
    """Each function takes one picture [3, H, W] in 0..1 or one latent, on any device, and gives float32."""

    encode: Callable[[Tensor], Tensor]
    decode: Callable[[Tensor], Tensor]
    traced_decode: Callable[[Tensor], Tensor]  # one that autograd can follow; only the paper's mode calls it
    compression: int  # pixels along one latent cell
    weights: object  # whatever holds the VAE's weights: a calibration is kept for as long as this lives


def as_pixels(rgb: Tensor) -> Pixels:
    """A decoded picture. One that overflowed is refused."""
    return quantise(rgb.permute(1, 2, 0).contiguous().cpu().numpy(), "The model's picture")

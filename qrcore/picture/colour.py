"""Pictures as tensors, and the device that they are worked on."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import numpy as np
import torch
from torch import Tensor

from ..workers import is_worker
from . import LUMA, Pixels


def default_device() -> torch.device:
    if is_worker():  # Each worker of a batch would take hundreds of megabytes of the GPU's memory.
        return torch.device("cpu")
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


@contextmanager
def own_torch_modes(device: torch.device) -> Iterator[None]:
    """Allow gradients and switch autocast off, whatever the host has set for this thread."""
    has_autocast = torch.amp.is_autocast_available(device.type)
    with (
        torch.inference_mode(False),
        torch.enable_grad(),
        torch.autocast("cpu", enabled=False),
        torch.autocast(device.type, enabled=False) if has_autocast and device.type != "mps" else nullcontext(),
    ):
        yield


def to_tensor(pixels: Pixels, device: torch.device | str = "cpu") -> Tensor:
    """[3, H, W] in 0..1."""
    return torch.from_numpy(np.array(pixels.transpose(2, 0, 1), order="C")).to(device).float().div_(255)


def to_pixels(rgb: Tensor) -> Pixels:
    levels = (255 * rgb.detach()).clamp_(0, 255).round_().byte().cpu().numpy()
    return np.stack(list(levels), axis=2)


def luma(rgb: Tensor) -> Tensor:
    """[..., 3, H, W] to [..., H, W]."""
    red, green, blue = rgb.unbind(-3)
    return (LUMA[0] * red).add_(green, alpha=LUMA[1]).add_(blue, alpha=LUMA[2])

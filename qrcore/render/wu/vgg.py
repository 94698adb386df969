"""VGG-16's features, as far as the last layer that style transfer reads."""

import os
from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor

from ...errors import QrError

REPOSITORY = "timm/vgg16.tv_in1k"
WEIGHTS_FILE = "model.safetensors"

Folder = str | os.PathLike[str]

# Each block's convolutions, by their place in torchvision's `features`. Nothing after conv5_1 is loaded or run.
_BLOCKS = ((0, 2), (5, 7), (10, 12, 14), (17, 19, 21), (24,))
_WIDTHS = (64, 128, 256, 512, 512)
_MEAN, _DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)  # of ImageNet, which the weights expect


class Vgg:
    """Called on a picture [3, H, W], gives conv1_1 to conv5_1 after their ReLU, each [channels, h, w]."""

    def __init__(self, folder: Folder | None, device: torch.device) -> None:
        self._blocks = [
            [
                (kernel.to(device, torch.float32, memory_format=torch.channels_last), bias.to(device, torch.float32))
                for kernel, bias in block
            ]
            for block in _read(weights_path(folder))
        ]
        self._mean, self._deviation = torch.tensor([_MEAN, _DEVIATION], device=device)[..., None, None]

    def __call__(self, rgb: Tensor) -> list[Tensor]:
        x = ((rgb - self._mean) / self._deviation)[None].contiguous(memory_format=torch.channels_last)
        features: list[Tensor] = []
        for first, *rest in self._blocks:
            x = F.conv2d(F.max_pool2d(x, 2) if features else x, *first, padding=1).relu_()
            features.append(x.squeeze(0))
            for layer in rest:
                x = F.conv2d(x, *layer, padding=1).relu_()
        return features


def weights_path(folder: Folder | None = None) -> Path:
    """The weights in `folder`, or else the hub's, which asks the network only if they are not in its cache."""
    if folder is not None:
        path = Path(folder).expanduser()
        path = path / WEIGHTS_FILE if path.is_dir() else path
        if not path.is_file():
            raise QrError(
                f"There are no VGG-16 weights in {os.fspath(folder)!r}. "
                f"Put {WEIGHTS_FILE} from huggingface.co/{REPOSITORY} in that folder."
            )
        return path

    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(REPOSITORY, WEIGHTS_FILE)
    try:
        return Path(cached if isinstance(cached, str) else hf_hub_download(REPOSITORY, WEIGHTS_FILE))
    except Exception as error:  # the hub's errors share no base across its versions and HTTP clients
        raise QrError(
            f"Style transfer needs VGG-16, which could not be downloaded ({type(error).__name__}). Put {WEIGHTS_FILE} "
            f"from huggingface.co/{REPOSITORY} in a folder and give that folder as vgg."
        ) from error


def _read(path: Path) -> list[list[tuple[Tensor, Tensor]]]:
    from safetensors import SafetensorError, safe_open

    refusal = f"{str(path)!r} does not hold VGG-16. Replace it with {WEIGHTS_FILE} from huggingface.co/{REPOSITORY}."
    try:
        with safe_open(path, "pt") as file:
            blocks = [
                [(file.get_tensor(f"features.{at}.weight"), file.get_tensor(f"features.{at}.bias")) for at in block]
                for block in _BLOCKS
            ]
    except (SafetensorError, OSError):
        raise QrError(refusal) from None
    if tuple(len(block[0][0]) for block in blocks) != _WIDTHS:
        raise QrError(refusal)
    return blocks

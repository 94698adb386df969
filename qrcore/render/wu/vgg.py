"""VGG-16's features, as far as the last layer that style transfer reads."""

import os
from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor

from ...errors import QrError
from ...progress import Progress, silent
from ...subject.download import DownloadError, hub_file

REPOSITORY = "timm/vgg16.tv_in1k"
WEIGHTS_FILE = "model.safetensors"

Folder = str | os.PathLike[str]

# Each block's convolutions, by their index in torchvision's `features`. Nothing after conv5_1 is loaded or run.
_BLOCKS = ((0, 2), (5, 7), (10, 12, 14), (17, 19, 21), (24,))
_WIDTHS = (64, 128, 256, 512, 512)
_MEAN, _DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)  # The weights expect ImageNet's statistics.


class Vgg:
    """Call it on a picture [3, H, W] to get the layers conv1_1 to conv5_1 after their ReLU, each [channels, h, w]."""

    def __init__(self, folder: Folder | None, device: torch.device, progress: Progress = silent) -> None:
        self._blocks = [
            [
                (kernel.to(device, torch.float32, memory_format=torch.channels_last), bias.to(device, torch.float32))
                for kernel, bias in block
            ]
            for block in _read(weights_path(folder, progress))
        ]
        self._mean, self._deviation = torch.tensor([_MEAN, _DEVIATION], dtype=torch.float32, device=device)

    def __call__(self, rgb: Tensor) -> list[Tensor]:
        x = ((rgb - self._mean[:, None, None]) / self._deviation[:, None, None])[None]
        x = x.contiguous(memory_format=torch.channels_last)
        features: list[Tensor] = []
        for first, *rest in self._blocks:
            x = F.conv2d(F.max_pool2d(x, 2) if features else x, *first, padding=1).relu_()
            features.append(x.squeeze(0))
            for layer in rest:
                x = F.conv2d(x, *layer, padding=1).relu_()
        return features


def weights_path(folder: Folder | None = None, progress: Progress = silent) -> Path:
    """The weights file in `folder`. Without a folder it comes from the hub, and is downloaded on first use."""
    if folder is not None:
        path = Path(folder).expanduser()
        path = path / WEIGHTS_FILE if path.is_dir() else path
        if not path.is_file():
            raise QrError(
                f"There are no VGG-16 weights in {os.fspath(folder)!r}. "
                f"Put {WEIGHTS_FILE} from huggingface.co/{REPOSITORY} in that folder."
            )
        return path
    try:
        return hub_file(REPOSITORY, WEIGHTS_FILE, progress)
    except DownloadError as error:
        raise QrError(
            "Style transfer needs VGG-16, which could not be downloaded. Check the connection. Or put "
            f"{WEIGHTS_FILE} from huggingface.co/{REPOSITORY} in a folder, and give that folder as vgg."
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

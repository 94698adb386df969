"""Between the host and qrcore: tensors and batches, the device, progress and the status line."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import comfy.model_management
import comfy.utils
import folder_paths
import numpy as np
import torch
from torch import Tensor

from ..qrcore.errors import QrError
from ..qrcore.picture import Mask, Pixels
from ..qrcore.picture.files import quantise, require_size
from ..qrcore.picture.resize import resize
from ..qrcore.progress import Progress, part

MOST_PICTURES = 1000

_UNPAINTED = (64, 64)  # LoadImage's mask for a file with no transparency, whatever its size
_PROGRESS_STEPS = 1000


def from_image(image: Tensor, name: str = "image") -> list[Pixels]:
    """An IMAGE's pictures. Other packs send grey, and alpha as a last channel, which is composited on white."""
    if image.ndim != 4 or not 1 <= image.shape[3] <= 4:
        raise QrError(f"`{name}` has the shape {list(image.shape)}. Give an IMAGE: [batch, height, width, channels].")
    pictures = []
    for channels in _levels(image, name):
        colours = channels[..., : 3 if channels.shape[2] > 2 else 1]
        pixels = np.ascontiguousarray(np.broadcast_to(colours, (*colours.shape[:2], 3)))
        pictures.append(on_white(pixels, 1 - _shares(channels[..., -1])) if channels.shape[2] in (2, 4) else pixels)
    return pictures


def from_mask(mask: Tensor | None, name: str = "mask") -> list[Mask | None]:
    """A MASK's masks, each at its own size. None stands for an input that is not wired, or for LoadImage's blank."""
    if mask is None:
        return [None]
    if mask.ndim == 4 and mask.shape[3] == 1:
        mask = mask[..., 0]
    masks = _levels(mask.reshape(-1, *mask.shape[-2:]), name)
    return [None if one.shape == _UNPAINTED and not one.any() else _shares(one) for one in masks]


def to_image(pictures: Sequence[Pixels]) -> Tensor:
    """An IMAGE of pictures that share one size."""
    if len({pixels.shape for pixels in pictures}) > 1:
        raise QrError("The results differ in size, so they cannot be one batch. Send the pictures as a list.")
    return torch.from_numpy(np.stack(pictures)).float().div_(255)


def to_mask(masks: Sequence[Mask], size: tuple[int, int]) -> Tensor:
    """A MASK of (width, height)."""
    return torch.from_numpy(np.stack([resize(mask, size) for mask in masks]))


def on_white(pixels: Pixels, transparency: Mask | None) -> Pixels:
    """`transparency` is 1 - alpha, at any size."""
    if transparency is None:
        return pixels
    lifted = (255 - pixels) * resize(transparency, (pixels.shape[1], pixels.shape[0]))[..., None]
    return pixels + lifted.round(out=lifted).astype(np.uint8)


def matched(**batches: Sequence[Any]) -> list[tuple[Any, ...]]:
    """One row per picture from batches named as the node's inputs. A batch of one serves every row."""
    longest, count = max(((name, len(batch)) for name, batch in batches.items()), key=lambda entry: entry[1])
    for name, batch in batches.items():
        if len(batch) not in (1, count):
            raise QrError(
                f"`{longest}` is a batch of {count} and `{name}` a batch of {len(batch)}. "
                "Give one for each picture, or one for all."
            )
    return [tuple(batch[row % len(batch)] for batch in batches.values()) for row in range(count)]


def host_device() -> torch.device:
    return comfy.model_management.get_torch_device()


def model_folder(typed: str) -> Path | None:
    """The folder that a widget names: absolute, or within the host's models folder. None if it names none."""
    return Path(folder_paths.models_dir, Path(typed.strip()).expanduser()) if typed.strip() else None


def host_progress() -> Progress:
    """The running node's progress bar. It raises once the user has pressed Cancel."""
    bar = comfy.utils.ProgressBar(_PROGRESS_STEPS)

    def progress(done: float) -> None:
        comfy.model_management.throw_exception_if_processing_interrupted()  # the bar skips updates that come fast
        bar.update_absolute(round(done * _PROGRESS_STEPS))

    return progress


def with_progress(rows: Sequence[tuple[Any, ...]]) -> Iterator[tuple[Any, ...]]:
    """Each row, followed by its own share of the node's progress bar."""
    progress = host_progress()
    for index, row in enumerate(rows):
        progress(index / len(rows))
        yield *row, part(progress, index / len(rows), (index + 1) / len(rows))
    progress(1)


def status(*lines: str) -> dict[str, list[str]]:
    """For `NodeOutput(ui=...)`: plain text that web/status.js shows on the node, from the cache too."""
    return {"qr_status": list(lines)}


def _levels(batch: Tensor, name: str) -> Iterator[np.ndarray]:
    if not 1 <= len(batch) <= MOST_PICTURES:
        raise QrError(f"`{name}` is a batch of {len(batch)}. Give from 1 to {MOST_PICTURES} pictures at a time.")
    require_size(batch.shape[2], batch.shape[1], f"`{name}`")
    return (quantise(one.detach().cpu().float().numpy(), f"`{name}`") for one in batch)


def _shares(levels: np.ndarray) -> Mask:
    return levels.astype(np.float32) / 255

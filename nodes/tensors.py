"""Conversions between the host's IMAGE and MASK tensors and qrcore's arrays, and the pairing of batches."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np
import torch
from comfy_execution.graph_utils import ExecutionBlocker
from PIL import Image
from torch import Tensor

from ..qrcore import QrError
from ..qrcore.picture import Mask, Pixels
from ..qrcore.picture.files import open_picture, quantise, require_mask_fits, require_size
from ..qrcore.picture.resize import resize

MOST_PICTURES = 1000

_BLANK_MASK_SHAPE = (64, 64)  # Load Image gives this mask for a file with no transparency, whatever its size.


def from_image(image: Tensor, name: str = "image") -> list[Pixels]:
    """An IMAGE's pictures, with any alpha channel composited on white."""
    return [
        channels if channels.shape[2] == 3 else open_picture(with_alpha(channels))
        for channels in channels_of(image, name)
    ]


def channels_of(image: Tensor, name: str = "image") -> list[np.ndarray]:
    """An IMAGE's pictures as uint8 RGB or RGBA. Other packs also send grey, and alpha as a last channel."""
    if image.ndim != 4 or not 1 <= image.shape[3] <= 4:
        raise QrError(f"`{name}` has the shape {list(image.shape)}. Give an IMAGE: [batch, height, width, channels].")
    if image.shape[3] < 3:
        return [one[..., [0, 0, 0, 1][: 2 + one.shape[2]]].copy() for one in _quantised(image, name)]
    return [np.ascontiguousarray(one) for one in _quantised(image, name)]


def with_alpha(channels: np.ndarray, transparency: Mask | None = None) -> Image.Image:
    """The picture, with `transparency` (1 - alpha, at any size) as its alpha if that is given."""
    picture = Image.fromarray(channels)
    if transparency is not None and transparency.any():
        picture = picture.convert("RGB")
        picture.putalpha(Image.fromarray(quantise(1 - resize(transparency, picture.size))))
    return picture


def from_mask(mask: Tensor | None, name: str = "mask") -> list[Mask | None]:
    """A MASK's masks, each at its own size. None stands for an unwired input, or for a loader's blank mask."""
    if mask is None:
        return [None]
    if mask.ndim == 4 and mask.shape[3] == 1:
        mask = mask[..., 0]
    masks = _quantised(mask.reshape(-1, *mask.shape[-2:]), name)
    return [None if one.shape == _BLANK_MASK_SHAPE and not one.any() else one / np.float32(255) for one in masks]


def to_image(pictures: Sequence[Pixels]) -> Tensor:
    """An IMAGE of pictures that share one size."""
    if len({pixels.shape for pixels in pictures}) > 1:
        raise QrError("The results differ in size, so they cannot be one batch. Send the pictures as a list.")
    return torch.from_numpy(np.stack(pictures)).float().div_(255)


def to_image_list(pictures: Sequence[Pixels], groups: Sequence[object] = ()) -> list[Tensor | ExecutionBlocker]:
    """A list output, in which neighbours of one size and one group form a batch.

    With no pictures it holds a blocker, which skips the nodes after it. An empty list would crash them.
    """
    keyed = zip(pictures, groups or [None] * len(pictures), strict=True)
    runs = groupby(keyed, lambda entry: (entry[0].shape, entry[1]))
    return [to_image([pixels for pixels, _ in run]) for _, run in runs] or [ExecutionBlocker(None)]


def to_mask(masks: Sequence[Mask], size: tuple[int, int]) -> Tensor:
    """A MASK of (width, height)."""
    return torch.from_numpy(np.stack([resize(mask, size) for mask in masks]))


def blank_mask() -> Tensor:
    return torch.zeros(1, *_BLANK_MASK_SHAPE)


def matched(**batches: Sequence[Any]) -> list[tuple[Any, ...]]:
    """One row for each picture, from batches that are named after the node's inputs.

    A batch of one serves every row. Each mask is checked against its row's `image`.
    """
    longest, count = max(((name, len(batch)) for name, batch in batches.items()), key=lambda entry: entry[1])
    for name, batch in batches.items():
        if len(batch) not in (1, count):
            raise QrError(
                f"`{longest}` is a batch of {count} and `{name}` a batch of {len(batch)}. "
                "Give one for each picture, or one for all."
            )
    rows = [{name: batch[index % len(batch)] for name, batch in batches.items()} for index in range(count)]
    for row in rows:
        for name, value in row.items():
            if isinstance(value, np.ndarray) and value.ndim == 2 and "image" in row:
                require_mask_fits(value, row["image"], f"`{name}`")
    return [tuple(row.values()) for row in rows]


def list_items(inputs: dict[str, list[Any]]) -> list[dict[str, Any]]:
    """For a node that takes whole lists: the inputs of each item, by name."""
    return [dict(zip(inputs, row, strict=True)) for row in matched(**inputs)]


def _quantised(batch: Tensor, name: str) -> Iterator[np.ndarray]:
    if not 1 <= len(batch) <= MOST_PICTURES:
        raise QrError(f"`{name}` is a batch of {len(batch)}. Give from 1 to {MOST_PICTURES} pictures at a time.")
    require_size(batch.shape[2], batch.shape[1], f"`{name}`")
    return (quantise(one.detach().cpu().float().numpy(), f"`{name}`") for one in batch)

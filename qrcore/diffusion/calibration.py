"""Linear stand-ins for a VAE, fitted to that VAE by least squares on two drawn pictures."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ..picture.colour import luma, to_tensor, with_luma
from ..picture.resize import resize
from .codec import Codec

_CELLS = 32  # along the drawn pictures: more fits more closely, and encodes for longer
_DETAIL = 4  # points of luma along a latent cell
_RIDGE = 0.1  # more keeps a fit tame on pictures unlike the drawn ones, and makes each move fall shorter

_known: WeakKeyDictionary[object, "Calibration"] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Calibration:
    """Two 3x3 convolutions over latent cells, each as a matrix whose last row is the bias."""

    to_latent: Tensor
    to_picture: Tensor
    compression: int

    def move(self, change: Tensor) -> Tensor:
        """The change of latent that makes about this `change` [3, H, W] in its picture."""
        return _apply(self.to_latent, _features(change, self.compression), bias=False)

    def sketch(self, latent: Tensor) -> Tensor:
        """Roughly what `latent` decodes to, for next to nothing."""
        small = F.pixel_shuffle(_apply(self.to_picture, latent), _DETAIL)
        return F.interpolate(small[None], scale_factor=self.compression / _DETAIL, mode="bilinear")[0]


def calibration(codec: Codec) -> Calibration:
    """It costs two small encodes, once for each VAE."""
    if codec.weights not in _known:
        _known[codec.weights] = _fit(codec)
    return _known[codec.weights]


def _fit(codec: Codec) -> Calibration:
    pictures = _drawn_pair(_CELLS * codec.compression)
    latents = [codec.encode(rgb).cpu() for rgb in pictures]
    change = _features(pictures[1] - pictures[0], codec.compression)
    small = [F.pixel_unshuffle(F.adaptive_avg_pool2d(rgb, _CELLS * _DETAIL), _DETAIL) for rgb in pictures]
    return Calibration(_regress([change], [latents[1] - latents[0]]), _regress(latents, small), codec.compression)


def _features(change: Tensor, compression: int) -> Tensor:
    """For each latent cell, its luma in detail and its mean colour, so that a move can undo a drift of hue too."""
    cells = (change.shape[1] // compression, change.shape[2] // compression)
    grey = luma(change)[None]
    detail = F.adaptive_avg_pool2d(grey, (cells[0] * _DETAIL, cells[1] * _DETAIL))
    return torch.cat([F.pixel_unshuffle(detail, _DETAIL), _DETAIL * F.avg_pool2d(change[::2] - grey, compression)])


def _neighbourhoods(maps: Tensor) -> Tensor:
    return F.unfold(F.pad(maps[None], (1, 1, 1, 1), mode="replicate"), 3)[0].T


def _regress(inputs: list[Tensor], outputs: list[Tensor]) -> Tensor:
    x = torch.cat([_neighbourhoods(maps) for maps in inputs]).double()
    y = torch.cat([maps.flatten(1).T for maps in outputs]).double()
    centred = x - x.mean(0)
    gram = centred.T @ centred
    weights = torch.linalg.solve(gram + (_RIDGE * gram.diag().mean() + 1e-9) * torch.eye(len(gram)), centred.T @ y)
    return torch.cat([weights, (y.mean(0) - x.mean(0) @ weights)[None]]).float()


def _apply(matrix: Tensor, maps: Tensor, bias: bool = True) -> Tensor:
    matrix = matrix.to(maps.device)
    return (_neighbourhoods(maps) @ matrix[:-1] + bias * matrix[-1]).T.reshape(-1, *maps.shape[1:])


def _drawn_pair(side: int) -> tuple[Tensor, Tensor]:
    """Overlapping shaded discs, which have a photograph's statistics, before and after a change like a code's."""
    random = np.random.default_rng(0)

    def field(points: int, channels: int = 1) -> Tensor:
        return to_tensor(resize(random.integers(0, 256, (points, points, 3), np.uint8), (side, side)))[:channels] - 0.5

    discs = np.full((side, side, 3), 128, np.uint8)
    for radius in side * 0.25 / np.sqrt(np.arange(1, 160)):
        colour = (random.uniform(20, 235) + random.normal(0, 28, 3)).clip(0, 255)
        cv2.circle(discs, random.integers(0, side, 2).tolist(), round(radius), colour.tolist(), -1, cv2.LINE_AA)
    before = (to_tensor(discs) + 0.2 * field(7) + 0.3 * field(5) * field(3 * _CELLS)).clamp(0, 1)
    modules = sum(0.3 * field(round(_CELLS / cells)) for cells in (0.7, 1.1, 1.7, 3))
    after = with_luma(before, (luma(before) + modules).clamp(0, 1)[0]) + 0.12 * field(_CELLS * 2 // 3, 3)
    return before, after.clamp(0, 1)

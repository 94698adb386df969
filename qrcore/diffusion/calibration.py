"""A linear approximation of a VAE, fitted to that VAE by least squares on two synthetic pictures."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ..picture.colour import luma, to_tensor
from ..picture.resize import resize
from .codec import Codec

_CELLS = 32  # The side of the synthetic pictures, in latent cells. More gives a closer fit and takes longer.
_DETAIL = 4  # Samples of luma along one latent cell.
_RIDGE = 0.1  # Regularisation. More is safer on unusual pictures, and makes each encoded change weaker.

_cache: WeakKeyDictionary[object, "Calibration"] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Calibration:
    """Two 3x3 convolutions over latent cells. Each is stored as a matrix whose last row is the bias."""

    encoder: Tensor
    decoder: Tensor
    compression: int

    def encode_change(self, change: Tensor) -> Tensor:
        """The change of a latent that gives about this `change` [3, H, W] in its picture."""
        return _apply(self.encoder, _features(change, self.compression), bias=False)

    def decode(self, latent: Tensor) -> Tensor:
        """Roughly the picture that `latent` decodes to."""
        small = F.pixel_shuffle(_apply(self.decoder, latent), _DETAIL)
        return F.interpolate(small[None], scale_factor=self.compression / _DETAIL, mode="bilinear")[0]


def calibration(codec: Codec) -> Calibration:
    """The VAE's calibration. The first call for each VAE costs two small encodes."""
    if codec.vae not in _cache:
        _cache[codec.vae] = _fit(codec)
    return _cache[codec.vae]


def _fit(codec: Codec) -> Calibration:
    """The fit needs float64, which not every GPU has, so it runs on the CPU."""
    pictures = _synthetic_pair(_CELLS * codec.compression)
    latents = [codec.encode(rgb).cpu() for rgb in pictures]
    change = _features(pictures[1] - pictures[0], codec.compression)
    small = [F.pixel_unshuffle(F.adaptive_avg_pool2d(rgb, _CELLS * _DETAIL), _DETAIL) for rgb in pictures]
    return Calibration(_regress([change], [latents[1] - latents[0]]), _regress(latents, small), codec.compression)


def _features(change: Tensor, compression: int) -> Tensor:
    """Each latent cell's luma in detail, and its mean colour, which lets a change correct the hue as well."""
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


def _synthetic_pair(side: int) -> tuple[Tensor, Tensor]:
    """Overlapping shaded discs, which have a photograph's statistics, before and after a code-like change."""
    random = np.random.default_rng(0)

    def field(points: int, channels: int = 1) -> Tensor:
        return to_tensor(resize(random.integers(0, 256, (points, points, 3), np.uint8), (side, side)))[:channels] - 0.5

    discs = np.full((side, side, 3), 128, np.uint8)
    for radius in side * 0.25 / np.sqrt(np.arange(1, 160)):
        colour = (random.uniform(20, 235) + random.normal(0, 28, 3)).clip(0, 255)
        cv2.circle(discs, random.integers(0, side, 2).tolist(), round(radius), colour.tolist(), -1, cv2.LINE_AA)
    before = (to_tensor(discs) + 0.2 * field(7) + 0.3 * field(5) * field(3 * _CELLS)).clamp(0, 1)
    modules = sum(0.3 * field(round(_CELLS / cells)) for cells in (0.7, 1.1, 1.7, 3))
    after = before + modules + 0.12 * field(_CELLS * 2 // 3, 3)
    return before, after.clamp(0, 1)

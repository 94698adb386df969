"""GladCoder's grayscale-aware denoising as published (section 3.3). Grey levels are 0..255 here, as in the paper."""

from collections.abc import Sequence
from math import hypot, sqrt, tau

import torch
from torch import Tensor

from ..picture.colour import luma
from ..scanner.model.grid import centres, pixel_centres, with_quiet_zone
from ..symbol.code import Code
from ..symbol.frame import QUIET_ZONE, region
from .codec import Codec
from .guide import Guide, NoiseLevel

_SIGMA = 3 / 16  # The kernel's width in modules. The paper uses 3 pixels on modules of 16.


def kernel(at: Tensor, modules: int) -> Tensor:
    """Eq. 2 along one axis, with a row for each module and the quiet zone. `at` holds pixel positions in modules.

    A matrix replaces the paper's strided convolution, because a module need not be a whole number of pixels.
    """
    offsets = centres(modules, 1, at.device)[:, None] - at
    density = torch.exp(-0.5 * (offsets.clamp(-1, 1) / _SIGMA).square()) / (_SIGMA * sqrt(tau))
    return density * (at[-1] - at[0]) / (len(at) - 1) * (offsets.abs() <= 0.5)


def grey_map(rgb: Tensor, code: Code) -> Tensor:
    """Eq. 3: each module's grey, weighted towards its centre."""
    n = code.symbol.size
    area = code.reach
    rows, columns = pixel_centres(code, area, rgb.device)
    return kernel(rows, n) @ (255 * luma(rgb)[region(area)]) @ kernel(columns, n).T


def mismatches(greys: Tensor, wanted: Tensor, delta: float) -> Tensor:
    """Eq. 4: True where a module is on the wrong side of mid-grey, or within `delta` of it."""
    return ~(((greys - wanted).abs() <= 128) & ((greys - 128).abs() > delta))


def matching_loss(rgb: Tensor, code: Code, delta: float) -> Tensor:
    """Eq. 5, a mean over the symbol's modules. The paper omits the quiet zone; here it counts as light modules."""
    greys = grey_map(rgb, code)
    is_light = with_quiet_zone(~code.symbol.modules, True) ^ code.inverted
    wanted = 255 * torch.from_numpy(is_light).to(rgb.device)
    return ((greys - wanted) * mismatches(greys, wanted, delta)).square().sum() / (len(greys) - 2 * QUIET_ZONE) ** 2


class PaperGuide(Guide):
    """After each denoising step, takes one gradient step on the noisy latent, backpropagating through the VAE."""

    def __init__(
        self, levels: Sequence[NoiseLevel], codec: Codec, codes: Sequence[Code], delta: float, rate: float
    ) -> None:
        super().__init__(levels)
        self._codec, self._codes, self._delta, self._rate = codec, codes, delta, rate

    def before_model(self, noisy: Tensor, level: NoiseLevel) -> None:
        if self.starts_step(level) and self.step_at(level) > 0:
            scale = hypot(level.signal, level.noise)  # The paper's models keep a noisy latent at unit variance.
            noisy.sub_(self._descent(noisy / scale), alpha=scale)

    def after_sampling(self, latent: Tensor) -> Tensor:
        return latent - self._descent(latent)

    def _descent(self, latents: Tensor) -> Tensor:
        gradients = []
        for latent, code in zip(latents, self._codes, strict=True):
            with torch.inference_mode(False), torch.enable_grad():
                leaf = latent.float().clone().requires_grad_()
                loss = matching_loss(self._codec.differentiable_decode(leaf), code, self._delta)
                gradients += torch.autograd.grad(loss, leaf)
        return self._rate * torch.stack(gradients)

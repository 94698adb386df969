"""The default guidance. It needs no gradient through the VAE, and it never waits for a value from the device.

Up to four times in a run, the guide makes a plan: it decodes the model's prediction, lets the Weaver work the code
into that picture, and encodes the result as a target latent. Until the next plan, each latent cell is pushed only
along the direction in which the plan moved it, and only as far as the target. The model is free in every other
direction, and the push stops wherever the model paints the code by itself.

Early plans use cheap approximations of the VAE, because the prediction is still a blur. The last two use the real
encoder, because a linear change of the latent cannot remove an edge from the picture.
"""

from collections.abc import Sequence
from enum import Enum, auto

import torch
from torch import Tensor

from ..render.weaving import weave
from ..symbol.code import Code
from .calibration import calibration
from .codec import Codec
from .guide import Guide, NoiseLevel
from .window import paintable_cells

# Guidance starts at this noise-to-signal ratio. Higher lets the code shape the composition.
_START_RATIO = 5.0
# It starts earlier if fewer steps than this, or less than this share of the run, would be left to paint the code.
_LEAST_STEPS_LEFT, _LEAST_SHARE_LEFT = 3, 0.5
# It ends at this ratio. Higher gives the model more steps to make the code look natural, and to wear it away.
_END_RATIO = 0.2
# A run that starts with little noise is guided until its ratio has fallen to this share of the first one.
_END_SHARE = 0.3

_EXTRA_ROBUSTNESS = 0.1  # Plans ask for this much more, because the VAE and the unguided steps weaken the code.
_RESUME_AT = 0.25  # Guidance resumes in a late step if the model has undone this share of the last plan.
_DEAD_ZONE = 0.05  # A cell that a plan moved by less than this share of a typical cell's length is left to the model.


class _Plan(Enum):
    LINEAR = auto()  # Decodes roughly, and encodes the change with the calibration.
    ENCODED = auto()  # Uses the real encoder. It decodes with the preview decoder, if there is one.
    FINAL = auto()  # Uses the real VAE both ways.


class FastGuide(Guide):
    """Guides a batch of latents, each towards its own code in `codes`."""

    def __init__(self, levels: Sequence[NoiseLevel], codec: Codec, codes: Sequence[Code], strength: float = 1) -> None:
        super().__init__(levels)
        self.codes, self.steps = codes, guided_steps(levels)
        self._codec, self._strength, self._calibration = codec, strength, calibration(codec)
        first, third, two_thirds, last = (self.steps[(len(self.steps) - 1) * part // 3] for part in range(4))
        # In a short run, several plans fall on one step. The dictionary keeps the most exact of them.
        kinds = {first: _Plan.LINEAR, third: _Plan.LINEAR, two_thirds: _Plan.ENCODED}
        self._pending = [*kinds.items(), (last, _Plan.FINAL)]
        self._target = self._direction = self._paintable = torch.zeros(())

    def after_model(self, noisy: Tensor, clean: Tensor, level: NoiseLevel) -> Tensor:
        step, predicted = self.step_at(level), clean.float()
        if step < self.steps.start:
            return clean
        if not self._paintable.ndim:
            self._start(predicted)
        while self._pending and self._pending[0][0] <= step:
            self._plan(self._pending.pop(0)[1], predicted)
        change = self._shortfall(predicted)
        if step not in self.steps:
            # UniPC, for example, hands the model a copy of its latent, so it loses the change to `noisy` below.
            change = change * (_length(change) > _RESUME_AT * _length(self._direction))
        change = (self._strength * change).to(clean.dtype)
        if self.steps[-1] <= step < len(self.levels) - 1 and self.starts_step(level):
            # A step adopts only part of a changed prediction, and no guided step is left to add the rest.
            noisy.add_(change, alpha=level.signal)
        return clean + change

    def rough_decode(self, latent: Tensor) -> Tensor:
        """The picture of one latent, without running the real VAE."""
        return (self._codec.preview or self._calibration.decode)(latent).to(latent.device).clamp(0, 1)

    def _start(self, predicted: Tensor) -> None:
        """Called once, with the first prediction that is guided."""
        cells = [paintable_cells(code, self._codec.compression) for code in self.codes]
        self._paintable = torch.stack(cells).to(predicted.device)

    def _plan(self, kind: _Plan, predicted: Tensor) -> None:
        # The final plan starts from the guided prediction, so it also corrects what the VAE lost of the last target.
        latents = predicted + self._shortfall(predicted) if kind is _Plan.FINAL else predicted
        targets = []
        for latent, code in zip(latents, self.codes, strict=True):
            is_rough = kind is _Plan.LINEAR or (kind is _Plan.ENCODED and self._codec.preview)
            rgb = self.rough_decode(latent) if is_rough else self._codec.decode(latent).to(latent.device)
            woven = weave(rgb, code, code.robustness + _EXTRA_ROBUSTNESS)
            if kind is _Plan.LINEAR:
                targets.append(latent + self._calibration.encode_change(woven - rgb))
            else:
                targets.append(self._codec.encode(woven).to(latent.device))
        self._target = torch.stack(targets)
        self._direction = (self._target - predicted) * self._paintable

    def _shortfall(self, predicted: Tensor) -> Tensor:
        """The smallest change that brings each cell level with the target, measured along the cell's direction."""
        behind = ((self._target - predicted) * self._direction).sum(1, keepdim=True).clamp(min=0)
        dead_zone = _DEAD_ZONE**2 * self._target.square().sum(1, keepdim=True).mean((2, 3), keepdim=True)
        return self._direction * behind / (self._direction.square().sum(1, keepdim=True) + dead_zone + 1e-12)


def guided_steps(levels: Sequence[NoiseLevel]) -> range:
    """The steps to guide, chosen by their noise and by the number of steps left. There is always at least one.

    A model that finishes in a few long steps is guided to the end, because its last step paints all the detail.
    """
    ratios = [level.ratio for level in levels]
    end = sum(ratio >= min(_END_RATIO, _END_SHARE * ratios[0]) for ratio in ratios)
    by_noise = sum(ratio > _START_RATIO for ratio in ratios)
    by_steps_left = len(levels) - max(_LEAST_STEPS_LEFT, int(_LEAST_SHARE_LEFT * len(levels)))
    return range(max(min(by_noise, by_steps_left, end - 1), 0), end)


def _length(latents: Tensor) -> Tensor:
    return torch.linalg.vector_norm(latents, dim=(1, 2, 3), keepdim=True)

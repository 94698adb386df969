"""Guidance by the scanner model, with two true decodes in a run and no gradient through the VAE.

A plan asks the default renderer what the predicted picture lacks, and turns the answer into a goal latent. Until the
next plan each latent cell is only kept from falling short of that goal, along the direction in which the plan moved
it. The model is free in every other direction, and wherever it paints the code by itself the push ends.

Early plans use the calibration's sketch, since the prediction is a blur that will change anyway. The last two use the
VAE both ways: a linear move cannot take an edge out of a picture, and leaves modules some 30 grey levels off.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

from ..picture import Pixels
from ..picture.colour import to_tensor
from ..render.lab import correct
from ..scanner.model.loss import Demand
from ..symbol.code import Code
from .calibration import calibration
from .codec import Codec, as_pixels
from .guide import Guide, Level
from .window import within_reach

# Noise-to-signal ratios.
_GUIDED_BELOW = 5.0  # above it the model is still choosing a composition; higher makes the code rule the scene
_FREE_BELOW = 0.2  # higher leaves the model more steps to make the code natural, and to wear it away
_FREE_SHARE = 0.3  # of the first ratio, in place of the above for a run that starts with little noise

_HEADROOM = 0.1  # of robustness, asked on top for the VAE and the free steps to wear away
_LOST = 0.25  # of the last plan's move: if so much is gone at the first free step, that step is guided too
_SLACK = 0.05  # of a latent cell's usual length: a cell that a plan moved by less is left to the model


class FastGuide(Guide):
    def __init__(self, levels: Sequence[Level], codec: Codec, codes: Sequence[Code], strength: float = 1) -> None:
        super().__init__(levels)
        self._codec, self._codes, self._strength = codec, codes, strength
        self._calibration = calibration(codec)
        self.steps = guided_steps(levels)
        first, third, two_thirds, last = (self.steps[(len(self.steps) - 1) * part // 3] for part in range(4))
        # Of plans that fall on one step, the later takes the place of the earlier; the last builds on what is there.
        self._plans = [*{first: self._sketch, third: self._sketch, two_thirds: self._look}.items(), (last, self._check)]
        self._goal = self._direction = torch.zeros(())

    def after_model(self, noisy: Tensor, clean: Tensor, level: Level) -> Tensor:
        step, predicted = self.step_at(level), clean.float()
        if step == self.steps.stop and self._shortfall(predicted).norm() > _LOST * self._direction.norm():
            self.steps = range(self.steps.start, step + 1)  # UniPC, for one, shows the model only a copy of its latent
        if step not in self.steps:
            return clean
        while self._plans and self._plans[0][0] <= step:
            self._goal = self._plans.pop(0)[1](predicted)
            inside = [within_reach(code, self._codec.compression, clean.device) for code in self._codes]
            self._direction = (self._goal - predicted) * torch.stack(inside)
        change = (self._strength * self._shortfall(predicted)).to(clean.dtype)
        if step == self.steps[-1] < len(self.levels) - 1 and self.starts_step(level):
            # A step takes over only a part of a changed prediction, and no guided step is left to add the rest.
            noisy.add_(change, alpha=level.signal)
        return clean + change

    def _shortfall(self, predicted: Tensor) -> Tensor:
        """The least change that takes each cell as far as the goal along its direction."""
        behind = ((self._goal - predicted) * self._direction).sum(1, keepdim=True).clamp(min=0)
        slack = _SLACK**2 * self._goal.square().sum(1, keepdim=True).mean((2, 3), keepdim=True)
        return self._direction * behind / (self._direction.square().sum(1, keepdim=True) + slack + 1e-12)

    def _sketch(self, predicted: Tensor) -> Tensor:
        goals = []
        for latent, code in zip(predicted, self._codes, strict=True):
            seen = as_pixels(self._calibration.sketch(latent))
            change = to_tensor(_corrected(seen, code, latent.device)) - to_tensor(seen)
            goals.append(latent + self._calibration.move(change.to(latent.device)))
        return torch.stack(goals)

    def _look(self, predicted: Tensor) -> Tensor:
        goals = []
        for latent, code in zip(predicted, self._codes, strict=True):
            seen = as_pixels(self._codec.decode(latent))
            goals.append(self._codec.encode(to_tensor(_corrected(seen, code, latent.device))))
        return torch.stack(goals).to(predicted.device)

    def _check(self, predicted: Tensor) -> Tensor:
        """A look at the prediction as guided so far, which mends what the model and the VAE have made of the goal."""
        return self._look(predicted + self._shortfall(predicted))


def guided_steps(levels: Sequence[Level]) -> range:
    """Never empty. A model that finishes in a few long steps has no free one, since its last paints all the detail."""
    ratios = [level.ratio for level in levels]
    free_below = min(_FREE_BELOW, _FREE_SHARE * ratios[0])
    end = sum(ratio >= free_below for ratio in ratios)
    return range(min(sum(ratio > _GUIDED_BELOW for ratio in ratios), end - 1), end)


def _corrected(pixels: Pixels, code: Code, device: torch.device) -> Pixels:
    asked = code.robustness + _HEADROOM
    return correct(pixels, code, Demand(asked, asked), device=device)

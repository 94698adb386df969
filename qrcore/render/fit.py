"""The one fit: it moves a medium's parameters until the picture that they draw scans, and as little as it can."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

_BETAS, _EPSILON = (0.5, 0.9), 1e-3  # Adam's own parameters.


class Parameter(NamedTuple):
    """Values that the fit may move, such as the depths of marks or the tones of strokes. They start at zero."""

    low: Tensor
    high: Tensor
    rate: float | Tensor  # how far the first step may move each value


def fit(
    loss: Callable[[Tensor], Tensor],
    grid: Callable[..., Tensor],
    cost: Callable[..., Tensor],
    parameters: Sequence[Parameter],
    steps: int,
) -> list[Tensor]:
    """The values that minimise the scanner loss of the `grid` that they draw, plus the `cost` of moving them.

    This is Adam with rates that fall linearly. It is written out because torch.optim is slow to import.
    """
    values, means, squares = ([torch.zeros_like(one.low) for one in parameters] for _ in range(3))
    for step in range(1, steps + 1):
        values = [value.requires_grad_() for value in values]
        picture, moved = grid(*values), cost(*values)
        gradients = torch.autograd.grad(loss(picture) + moved, values)
        share = (1 - (step - 1) / steps) / (1 - _BETAS[0] ** step)
        for index, (one, gradient, mean, square) in enumerate(zip(parameters, gradients, means, squares, strict=True)):
            mean.lerp_(gradient, 1 - _BETAS[0])
            square.lerp_(gradient.square(), 1 - _BETAS[1])
            spread = (square / (1 - _BETAS[1] ** step)).sqrt_().add_(_EPSILON)
            values[index] = (values[index].detach() - share * one.rate * mean / spread).clamp_(one.low, one.high)
    return values

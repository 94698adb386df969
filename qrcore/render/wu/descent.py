"""L-BFGS, which minimises the style loss in few passes through VGG-16."""

from collections import deque
from collections.abc import Callable

import torch
from torch import Tensor

from ...progress import Progress, silent

_MEMORY = 12  # The number of past steps that are kept. Each takes the memory of two pictures, and more help little.
_FIRST_STEP = 0.015  # The root mean square of the first step, for values in 0..1.
_BACKTRACK = 0.7  # After a step that fails to lower the loss, the next one is shortened by this factor.
_CUTOFF = 0.05  # Detail finer than this many cycles per pixel is damped. Lower values favour broad tones over strokes.


def descend(loss: Callable[[Tensor], Tensor], start: Tensor, steps: int, progress: Progress = silent) -> Tensor:
    """The best picture in 0..1 that L-BFGS finds with `steps` evaluations of `loss`.

    VGG's gradients are mostly fine grain, so the initial inverse Hessian is a blur rather than the usual constant.
    """
    blur = _low_pass(start)
    history: deque[tuple[Tensor, Tensor]] = deque(maxlen=_MEMORY)
    best, gradient, lowest, length = start, torch.zeros_like(start), torch.inf, 1.0
    for step in range(steps):
        free = torch.where(gradient > 0, best > 0, best < 1)  # A value at black or white cannot move further.
        trial = best - free * _direction(free * gradient, history, blur) * length if step else best
        trial = trial.clamp(0, 1).requires_grad_()
        value = loss(trial)
        trial_gradient = torch.autograd.grad(value, trial)[0] if step < steps - 1 else gradient
        trial, value = trial.detach(), value.detach()
        move, change = trial - best, free * (trial_gradient - gradient)
        if step and _dot(move, change) > 0:
            history.append((move, change))
        if value < lowest:
            best, gradient, lowest, length = trial, trial_gradient, float(value), 1.0
        else:
            length *= _BACKTRACK
        progress((step + 1) / steps)
    return best


def _direction(gradient: Tensor, history: deque[tuple[Tensor, Tensor]], blur: Callable[[Tensor], Tensor]) -> Tensor:
    """The direction of the next step, by the two-loop recursion (Nocedal, 1980)."""
    if not history:
        smooth = blur(gradient)
        return smooth * (_FIRST_STEP / (smooth.square().mean().sqrt() + 1e-20))
    shares = []
    for move, change in reversed(history):
        shares.append(_dot(move, gradient) / _dot(move, change))
        gradient = gradient - shares[-1] * change
    move, change = history[-1]
    direction = blur(gradient) * (_dot(move, change) / _dot(change, blur(change)))
    for (move, change), share in zip(history, reversed(shares), strict=True):
        direction += move * (share - _dot(change, direction) / _dot(move, change))
    return direction


def _low_pass(like: Tensor) -> Callable[[Tensor], Tensor]:
    height, width = like.shape[-2:]
    down, across = (
        frequencies(side, dtype=like.dtype, device=like.device)
        for frequencies, side in ((torch.fft.fftfreq, height), (torch.fft.rfftfreq, width))
    )
    response = (1 + (down[:, None].square() + across.square()) / _CUTOFF**2).rsqrt()
    return lambda x: torch.fft.irfft2(torch.fft.rfft2(x) * response, s=(height, width))


def _dot(a: Tensor, b: Tensor) -> Tensor:
    return (a * b).sum()

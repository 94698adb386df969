"""The losses of style transfer (Wu et al., Eq. 1-4)."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from ...options.style import Weights
from .vgg import Vgg

PAPER_PITCH = 9  # pixels a module
PAPER_SIDE = 369  # pixels, at version 6

CONTENT_LAYER = 3  # conv4_1
# The paper leaves each layer's weight open. These go as 1 / channels squared: equal ones leave the modules square.
LAYER_WEIGHTS = (256.0, 64.0, 16.0, 4.0, 4.0)

_CENTRE_RADIUS = 3 / PAPER_PITCH  # of a module


def half_squared_error(ours: Tensor, target: Tensor) -> Tensor:
    """The content loss, on features (Eq. 1), and the accuracy loss, on pixels (Eq. 3)."""
    return (ours - target).square().sum() / 2


def gram(features: Tensor) -> Tensor:
    """The Gram matrix of [channels, h, w], divided by the number of positions so that any two sizes compare."""
    rows = features.permute(1, 2, 0).flatten(0, 1)
    return rows.T @ rows / len(rows)


def style_error(ours: Tensor, target: Tensor) -> Tensor:
    """Eq. 2, between two results of `gram`."""
    return (ours - target).square().mean() / 4


def accuracy_target(picture: Tensor, symbol: Tensor, at: Tensor) -> Tensor:
    """The picture with the symbol's value in a disc in each module (Fig. 4). Its pixels lie `at` so many modules."""
    offset = (at % 1 - 0.5).square()
    return torch.where(offset[:, None] + offset <= _CENTRE_RADIUS**2 + 1e-4, symbol, picture)


def total_loss(
    vgg: Vgg, content: Tensor, style: Tensor, accuracy: Callable[[Tensor], Tensor], weights: Weights
) -> Callable[[Tensor], Tensor]:
    """Eq. 4, with the targets' features computed once. `accuracy` is the loss that holds the modules."""
    with torch.no_grad():
        kept, grams = vgg(content)[CONTENT_LAYER], [gram(features) for features in vgg(style)]
    per_area = PAPER_SIDE**2 / content[0].numel()  # Eq. 1 and 3 grow with the picture, and Eq. 2 does not

    def loss(rgb: Tensor) -> Tensor:
        features = vgg(rgb)
        sums = weights.content * half_squared_error(features[CONTENT_LAYER], kept) + weights.accuracy * accuracy(rgb)
        return per_area * sums + weights.style * _style_loss(features, grams)

    return loss


def _style_loss(features: Sequence[Tensor], grams: Sequence[Tensor]) -> Tensor:
    layers = zip(LAYER_WEIGHTS, features, grams, strict=True)
    return torch.stack([weight * style_error(gram(ours), target) for weight, ours, target in layers]).sum()

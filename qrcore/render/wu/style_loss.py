"""The losses of style transfer (Wu et al., Eq. 1-4)."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from ...options.style import Weights
from .vgg import Vgg

PAPER_PITCH = 9  # The paper's pixels per module.
PAPER_SIDE = 369  # The side of the paper's symbol, which is of version 6, in pixels.

CONTENT_LAYER = 3  # The index of conv4_1 among VGG-16's features.
# The paper does not give the layers' weights. These go as 1 / channels squared, since equal ones leave modules square.
LAYER_WEIGHTS = (256.0, 64.0, 16.0, 4.0, 4.0)

_CENTRE_RADIUS = 3 / PAPER_PITCH  # The radius of the accuracy target's discs, in modules.


def half_squared_error(ours: Tensor, target: Tensor) -> Tensor:
    """The content loss, on features (Eq. 1), and the accuracy loss, on pixels (Eq. 3)."""
    return (ours - target).square().sum() / 2


def gram(features: Tensor) -> Tensor:
    """The Gram matrix of [channels, h, w], divided by the number of positions so that sizes can be compared."""
    rows = features.permute(1, 2, 0).flatten(0, 1)
    return rows.T @ rows / len(rows)


def style_error(ours: Tensor, target: Tensor) -> Tensor:
    """One layer's style loss (Eq. 2), between two results of `gram`."""
    return (ours - target).square().mean() / 4


def accuracy_target(picture: Tensor, symbol: Tensor, at: Tensor) -> Tensor:
    """The picture with a disc of the symbol's value in each module (Fig. 4). `at` places its pixels, in modules."""
    offset = (at % 1 - 0.5).square()
    return torch.where(offset[:, None] + offset <= _CENTRE_RADIUS**2 + 1e-4, symbol, picture)


def total_loss(
    vgg: Vgg, content: Tensor, style: Tensor, accuracy: Callable[[Tensor], Tensor], weights: Weights
) -> Callable[[Tensor], Tensor]:
    """The total loss (Eq. 4). `accuracy` is the term that keeps the modules readable."""
    with torch.no_grad():
        wanted, grams = vgg(content)[CONTENT_LAYER], [gram(features) for features in vgg(style)]
    per_area = PAPER_SIDE**2 / content[0].numel()  # Eq. 1 and 3 grow with the picture's area, and Eq. 2 does not.

    def loss(rgb: Tensor) -> Tensor:
        features = vgg(rgb)
        sums = weights.content * half_squared_error(features[CONTENT_LAYER], wanted) + weights.accuracy * accuracy(rgb)
        return per_area * sums + weights.style * _style_loss(features, grams)

    return loss


def _style_loss(features: Sequence[Tensor], grams: Sequence[Tensor]) -> Tensor:
    layers = zip(LAYER_WEIGHTS, features, grams, strict=True)
    return torch.stack([weight * style_error(gram(ours), target) for weight, ours, target in layers]).sum()

"""To be deleted once guidance calls `weaving.weave`."""

import torch

from ..picture import Pixels
from ..picture.colour import to_pixels, to_tensor
from ..scanner.model.loss import Strength
from ..symbol.code import Code
from .weaving import weave


def correct(pixels: Pixels, code: Code, strength: Strength, device: torch.device) -> Pixels:
    return to_pixels(weave(to_tensor(pixels, device), code, strength.data))

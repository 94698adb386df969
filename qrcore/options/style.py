"""The options of style transfer."""

import os
from dataclasses import dataclass, field

from .declare import Options, option

_WEIGHT_LIMITS = (0.0, 1e9)


@dataclass(frozen=True)
class Weights(Options):
    """The weights of the three losses of Wu et al."""

    content: float = option(
        1.0, "Higher keeps more of the subject or, with no style, of the symbol.", limits=_WEIGHT_LIMITS, step=0.1
    )
    style: float = option(1e6, "Higher takes more of the style's colours and strokes.", limits=_WEIGHT_LIMITS, step=1e5)
    accuracy: float = option(200.0, "Higher keeps the modules darker and lighter.", limits=_WEIGHT_LIMITS, step=10)


@dataclass(frozen=True)
class Styling(Options):
    steps: int = option(10, "More steps give a stronger style, and take longer.", limits=(1, 1000))
    size: int = option(
        384,
        "The side of the working copy, in pixels. Larger gives finer strokes, and is slower. "
        "The output keeps the picture's size.",
        limits=(64, 1024),
        step=32,
    )
    weights: Weights = field(default_factory=Weights)
    vgg: str | os.PathLike[str] | None = None  # The folder of VGG-16's weights. With None, they come from the hub.


DEFAULT_STYLING = Styling()

"""The options that say where in the picture the code goes."""

import os
from dataclasses import dataclass
from typing import IO, TYPE_CHECKING

from .declare import Options, option

if TYPE_CHECKING:
    import numpy as np
    from PIL import Image

POSTER_SIZE = 0.4
"""The size that flags and widgets give a code with a position: large enough to scan, small enough to move around."""


@dataclass(frozen=True, eq=False)
class Placement(Options):
    """Where the code goes. The default is the picture's largest square, centred unless that puts a finder on a head.

    With `auto`, x and y are chosen so that the code is clear of lettering, faces and other codes.
    A `mask` overrides the other fields: the code and its quiet zone fill the largest square inside its white.
    """

    size: float = option(
        1.0, "The code's side, as a share of the picture's shorter side.", limits=(0.02, 1.0), step=0.01
    )
    x: float = option(0.5, "The code's position, from 0 at the left to 1 at the right.", limits=(0.0, 1.0), step=0.01)
    y: float = option(0.5, "The code's position, from 0 at the top to 1 at the bottom.", limits=(0.0, 1.0), step=0.01)
    auto: bool = False
    mask: "np.ndarray | Image.Image | str | os.PathLike[str] | IO[bytes] | None" = None
    room_below: float = 0.0  # `make` sets this to a caption's height, as a share of the symbol's side.
    room_around: int = 0  # It sets this to the modules that a frame needs outside the quiet zone.

    @property
    def covers(self) -> bool:
        """Whether this is the default placement, in which the code covers the picture."""
        return self.mask is None and not self.auto and (self.size, self.x, self.y) == (1, 0.5, 0.5)

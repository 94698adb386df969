"""Where a symbol and its picture sit on the canvas."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..options import making

Box = tuple[int, int, int, int]
"""Left, top, right, bottom, in pixels."""

Colour = tuple[int, int, int]
"""Red, green and blue in sRGB, from 0 to 255."""

QUIET_ZONE: int = making.QUIET_ZONE.default
"""The usual modules of plain border, and those that the scanner model looks at. Decoders look no further."""

LEAST_PITCH = 3
"""The fewest pixels per module in which a code can be drawn."""


@dataclass(frozen=True)
class Frame:
    size: tuple[int, int]  # width and height of the canvas
    box: Box  # the symbol
    picture: Box  # the user's picture; the rest of the canvas was added for the quiet zone
    source: tuple[int, int]  # width and height of that picture before any enlarging
    fill: Colour | None = (255, 255, 255)  # the colour of the added canvas. With None, the picture's edge is repeated
    # The symbol's corners, if it is turned, mirrored or in perspective. `box` is then their bounding box.
    corners: tuple[tuple[float, float], ...] | None = None
    quiet_zone: int = QUIET_ZONE  # in modules

    @classmethod
    def around(cls, size: tuple[int, int], box: Box, quiet_zone: int = QUIET_ZONE) -> "Frame":
        """The frame of a symbol at `box` in a picture that is its own canvas."""
        return cls(size, box, (0, 0, *size), size, quiet_zone=quiet_zone)

    @property
    def side(self) -> int:
        if self.corners is None:
            return self.box[2] - self.box[0]
        return round(sum(math.dist(self.corners[index - 1], self.corners[index]) for index in range(4)) / 4)

    def moved(self, shift: Sequence[float] | np.ndarray, size: tuple[int, int], scale: float = 1) -> "Frame":
        """The frame enlarged by `scale` and then shifted, on a canvas of `size`."""

        def placed(points: tuple) -> np.ndarray:
            return np.reshape(points, (-1, 2)) * scale + shift

        box, picture = (placed(one).round().astype(int).ravel().tolist() for one in (self.box, self.picture))
        if self.corners is None:  # Rounding must leave the symbol square.
            box[2:] = (start + round(self.side * scale) for start in box[:2])
        corners = self.corners and tuple(map(tuple, placed(self.corners).tolist()))
        return replace(self, size=size, box=tuple(box), picture=tuple(picture), corners=corners)

    def reach(self, modules: int) -> Box:
        """The symbol and its quiet zone, which is all that a renderer may change.

        A strip of less than one module between the quiet zone and the canvas's edge is included.
        """
        pitch = self.side / modules
        gaps = (self.box[0], self.box[1], self.size[0] - self.box[2], self.size[1] - self.box[3])
        zone = [gap if gap <= (self.quiet_zone + 1) * pitch else int(self.quiet_zone * pitch) for gap in gaps]
        return self.box[0] - zone[0], self.box[1] - zone[1], self.box[2] + zone[2], self.box[3] + zone[3]


def region(box: Box) -> tuple[slice, slice]:
    """Rows and columns of a box, to index an array with."""
    return slice(box[1], box[3]), slice(box[0], box[2])

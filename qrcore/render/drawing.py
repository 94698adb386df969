"""A drawing: all that is added to a picture, with no resolution. Rasters and vector files both come from it."""

from dataclasses import dataclass

import numpy as np

Contour = np.ndarray
"""A closed curve of cubic Bézier segments, [segments, 4, 2] of x and y, in modules from the symbol's top left."""


@dataclass(frozen=True, eq=False)
class Shape:
    """Contours filled as one path, by the even-odd rule."""

    contours: tuple[Contour, ...]
    colour: tuple[int, int, int]  # sRGB
    opacity: float = 1.0

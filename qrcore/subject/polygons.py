"""Drawing masks from outlines."""

from collections.abc import Iterable

import cv2
import numpy as np

from ..picture import Mask

_FRACTION_BITS = 4  # Corners are placed to a sixteenth of a pixel.


def polygon_mask(polygons: Iterable[np.ndarray], size: tuple[int, int]) -> Mask:
    """Return a mask of `size` that is 1 inside the convex `polygons`, whose corners [n, 2] are in its pixels."""
    mask = np.zeros(size[::-1], np.float32)
    for corners in polygons:
        fixed_point = np.round((corners - 0.5) * 2**_FRACTION_BITS).astype(np.int32)
        cv2.fillConvexPoly(mask, fixed_point, (1,), shift=_FRACTION_BITS)
    return mask

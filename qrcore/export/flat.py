"""Recognising an underlay that needs no pixels."""

import numpy as np

from ..picture.raster import Raster

_MOST_AREAS = 12  # An underlay of more flat rectangles than this is embedded as a picture.


def flat_areas(raster: Raster) -> list[tuple[int, int, np.ndarray]] | None:
    """An opaque raster of a few flat rectangles, such as one colour and its border, or None for any other raster.

    Each is its left, its top and its colour. Filled in order, each to the raster's far corner, they leave no seams.
    """
    values = raster.values
    if raster.alpha is not None and raster.alpha.min() < np.iinfo(raster.alpha.dtype).max:
        return None
    changes = (row for row in range(len(values)) if row == 0 or not np.array_equal(values[row], values[row - 1]))
    areas: list[tuple[int, int, np.ndarray]] = []
    for top in changes:
        lefts = np.flatnonzero(np.r_[True, (values[top, 1:] != values[top, :-1]).any(-1)])
        if len(areas) + len(lefts) > _MOST_AREAS:
            return None
        areas += [(left, top, values[top, left]) for left in lefts.tolist()]
    return areas

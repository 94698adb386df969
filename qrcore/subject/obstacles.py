"""Gathering what the code's placement should stay off."""

from collections.abc import Sequence

import numpy as np

from ..options.placement import Placement
from ..picture import Mask, Pixels
from ..picture.framing import Obstacles
from ..picture.placement import search_size
from ..picture.resize import resize
from .faces import Face
from .lettering import lettering
from .polygons import polygon_mask

_HAIR = 1.3  # A head with its hair and ears is this much larger than its facial skin.
_CODE_BORDER = 1.3  # Another code with a standard quiet zone is about this much larger than its symbol.


def find_obstacles(
    pixels: Pixels,
    placement: Placement,
    faces: Sequence[Face],
    codes: Sequence[np.ndarray] = (),
    keep: Mask | None = None,
) -> Obstacles:
    """Return what `place` should avoid. Lettering is searched for only if the placement is `auto`.

    `codes` are the corners [4, 2], in pixels, of each code that is already in the picture.
    """
    size = (pixels.shape[1], pixels.shape[0])
    grid = search_size(size)
    return Obstacles(
        heads=_enlarged([face.outline("head") * grid for face in faces], _HAIR, grid),
        lettering=resize(lettering(pixels), grid) if placement.auto else None,
        codes=_enlarged([corners * np.divide(grid, size) for corners in codes], _CODE_BORDER, grid),
        keep=None if keep is None else resize(keep.astype(np.float32, copy=False), grid),
    )


def _enlarged(polygons: list[np.ndarray], factor: float, size: tuple[int, int]) -> Mask | None:
    """Return a mask of the convex `polygons`, each enlarged about its middle, or None if there are none."""
    if not polygons:
        return None
    return polygon_mask([corners.mean(0) + factor * (corners - corners.mean(0)) for corners in polygons], size)

"""Finding the logo in the middle of a plain code, so that a repair can leave it alone."""

import cv2
import numpy as np

from ..picture import Pixels
from ..picture.masks import grown, parts
from ..picture.palette import luma_of
from ..picture.resize import resize

_CELLS = 5  # A module is sampled on a grid of this many cells across, and its outer cells are left out.
_FOREIGN = 0.25  # A module is foreign if it is this far from both kinds, as a share of the distance between them.
_MOST_FOREIGN = 0.1  # A plain code has at most this share of foreign modules away from its logo.
_MOST_LOGO, _LEAST_MODULES = 0.4, 6  # A logo covers at most this share of the symbol, and this many modules at least.


def inset_logo(square: Pixels, modules: int) -> np.ndarray | None:
    """[n, n] bool: the logo's modules. None if the symbol's `square` is not a two-colour code around something else."""
    cells = resize(square, (modules * _CELLS,) * 2).reshape(modules, _CELLS, modules, _CELLS, 3)
    patches = cells[:, 1:-1, :, 1:-1].swapaxes(1, 2).reshape(modules, modules, -1, 3).astype(np.float32)
    tones = luma_of(patches).mean(-1)
    is_dark = tones < np.percentile(tones, (15, 85)).mean()
    if not is_dark.any():
        return None
    kinds = np.stack([np.median(patches[kind], 0) for kind in (is_dark, ~is_dark)])
    distances = np.sqrt(np.square(patches[:, :, None] - kinds).sum((-1, -2))).min(-1)
    foreign = distances > _FOREIGN * np.linalg.norm(kinds[0] - kinds[1])
    labels, _ = parts(grown(foreign, 1))
    middle = np.s_[modules // 3 : -modules // 3]
    members = foreign & np.isin(labels, labels[middle, middle])
    if members.sum() < _LEAST_MODULES:
        return None
    hull = cv2.convexHull(np.argwhere(members)[:, ::-1].astype(np.int32))
    logo = grown(cv2.fillConvexPoly(np.zeros(foreign.shape, np.uint8), hull, (1,)), 1)
    return logo if logo.mean() <= _MOST_LOGO and foreign[~logo].mean() <= _MOST_FOREIGN else None

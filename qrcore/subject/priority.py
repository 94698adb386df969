"""The priority map: a mask of the picture that is white where a change would matter most."""

import cv2
import numpy as np

from ..errors import require_choice
from ..options.sources import ESTIMATOR
from ..picture import Mask, Pixels
from ..picture.colour import default_device
from ..picture.placement import search_size
from ..picture.resize import resize
from .depth import DEPTH, estimate_depth
from .models import Folder, HubModel
from .saliency import centre_weight, saliency
from .sam import SAM, find_subject

ESTIMATORS = tuple(ESTIMATOR.choices or ())

_SIDE = 384  # A priority map's longer side. This gives over two pixels a module at version 40.
_CENTRE_SIGMA = 0.25  # Wu et al.'s default priority is a Gaussian this wide, as a share of the picture's sides.
_DEPTH_BESIDE_MASK = 0.5  # Depth counts this much when a mask is also given, so that what is painted comes first.
_FEATHER = 0.02  # A binary mask is blurred by this share of its longer side, which ranks the modules near its edge.
_GREY = (0.02, 0.98)  # Values in this range are neither black nor white.
_MAX_GREY_SHARE = 0.05  # A mask with less grey than this is binary.


def estimate_priority(
    pixels: Pixels,
    estimator: str = "saliency",
    depth: Mask | None = None,
    mask: Mask | None = None,
    depth_model: Folder | None = None,
) -> Mask:
    """Return the priority from `depth` (near is white) and a painted `mask`, or from `estimator` if there is neither.

    Both maps may have any size, and an empty mask is ignored. The result has the picture's shape at a bounded size.
    `depth_model` is the folder of the `depth` estimator's model, which otherwise is downloaded.
    """
    require_choice("estimator", estimator, ESTIMATORS)
    model = model_needed(estimator, depth, mask)
    if model is DEPTH:
        depth = estimate_depth(pixels, DEPTH.load(depth_model).to(default_device()))
    elif model is SAM:
        mask = estimate_subject(pixels)
    size = search_size((pixels.shape[1], pixels.shape[0]), _SIDE)
    given = [] if depth is None else [_normalised(resize(depth, size))]
    if mask is not None and mask.any():
        given = [_feathered(mask, size), *(_DEPTH_BESIDE_MASK * near for near in given)]
    if given:
        return np.max(given, axis=0)
    return centre_weight(size, _CENTRE_SIGMA) if estimator == "centre" else resize(saliency(pixels), size)


def estimate_subject(pixels: Pixels, sam_model: Folder | None = None) -> Mask:
    """Return a mask of the subject, by the `sam` estimator."""
    return find_subject(pixels, SAM.load(sam_model).to(default_device()))


def model_needed(estimator: str, depth: Mask | None = None, mask: Mask | None = None) -> HubModel | None:
    """Return the model that `estimate_priority` would load for these arguments."""
    is_given = depth is not None or (mask is not None and mask.any())
    return None if is_given else {"depth": DEPTH, "sam": SAM}.get(estimator)


def _feathered(mask: Mask, size: tuple[int, int]) -> Mask:
    """Return the mask at `size`, blurred if it is binary and unchanged if it is graded (Wu et al., III-A)."""
    small = resize(mask, size).clip(0, 1)
    is_binary = np.mean((small > _GREY[0]) & (small < _GREY[1])) < _MAX_GREY_SHARE
    return cv2.GaussianBlur(small, (0, 0), _FEATHER * max(size)).clip(0, 1) if is_binary else small


def _normalised(values: np.ndarray) -> Mask:
    """Return the values stretched to 0..1, or all ones if they are all the same."""
    span = np.ptp(values)
    return ((values - values.min()) / span if span > 1e-6 else np.ones_like(values)).astype(np.float32)

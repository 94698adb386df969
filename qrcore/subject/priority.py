"""What to protect: a mask over the picture, white = protect."""

import os

import cv2
import numpy as np

from ..errors import require_choice
from ..picture import Mask, Pixels
from ..picture.resize import resize, within
from ..threads import one_blas_thread

ESTIMATORS = ("saliency", "centre", "depth")

_SIDE = 384  # of a priority map: over two pixels a module at version 40
_SALIENCY_SIDE = 64  # a subject, not its texture
_CENTRE_SIGMA = 0.25  # of the picture's sides
_FEATHER = 0.02  # of the longer side: the blur that turns a binary mask into an order of modules


def estimate_priority(
    pixels: Pixels,
    estimator: str = "saliency",
    depth: Mask | None = None,
    mask: Mask | None = None,
    depth_model: str | os.PathLike[str] | None = None,
) -> Mask:
    """From `depth` (near is white) and a painted `mask`, of any size, or else by `estimator`.

    A mask with nothing painted is no mask. The result has the picture's shape at a bounded size.
    `depth_model` is the folder of the `depth` estimator's model, which otherwise comes from the hub.
    """
    require_choice("estimator", estimator, ESTIMATORS)
    if needs_depth_model(estimator, depth, mask):
        from ..picture.colour import default_device
        from .depth import depth_network, estimate_depth

        depth = estimate_depth(pixels, depth_network(depth_model).to(default_device()))
    small = within(pixels, _SIDE)
    size = small.shape[1::-1]
    given = [] if depth is None else [_stretched(resize(depth, size))]
    if mask is not None and mask.any():
        given = [_feathered(mask, size), *(0.5 * near for near in given)]  # what is painted outranks what is near
    if given:
        return np.max(given, axis=0)
    return _centre(*size) if estimator == "centre" else resize(_saliency(within(small, _SALIENCY_SIDE)), size)


def needs_depth_model(estimator: str, depth: Mask | None, mask: Mask | None) -> bool:
    return estimator == "depth" and depth is None and (mask is None or not mask.any())


def _feathered(mask: Mask, size: tuple[int, int]) -> Mask:
    """A binary mask is blurred, and a graded one kept (Wu et al., III-A)."""
    small = resize(mask, size).clip(0, 1)
    is_binary = np.mean((small > 0.02) & (small < 0.98)) < 0.05
    return cv2.GaussianBlur(small, (0, 0), _FEATHER * max(size)).clip(0, 1) if is_binary else small


def _centre(width: int, height: int, sigma: float = _CENTRE_SIGMA) -> Mask:
    """Wu et al.'s default: a Gaussian on the middle of the picture."""
    across, down = (cv2.getGaussianKernel(side, sigma * side, cv2.CV_32F) for side in (width, height))
    return (down / down.max()) @ (across / across.max()).T


@one_blas_thread()
def _saliency(pixels: Pixels) -> Mask:
    """Colours that the border lacks, and skin, the more so the nearer the middle."""
    lab = cv2.cvtColor(pixels.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)
    border = np.concatenate([lab[0], lab[-1], lab[:, 0], lab[:, -1]])[::2]
    colours = lab.reshape(-1, 3)
    squared = (colours**2).sum(1)[:, None] + (border**2).sum(1) - 2 * colours @ border.T
    kin = max(len(border) // 6, 1)  # a subject may touch the border, so a few matches there do not count
    unlike = np.sqrt(np.partition(squared, kin - 1, axis=1)[:, kin - 1].clip(0)).reshape(lab.shape[:2])
    # Skin of every tone has about the same hue, at a moderate chroma.
    hue, chroma = np.degrees(np.arctan2(lab[..., 2], lab[..., 1])), np.hypot(lab[..., 1], lab[..., 2])
    skin = np.exp(-(((hue - 52) / 22) ** 2) - ((chroma - 24) / 14) ** 4)
    interest = 0.15 + np.tanh(unlike / 30) + skin
    return _stretched(cv2.GaussianBlur(interest * _centre(lab.shape[1], lab.shape[0], sigma=0.33), (0, 0), 1.5))


def _stretched(values: np.ndarray) -> Mask:
    span = np.ptp(values)
    return ((values - values.min()) / span if span > 1e-6 else np.ones_like(values)).astype(np.float32)

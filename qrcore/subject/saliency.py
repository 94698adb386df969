"""Estimating where a picture's subject is, without a model."""

import cv2
import numpy as np

from ..picture import Mask, Pixels
from ..picture.memo import remembered
from .thumbnail import thumbnail

_SIDE = 56  # This shows a subject, but not its texture.
_DETAIL_SIDE = 224  # Focus is judged at this size.
_NEUTRAL = 128  # OpenCV's 8-bit Lab stores zero chroma as this.
_CHROMA_GAIN = 2.0  # OpenCV's 8-bit Lab gives lightness 2.55 times the scale of chroma, and this evens them out.

_EDGE_COLOURS = 48  # This many colours are sampled from the picture's edge.
_EDGE_MATCHES = 6  # A colour is background if so many of those are like it, since a subject may touch the edge too.
_DISTINCT = 60.0  # A colour this far from the background is well distinct.
_ENCLOSED = 45.0  # An area behind a barrier this high is well enclosed.
_IN_FOCUS = 6.0  # An area with this much fine contrast is well in focus.
_FOCUS_REACH = 2.5  # Focus spreads over this many pixels of the map, to fill a subject's smooth parts.
_FOCUS_WEIGHT = 0.5
_SKIN_WEIGHT = 0.4
_SKIN_HUE, _SKIN_HUE_RANGE = 52, 22  # Skin of every tone has about this hue in Lab, in degrees.
_SKIN_CHROMA, _SKIN_CHROMA_RANGE = 24, 14
_BASE = 0.05  # With this, the middle of a picture that has no subject still comes first.
_CENTRE_SIGMA = 0.45  # of the picture's sides
_SOFTNESS = 1.0  # The result is blurred by this many pixels.
_FULL_SHARE = 0.75  # Whatever has this share of the highest interest is fully subject.
_LEAST_FULL = 0.8  # Less interest than this is never fully subject, so that a calm picture stays low.


def saliency(pixels: Pixels) -> Mask:
    """Return a small map in 0..1 that is high where the picture is enclosed, unlike its edge, in focus and central.

    The bottom edge does not count as background, because people and products usually stand on it.
    """
    return _saliency_of(thumbnail(pixels, _DETAIL_SIDE))


@remembered
def _saliency_of(detailed: Pixels) -> Mask:
    plain_lab = cv2.cvtColor(thumbnail(detailed, _SIDE), cv2.COLOR_RGB2Lab)
    gains = np.array([1, _CHROMA_GAIN, _CHROMA_GAIN])
    lab = cv2.transform(plain_lab, np.c_[np.diag(gains), _NEUTRAL * (1 - gains)])
    size = (lab.shape[1], lab.shape[0])
    standing_out = np.tanh(_barrier(lab) / _ENCLOSED) + np.tanh(_distance_from_edge_colours(lab) / _DISTINCT)
    focus = 1 - _FOCUS_WEIGHT + _FOCUS_WEIGHT * np.tanh(_fine_contrast(detailed, size) / _IN_FOCUS)
    interest = (_BASE + standing_out * focus * (1 + _SKIN_WEIGHT * _skin(plain_lab))) * centre_weight(
        size, _CENTRE_SIGMA
    )
    interest = cv2.GaussianBlur(interest, (0, 0), _SOFTNESS)
    return (interest / max(_FULL_SHARE * float(interest.max()), _LEAST_FULL)).clip(0, 1)


def centre_weight(size: tuple[int, int], sigma: float) -> Mask:
    """Return a Gaussian that is 1 at the middle of a picture of `size`. `sigma` is a share of each side."""
    across, down = (cv2.getGaussianKernel(side, sigma * side, cv2.CV_32F) for side in size)
    return (down / down.max()) * (across / across.max()).T


def _barrier(lab: np.ndarray) -> Mask:
    """Return the least change of colour on a path from each pixel to the picture's top or sides.

    This is the approximate minimum barrier distance of Strand et al. (2013). It is near zero on a smooth backdrop.
    """
    neighbours = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    highest, lowest = lab.copy(), lab.copy()
    highest[1:, 1:-1], lowest[1:, 1:-1] = 255, 0
    for _ in range(_SIDE):  # Each step carries the edge's colours one pixel further in.
        highest, lowest = cv2.max(cv2.erode(highest, neighbours), lab), cv2.min(cv2.dilate(lowest, neighbours), lab)
    return np.linalg.norm(cv2.subtract(highest, lowest).astype(np.float32), axis=2)


def _distance_from_edge_colours(lab: np.ndarray) -> Mask:
    edge = np.concatenate([lab[:, 0], lab[0], lab[:, -1]]).astype(np.float32)
    chosen = edge[np.linspace(0, len(edge) - 1, _EDGE_COLOURS).astype(int)]
    nearest, _ = cv2.batchDistance(lab.reshape(-1, 3).astype(np.float32), chosen, cv2.CV_32F, K=_EDGE_MATCHES)
    return nearest[:, -1].reshape(lab.shape[:2])


def _skin(lab: np.ndarray) -> Mask:
    a, b = lab[..., 1:].transpose(2, 0, 1).astype(np.float32) - _NEUTRAL
    off_hue = (np.degrees(np.arctan2(b, a)) - _SKIN_HUE) / _SKIN_HUE_RANGE
    off_chroma = (np.hypot(a, b) - _SKIN_CHROMA) / _SKIN_CHROMA_RANGE
    return np.exp(-(off_hue**2) - off_chroma**4)


def _fine_contrast(pixels: Pixels, size: tuple[int, int]) -> Mask:
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    detail = cv2.absdiff(grey, cv2.blur(grey, (3, 3))).astype(np.float32)
    return cv2.GaussianBlur(cv2.resize(detail, size, interpolation=cv2.INTER_AREA), (0, 0), _FOCUS_REACH)

"""Estimating the outline of a picture's subject, without a model."""

import cv2
import numpy as np

from ..picture import Mask, Pixels
from ..picture.resize import resize

_SIDE = 80  # The subject is cut out on a copy of this size.
_LIKELY, _CERTAIN = 0.45, 0.97  # With this much priority a pixel is likely to be subject, or certain to be.
_UNLIKELY = 0.12  # With less, it is certain to be ground.
_SHOULDERS, _TORSO = 0.6, 1  # A body reaches this many faces to each side of a face, and at least this many below it.
_LEAST_PART = 0.25  # A part with less than this share of the largest part's area is left out.


def silhouette(pixels: Pixels, priority: Mask, faces: np.ndarray | None = None) -> Mask:
    """A small mask that is 1 on the subject. It is the priority map, moved onto the picture's edges by GrabCut."""
    small, likely = resize(pixels, (_SIDE, _SIDE)), resize(priority, (_SIDE, _SIDE))
    labels = np.select([likely < _UNLIKELY, likely < _LIKELY], [cv2.GC_BGD, cv2.GC_PR_BGD], cv2.GC_PR_FGD)
    if faces is not None:
        on_faces = resize(faces.astype(np.float32), (_SIDE, _SIDE)) > _CERTAIN
        for left, top, width, height, _ in cv2.connectedComponentsWithStats(on_faces.view(np.uint8))[2][1:].tolist():
            chin, reach = top + height, round(_SHOULDERS * width)
            labels[chin + height // 3 :, max(left - reach, 0) : left + width + reach] = cv2.GC_PR_FGD
            labels[chin : chin + _TORSO * height, left + width // 4 : left + width - width // 4] = cv2.GC_FGD
        labels[on_faces] = cv2.GC_FGD
    labels = labels.astype(np.uint8)
    if min(np.count_nonzero(labels & 1), np.count_nonzero(~labels & 1)) < _SIDE:
        return np.zeros(labels.shape, np.float32)
    cv2.setRNGSeed(0)  # GrabCut starts from k-means. OpenCV has a generator for each thread.
    cv2.grabCut(small, labels, (0, 0, 0, 0), np.zeros((1, 65)), np.zeros((1, 65)), 2, cv2.GC_INIT_WITH_MASK)
    _, parts, stats, _ = cv2.connectedComponentsWithStats(labels & 1)
    areas = stats[:, cv2.CC_STAT_AREA] * (np.arange(len(stats)) > 0)
    outlines, _ = cv2.findContours(
        (areas > _LEAST_PART * areas.max())[parts].view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE
    )
    return cv2.drawContours(np.zeros(labels.shape, np.float32), outlines, -1, (1,), cv2.FILLED)

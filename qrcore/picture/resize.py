"""Resampling arrays."""

import cv2
import numpy as np


def resize(array: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """To (width, height): by area when shrinking, so that fine detail averages out, and smoothly when enlarging."""
    height, width = array.shape[:2]
    if size == (width, height):
        return array
    enlarge = cv2.INTER_CUBIC if array.dtype == np.uint8 else cv2.INTER_LINEAR  # cubic would overshoot a mask's 0..1
    return cv2.resize(array, size, interpolation=cv2.INTER_AREA if size[0] * size[1] < width * height else enlarge)


def scaled(array: np.ndarray, factor: float) -> np.ndarray:
    height, width = array.shape[:2]
    return resize(array, (max(round(width * factor), 1), max(round(height * factor), 1)))


def within(array: np.ndarray, longest: int) -> np.ndarray:
    """Shrunk, if need be, until its longer side is `longest`."""
    return scaled(array, min(longest / max(array.shape[:2]), 1))

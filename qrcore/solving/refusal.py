"""The error for a keep mask that is too large. It says how much to shrink the mask or shorten the text."""

from dataclasses import replace

import cv2
import numpy as np

from ..errors import QrError
from ..symbol.code import Problem
from .search import Search

_AREA_SCALES = (0.9, 0.8, 0.7, 0.6, 0.5, 0.35, 0.2)  # The kept area is tried at these shares of its width and height.
_TEXT_SCALES = (0.8, 0.6, 0.35)  # The text is tried at these shares of its length.


def cannot_keep(problem: Problem) -> QrError:
    """The error for a kept area that no symbol of the text can leave untouched."""
    text, area, versions, choices = problem.text, problem.areas[-1], problem.versions, problem.choices
    whole, remedies = Search(problem), []
    for smaller in (_shrunk(area, scale) for scale in _AREA_SCALES):
        if whole.can_keep(smaller, versions):
            remedies.append(f"make the kept area about {1 - smaller.sum() / area.sum():.0%} smaller")
            break
    for shorter in (text[: max(round(scale * len(text)), 1)] for scale in _TEXT_SCALES):
        if choices.free_space != "digits" and Search(replace(problem, text=shorter)).could_keep(area, versions):
            remedies.append(f"shorten the text from {len(text)} to {len(shorter)} characters")
            break
    if choices.version or choices.level or choices.rotation is not None:
        remedies.append("set the version, the level and the rotation to auto")
    advice = ", or ".join(remedies or ["make the kept area much smaller, or move it off the code's corners"])
    return QrError(
        f"The code cannot scan with {area.mean():.0%} of its square kept as it is. To make it scan, {advice}."
    )


def _shrunk(area: np.ndarray, scale: float) -> np.ndarray:
    """`area` scaled about its own middle."""
    middle = np.argwhere(area).mean(0)[::-1]
    matrix = np.c_[scale * np.eye(2), (1 - scale) * middle]
    return cv2.warpAffine(area.astype(np.uint8), matrix, area.shape[::-1], flags=cv2.INTER_NEAREST) > 0

"""Fitting a grid to the picture, to a small fraction of a module."""

from dataclasses import replace

import cv2
import numpy as np

from ..decode.decoders import UNIT_SQUARE
from .grid import BORDER, CELLS, Grid, close_up, local_contrast, module_centres, project, sample
from .templates import agreement, pattern_template

_STEPS = (0.4, 0.25, 0.15, 0.08, 0.04, 0.02)  # The corners move by these steps, in modules, from coarse to fine.
_MOVES_PER_STEP = 5
_OUTLINE_WEIGHT = 8  # A module's outline counts this many times as much as its middle, since it places it more exactly.
_OUTLINE_BLUR, _MIDDLE_BLUR = 0.2, 0.25  # In modules.
# A level square is preferred, since it is drawn without resampling.
_NEARLY_SQUARE = 0.8  # It is tried if every corner is within this many modules of it.
_SQUARE_AGREEMENT = 0.95  # It is taken if it reaches this share of the free fit's agreement.
_MODULE = np.convolve(np.ones(CELLS), (0.5, 0.5)) / CELLS  # A box filter that is one module wide.

# Ways to move the four corners: across, down and outwards keep a square; the rest move one corner, or one side.
_RIGID = np.array([np.tile((1, 0), (4, 1)), np.tile((0, 1), (4, 1)), 2 * UNIT_SQUARE - 1])
_CORNERS = np.eye(8).reshape(8, 4, 2)
_FREE = np.r_[_RIGID, _CORNERS, _CORNERS + np.roll(_CORNERS, 1, axis=1)]


def fitted(grey: np.ndarray, grid: Grid, modules: np.ndarray | None = None) -> Grid:
    """`grid` moved to where the picture agrees best with the upright symbol's `modules`, or else its patterns."""
    known = pattern_template(grid.version) if modules is None else np.where(modules, np.float32(1), np.float32(-1))
    free, free_fit = _maximised(grey, grid, known, _FREE)
    square = free.squared()
    if np.abs(square.corners - free.corners).max() < _NEARLY_SQUARE * free.pitch:
        square, square_fit = _maximised(grey, square, known, _RIGID)
        if square_fit >= _SQUARE_AGREEMENT * free_fit:
            return square.squared()
    return free


def rescored(grey: np.ndarray, grid: Grid, texts: tuple[str, ...]) -> Grid:
    """`grid` with its score measured again, on a close-up and against the contrast within the symbol."""
    tones = sample(_middles(close_up(grey, grid)), (module_centres(grid.size)[None] + BORDER) * CELLS)
    return replace(grid, score=float(agreement(tones / (tones.std() + 1e-6), grid.version, texts)[0]))


def _maximised(grey: np.ndarray, grid: Grid, known: np.ndarray, moves: np.ndarray) -> tuple[Grid, float]:
    """Pattern search over `moves`. Returns the best grid, and its agreement with the picture."""
    view, size = close_up(grey, grid), grid.size
    outlines = cv2.sepFilter2D(local_contrast(view, _OUTLINE_BLUR * CELLS), -1, _MODULE, _MODULE)
    layer = _middles(view) + _OUTLINE_WEIGHT * outlines
    centres, known = module_centres(size), known.ravel()
    # Each module follows the corners by its nearness to them, which is close enough to a homography for small moves.
    shares = np.abs(centres[:, None] / size - 1 + UNIT_SQUARE).prod(2).astype(np.float32)
    centres, unknown = ((centres + BORDER) * CELLS).astype(np.float32), known == 0
    moves = np.r_[np.zeros((1, 4, 2)), moves, -moves].astype(np.float32)
    offsets = moves[0]
    for step in _STEPS:
        for _ in range(_MOVES_PER_STEP):
            trials = offsets + step * moves
            tones = sample(layer, centres + shares @ (CELLS * trials))
            fits = tones @ known + np.abs(tones) @ unknown
            offsets = trials[fits.argmax()]
            if fits.argmax() == 0:
                break
    return replace(grid, corners=project(grid.homography, UNIT_SQUARE * size + offsets)), float(fits.max())


def _middles(view: np.ndarray) -> np.ndarray:
    return cv2.GaussianBlur(local_contrast(view, CELLS), (0, 0), _MIDDLE_BLUR * CELLS)

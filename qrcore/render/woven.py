"""Woven patterns: finders and alignment patterns pressed into the artwork, with no outline of their own.

Detectors need little of a finder. zxing-cpp wants its rings closed and on the right side of the threshold. ZBar wants
no stray edge along a cross through its centre. So tones move only where they fall short, and texture is flattened
mainly along that cross. The Weaver then does the rest.
"""

import cv2
import numpy as np
import torch
from torch import Tensor

from ..scanner.model.grid import CELLS, centres, gaussian_rows, per_cell, with_quiet_zone
from ..scanner.model.loss import effort
from ..symbol.code import Code
from ..symbol.layout import pattern_centres
from .weaver import working_grid

_CONTRAST, _CONTRAST_PER_EFFORT = 0.16, 0.24  # The least luma between a pattern's dark and light.
_FLATTENING, _FLATTENING_PER_EFFORT = 0.1, 0.35  # The share of its texture that a pattern loses.
_CROSS_FLATTENING = 0.45  # The share that it loses on top, along the cross.
_CROSS_WIDTH = 1.0  # In modules, to each side of a finder's centre.
_RING_WINDOW, _SURROUNDINGS = 0.7, 3.0  # In modules: the blurs that give a ring's own tone, and the threshold.
_MIDDLE_RANGE = 0.25, 0.75
_RIM = 0.5  # How much the first ring of the quiet zone beside a finder counts as part of it.


class WovenPatterns:
    """Gives the gain and the offset that press one code's patterns into a picture."""

    def __init__(self, code: Code, strength: float, free: np.ndarray, device: torch.device) -> None:
        symbol, asked = code.symbol, effort(strength, code.symbol)
        finders = with_quiet_zone(symbol.finders, False)
        outside = with_quiet_zone(np.zeros_like(symbol.modules), True)
        rim = outside & (cv2.dilate(finders.astype(np.uint8), np.ones((3, 3), np.uint8)) > 0)
        share = with_quiet_zone(symbol.solid, False) + _RIM * rim
        dark = with_quiet_zone(symbol.modules, False) ^ code.inverted
        cells, middles = (centres(symbol.size, count, device) for count in (CELLS, 1))
        at = centres(symbol.size, CELLS).numpy()
        cross = np.zeros(free.shape)
        for row, column, is_finder in pattern_centres(symbol.version, symbol.turns):
            down, across = np.abs(at - row - 0.5)[:, None], np.abs(at - column - 0.5)
            cross += (
                is_finder * (np.maximum(down, across) < 4.5) * np.exp(-((np.minimum(down, across) / _CROSS_WIDTH) ** 4))
            )
        share, dark = (per_cell(field) for field in (share, dark))
        flattening = (_FLATTENING + _FLATTENING_PER_EFFORT * asked + _CROSS_FLATTENING * cross).clip(0, 0.95)
        fields = np.stack([share * free * dark, share * free * (1 - dark), flattening])
        on_device = torch.tensor(fields, dtype=torch.float32, device=device)
        self._parts, self._flattening = on_device[:2], on_device[2]
        self._half_contrast = min(_CONTRAST + _CONTRAST_PER_EFFORT * asked, 0.8) / 2
        self._ring, self._around = (gaussian_rows(middles, cells, sigma) for sigma in (_RING_WINDOW, _SURROUNDINGS))
        self._enlarge = gaussian_rows(cells, middles, 0.5)

    def fields(self, rgb: Tensor) -> Tensor:
        """[2, g, g] on the working grid, for a picture at the Weaver's pitch."""
        grid, weights = working_grid(rgb), self._parts + 1e-4
        rings = (self._ring @ (weights * grid) @ self._ring.T) / (self._ring @ weights @ self._ring.T)
        middle = (self._around @ grid @ self._around.T).clamp(*_MIDDLE_RANGE)
        targets = [rings[0].minimum(middle - self._half_contrast), rings[1].maximum(middle + self._half_contrast)]
        tones, targets = self._enlarge @ torch.stack([rings, torch.stack(targets).clamp(0.02, 0.98)]) @ self._enlarge.T
        gain = -self._flattening * self._parts.sum(0)
        offset = (self._parts * (targets - (1 - self._flattening) * tones)).sum(0)
        return torch.stack([gain, offset])

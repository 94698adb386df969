"""Finding what is still in an animation, and keeping what was drawn there from frame to frame."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from ..picture import Pixels
from ..picture.raster import largest_difference, strips
from ..symbol.code import Code
from ..symbol.frame import region

_NOISE = 4  # A pixel that changes by no more than this many levels counts as still.
_SMALLEST_STILL = 0.6  # In modules. A smaller patch is still only by chance, and would be left as a speck.
_SCENERY_FRAMES = 7  # The scenery is found from this many frames, evenly spaced.


def scenery_of(frames: Sequence[Pixels]) -> Pixels:
    """The first frame with its moving things taken out: each pixel has its usual colour, if it has one."""
    sample = [frames[index] for index in np.unique(np.linspace(0, len(frames) - 1, _SCENERY_FRAMES).astype(int))]
    scenery = frames[0].copy()
    for rows in strips(*scenery.shape[:2]):
        stack = np.stack([frame[rows] for frame in sample])
        usual = np.sort(stack, axis=0)[len(stack) // 2]
        is_usual = (largest_difference(stack, usual) <= _NOISE).mean(0) > 0.5
        scenery[rows] = _chosen(is_usual, usual, scenery[rows])
    return scenery


class _Drawn(NamedTuple):
    """Within the code's area: the source's pixels, and what was drawn for each."""

    source: Pixels
    result: Pixels


class StillPixels:
    """Keeps what was drawn on the pixels that do not move.

    For each frame in turn, call `compare`, then `hold` on each drawing that is tried, then `remember`.

    A pixel that has not changed since the last frame keeps what was drawn then. Failing that it goes back to the first
    frame's drawing, so that the loop has no seam, or to the scenery's, so that moving things leave no trail.
    """

    def __init__(self, scenery: Pixels, drawn: Pixels, code: Code, canvases: Iterable[Pixels]) -> None:
        self._area = region(code.area)
        self._patch = np.ones((2 * round(_SMALLEST_STILL * code.pitch / 2) + 1,) * 2, np.uint8)
        self._held = _Drawn(scenery[self._area].copy(), drawn[self._area].copy())
        self._earlier = [self._held]  # The scenery. `remember` adds the first frame and the latest one.
        self._source = self._held.source
        self._still: list[np.ndarray] = []
        # Pixels that are the same in every frame, such as a title's, count as still even in a thin patch.
        self._constant = np.ones(self._source.shape[:2], bool)
        for canvas in canvases:
            self._constant &= largest_difference(canvas[self._area], self._source) == 0

    def compare(self, canvas: Pixels) -> float:
        """Take the next frame of the source. Returns the share of it that has not moved since the last."""
        self._source = np.ascontiguousarray(canvas[self._area])
        same = (largest_difference(self._source, earlier.source) <= _NOISE for earlier in self._earlier)
        patches = (cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, self._patch) for mask in same)
        self._still = [mask.view(bool) | self._constant for mask in patches]
        return float(self._still[-1].mean())

    def hold(self, drawn: Pixels) -> Pixels:
        """Put the earlier drawings back into the still parts of a drawn canvas, in place."""
        source, result = self._source, drawn[self._area]
        for earlier, still in zip(self._earlier, self._still, strict=True):
            source, result = _chosen(still, earlier.source, source), _chosen(still, earlier.result, result)
        self._held = _Drawn(source, result)
        # Where nothing is drawn, as on a face or a kept area, the result follows the source exactly.
        drawn[self._area] = _chosen(largest_difference(result, source) > 0, result, self._source)
        return drawn

    def remember(self) -> None:
        """Keep the last drawing that `hold` was given, for the frames to come."""
        self._earlier = [*self._earlier[:2], self._held]


def _chosen(where: np.ndarray, one: Pixels, other: Pixels) -> Pixels:
    """`np.where` with a mask of pixels, but many times faster."""
    return cv2.copyTo(one, where.view(np.uint8), other.copy())

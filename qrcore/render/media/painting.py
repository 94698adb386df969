"""A painting made of pieces. It has no resolution, so a print of any size shows the same strokes, sharp."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import cv2
import numpy as np

from ...picture import Pixels
from ...picture.resize import resize

_OVERSAMPLING, _LEAST_PITCH = 1.4, 32  # It is painted this much finer than it is shown, and never more coarsely.
_MOST_PIXELS = 12_000_000  # A larger result is enlarged from this.
_FRACTION_BITS = 4  # OpenCV takes points in fixed-point numbers.


class Pieces(NamedTuple):
    """Strokes or tiles, in the order in which they are laid. Positions are in modules."""

    outlines: np.ndarray  # [pieces, points, 2]
    centres: np.ndarray  # [pieces, 2]
    angles: np.ndarray
    colours: np.ndarray  # [pieces, 3] in 0..255


class Laid(NamedTuple):
    """The pieces at one pitch, before they are given a surface."""

    flat: Pixels
    labels: np.ndarray  # the number of the piece at each pixel
    shows: np.ndarray  # how much of the surface may show there
    pitch: float

    def slope(self, height: np.ndarray) -> np.ndarray:
        """How much a surface of that height faces a light at the top left."""
        towards_light = np.array([[-1, -1, 0], [-1, 0, 1], [0, 1, 1]], np.float32) * self.pitch / _LEAST_PITCH
        return cv2.filter2D(cv2.GaussianBlur(height, (0, 0), self.pitch / 50), -1, towards_light)


Finish = Callable[[Pieces, Laid, np.random.Generator], Pixels]
"""Gives the flat colours their surface."""


@dataclass(frozen=True, eq=False)
class Arrangement:
    """Where the pieces lie on a sheet. Each has three colours: in the picture, on the paper, and in a pattern."""

    pieces: Pieces
    corner: tuple[int, int]  # as on the sheet
    size: tuple[float, float]  # of the sheet, in modules
    ink: np.ndarray  # these two are distances, as in a `Layout`
    picture: np.ndarray
    oversteps: np.ndarray  # how far each piece oversteps the edge of a pattern

    def pitch_for(self, shown: float) -> float:
        most = (_MOST_PIXELS / self.size[0] / self.size[1]) ** 0.5
        return min(max(_OVERSAMPLING * shown, _LEAST_PITCH), most)

    def rows(self, pitch: float) -> np.ndarray:
        """Each pixel's row in a table of every piece's first colour, then their second, then their third."""
        labels = np.full([round(side * pitch) for side in self.size[::-1]], -1, np.int32)
        points = ((self.pieces.outlines + self.corner) * pitch - 0.5) * 2**_FRACTION_BITS
        for index, outline in enumerate(points.round().astype(np.int32)):
            cv2.fillPoly(labels, [outline], (index,), cv2.LINE_4, _FRACTION_BITS)
        if (gaps := labels < 0).any():  # A gap goes to the nearest piece.
            by_pixel = cv2.DIST_LABEL_PIXEL
            nearest = cv2.distanceTransformWithLabels(gaps.view(np.uint8), cv2.DIST_L2, 3, labelType=by_pixel)[1]
            labels[gaps] = labels[~gaps][nearest[gaps].astype(int) - 1]
        shift = self.oversteps.take(labels)
        ink, picture = (resize(distance, labels.shape[::-1]) for distance in (self.ink, self.picture))
        return labels + len(points) * np.maximum(np.int32(2) * (ink < shift), picture > 3 * shift)


@dataclass(frozen=True, eq=False)
class Painting:
    arrangement: Arrangement
    colours: np.ndarray  # the table, in uint8
    shows: np.ndarray  # over the sheet: how much of the surface may show
    finish: Finish
    seed: int
    ready: dict[float, Pixels] = field(default_factory=dict)  # the painting at the pitch that it was fitted at

    def at(self, pitch: float) -> Pixels:
        pitch = self.arrangement.pitch_for(pitch)
        return self.ready[pitch] if pitch in self.ready else self.painted(self.arrangement.rows(pitch), pitch)

    def painted(self, rows: np.ndarray, pitch: float) -> Pixels:
        pieces, shows = self.arrangement.pieces, resize(self.shows, rows.shape[::-1])
        laid = Laid(self.colours.take(rows, axis=0), rows % len(pieces.angles), shows, pitch)
        return self.finish(pieces, laid, np.random.default_rng(self.seed))

"""What to leave untouched under a symbol: the user's mask, a logo, and faces."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ..options.making import Colours
from ..picture import Mask, Pixels
from ..picture.masks import painted, resized_mask
from ..picture.palette import artwork_palette, is_inverted
from ..picture.resize import within
from ..render.media import MEDIA
from ..render.media.medium import Motif
from ..subject.artwork import flat_artwork
from ..subject.faces import Face
from ..symbol.code import Palette, Problem
from ..symbol.frame import Box, region

SIDE = 256
"""The side of the masks that cover a symbol's square."""

_FACE_SURROUND = 0.025  # Priority falls off around a face over this share of the square's side.
# The parts of a face that may be locked, from the largest: all its skin, the middle of that, the area that spans the
# eyes and the mouth, and only the eyes, the nose and the mouth themselves.
_PARTS = ("head", "middle", "features", "landmarks")
_MIDDLE, _LANDMARK = 0.82, 0.17  # The sizes of the middle and of one landmark, as shares of the head's.
_LOGO_SIDE = 768  # A logo's outline is found on a copy of at most this size.

_FACE_TOO_LARGE = (
    "A face is too large to leave wholly untouched. Crop less tightly, or make the code smaller than the picture."
)
_LOGO_TOO_LARGE = (
    "The artwork is too large to leave untouched, so marks were drawn on it. "
    "To keep a logo exact, add margin until it covers about an eighth of the square."
)


@dataclass(frozen=True, eq=False)
class Subject:
    """What lies under a symbol."""

    palette: Palette
    priority: Mask
    areas: tuple[np.ndarray, ...]  # bool masks to try locking, from the largest to the smallest
    faces: np.ndarray | None
    too_large_note: str  # what the user is told if the largest area cannot be locked
    kept: np.ndarray | None  # the user's own mask, which every area includes
    medium: str
    outline: Mask | None = None  # the subject, if it was given or cut out

    def problem(self, squares: Sequence[Pixels], text: str, robustness: float) -> Problem:
        """The problem of a code over `squares`, before any choice of symbol."""
        motif = Motif(self.palette, self.priority, self.faces, self.outline, self.kept)
        return Problem(
            tuple(MEDIA[self.medium].shown(square, motif) for square in squares),
            self.priority,
            text,
            robustness,
            self.palette,
            is_inverted(self.palette),
            self.medium,
            self.areas,
            has_logo=self.medium == "flat",
            must_lock=self.kept is not None,
            too_large_note=self.too_large_note,
        )


def kept_area(keep: Mask | None) -> np.ndarray | None:
    """A keep mask as bools. None if nothing in it is painted."""
    return None if keep is None or not (area := painted(keep)).any() else area


def subject_under(
    square: Pixels,
    box: Box,
    size: tuple[int, int],
    priority: Mask,
    faces: Sequence[Face],
    keep: np.ndarray | None,
    colours: Colours,
    recognise_artwork: bool = True,
    medium: str = "photo",
) -> Subject:
    """`square` lies at `box` in a picture of `size`. `faces` and `keep` cover the picture, `priority` the square."""
    heads, *smaller = (_filled([one for face in faces for one in _outlines(face, part)], box, size) for part in _PARTS)
    wanted, too_large = [heads, *smaller], _FACE_TOO_LARGE
    if recognise_artwork and (artwork := flat_artwork(square)):
        palette = artwork_palette(artwork.palette, artwork.ground, colours)
        too_large, medium = _LOGO_TOO_LARGE, "flat"
        wanted.insert(0, heads | resized_mask(artwork.mark(within(square, _LOGO_SIDE)), (SIDE, SIDE)))
    else:
        palette = MEDIA[medium].palette(square, colours)
    kept = None if keep is None else resized_mask(resized_mask(keep, size)[region(box)], (SIDE, SIDE))
    if kept is not None and kept.any():
        wanted = [*(kept | area for area in wanted), kept]
    else:
        kept = None
    distinct = {area.tobytes(): area for area in wanted if area.any()}
    if heads.any():
        surround = cv2.GaussianBlur(heads.astype(np.float32), (0, 0), _FACE_SURROUND * SIDE)
        priority = np.maximum(priority, (2 * surround).clip(max=1))
    return Subject(palette, priority, tuple(distinct.values()), heads if heads.any() else None, too_large, kept, medium)


def _outlines(face: Face, part: str) -> list[np.ndarray]:
    """Convex polygons around one of `_PARTS` of a face, as shares of the picture's sides."""
    head, features = face.outline("head"), face.outline("features")
    if part == "middle":
        shrunk = (head + head.mean(0) * (1 / _MIDDLE - 1)) * _MIDDLE
        return [_hull(np.r_[shrunk, features])]
    if part == "landmarks":
        eyes_and_nose, mouth = np.array(face.landmarks[:3]), np.array(face.landmarks[3:])
        disc = (head - head.mean(0)) * _LANDMARK
        return [*(point + disc for point in eyes_and_nose), _hull(mouth[:, None] + disc)]
    return [head if part == "head" else features]


def _hull(points: np.ndarray) -> np.ndarray:
    return cv2.convexHull(points.astype(np.float32).reshape(-1, 2))[:, 0]


def _filled(outlines: Sequence[np.ndarray], box: Box, size: tuple[int, int]) -> np.ndarray:
    """A bool mask over the square at `box`."""
    mask = np.zeros((SIDE, SIDE), np.uint8)
    for outline in outlines:
        corners = (outline * size - box[:2]) * SIDE / (box[2] - box[0]) - 0.5
        cv2.fillConvexPoly(mask, corners.round().astype(np.int32), (1,))
    return mask > 0

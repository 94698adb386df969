"""What to leave untouched under a symbol: the user's mask, a logo, and faces."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ..picture import Mask, Pixels
from ..picture.canvas import fit_mask, under
from ..picture.masks import painted, resized_mask
from ..picture.palette import is_inverted
from ..picture.placement import search_size
from ..picture.resize import resize
from ..render.media import MEDIA
from ..render.media.medium import Motif, as_it_is
from ..subject.faces import Face, face_mask
from ..symbol.code import Code, Palette, Problem, Surroundings
from ..symbol.frame import Box, Frame
from .fallbacks import with_plan
from .search import Plan

SIDE = 256
"""The side of the masks that cover a symbol's square."""

_SURROUNDINGS_SIDE = 2 * SIDE  # The longer side of the masks that cover a whole picture.
_FACE_SURROUND = 0.025  # Priority falls off around a face over this share of the square's side.
# The parts of a face that may be locked, from the largest: all its skin, the middle of that, the area that spans the
# eyes and the mouth, and only the eyes, the nose and the mouth themselves.
_PARTS = ("head", "middle", "features", "landmarks")
_MIDDLE, _LANDMARK = 0.82, 0.17  # The sizes of the middle and of one landmark, as shares of the head's.

_FACE_TOO_LARGE = "A face is too large to leave wholly untouched. Crop less tightly, or shorten the text."
_LOGO_TOO_LARGE = (
    "The artwork is too large to leave untouched, so marks were drawn on it. "
    "To keep it exact, give it more margin or a smaller subject_size."
)


@dataclass(frozen=True, eq=False)
class Subject:
    """What lies under a symbol. Its masks cover the symbol's square, and the bool ones are `SIDE` wide."""

    palette: Palette
    medium: str
    priority: Mask
    outline: Mask | None = None  # the subject, if it was given or cut out
    faces: Sequence[np.ndarray] = ()  # from `face_areas`
    logo: np.ndarray | None = None  # the area of a cut-out
    kept: np.ndarray | None = None  # what must be locked, whatever else is
    surroundings: Surroundings | None = None

    @property
    def heads(self) -> np.ndarray | None:
        return self.faces[0] if self.faces else None

    @property
    def motif(self) -> Motif:
        priority = _with_heads(self.priority, self.heads, SIDE)
        return Motif(self.palette, priority, self.heads, self.outline, self.logo, self.kept)

    def problem(self, squares: Sequence[Pixels], text: str, robustness: float, is_rough: bool = False) -> Problem:
        """The problem of a code over `squares`, before any choice of symbol.

        A rough one takes them as they are, which is much quicker than as a medium will redraw them.
        """
        areas = [*([] if self.logo is None else [self.logo]), *self.faces]
        if self.kept is not None:
            areas = [*(self.kept | area for area in areas), self.kept]
        shown = as_it_is if is_rough else MEDIA[self.medium].shown
        greys, priorities = zip(*(shown(square, self.motif) for square in squares), strict=True)
        return Problem(
            greys,
            np.max(priorities, 0),
            text,
            robustness,
            self.palette,
            is_inverted(self.palette),
            self.medium,
            tuple({area.tobytes(): area for area in areas if area.any()}.values()),
            has_logo=self.logo is not None,
            must_lock=self.kept is not None,
            too_large_note=_FACE_TOO_LARGE if self.logo is None else _LOGO_TOO_LARGE,
        )

    def code(self, problem: Problem, plan: Plan, frame: Frame, keep: np.ndarray | None, notes: Sequence[str]) -> Code:
        """The code of a plan for `problem`. `keep` covers the picture."""
        code = Code(
            plan.symbol,
            frame,
            self.motif.priority,
            float(problem.robustness),
            notes=tuple(notes),
            keep=None if keep is None else fit_mask(keep, frame),
            inverted=problem.inverted,
            palette=self.palette,
            faces=self.heads,
            subject=self.outline,
            medium=self.medium,
            surroundings=self.surroundings,
            problem=problem,
        )
        return with_plan(code, problem, plan)


def surroundings_of(
    box: Box, size: tuple[int, int], priority: Mask, faces: Sequence[Face], outline: Mask | None
) -> Surroundings:
    """The masks of a picture of `size`, around a symbol at `box`."""
    side, grid = box[2] - box[0], search_size(size, _SURROUNDINGS_SIDE)
    heads = face_mask(faces, grid) if faces else None
    priority = _with_heads(resize(priority, grid).clip(0, 1), heads, side * grid[0] / size[0])
    picture = np.subtract((0, 0, *size), box[:2] * 2) / side
    return Surroundings(tuple(picture.tolist()), priority, heads, None if outline is None else resize(outline, grid))


def _with_heads(priority: Mask, heads: np.ndarray | None, side: float) -> Mask:
    """The priority, raised on and around the `heads`. `side` is the symbol's, in the pixels of these masks."""
    if heads is None:
        return priority
    surround = cv2.GaussianBlur(heads.astype(np.float32), (0, 0), _FACE_SURROUND * side)
    return np.maximum(resize(priority, heads.shape[::-1]), (2 * surround).clip(max=1))


def kept_area(keep: Mask | None) -> np.ndarray | None:
    """A keep mask as bools. None if nothing in it is painted."""
    return None if keep is None or not (area := painted(keep)).any() else area


def kept_under(keep: np.ndarray | None, box: Box, size: tuple[int, int]) -> np.ndarray | None:
    """The part of a bool mask of a picture of `size` that lies under the symbol at `box`, if any does."""
    kept = (
        None
        if keep is None
        else resized_mask(under(resized_mask(keep, size).view(np.uint8), box, size, box[2] - box[0]) > 0, (SIDE, SIDE))
    )
    return kept if kept is not None and kept.any() else None


def face_areas(faces: Sequence[Face], box: Box, size: tuple[int, int]) -> list[np.ndarray]:
    """The parts of the faces under `box` that may be locked, from the largest. It is empty if no face lies there."""
    areas = [_filled([one for face in faces for one in _outlines(face, part)], box, size) for part in _PARTS]
    return areas if areas[0].any() else []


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

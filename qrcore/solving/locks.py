"""What to leave untouched under a symbol: the user's mask, a logo, and faces."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ..options.making import Colours
from ..picture import Mask, Pixels
from ..picture.masks import resized_mask
from ..picture.palette import artwork_palette, photograph_palette
from ..picture.resize import within
from ..subject.artwork import flat_artwork
from ..subject.faces import Face, Part
from ..symbol.code import Palette
from ..symbol.frame import Box, region

SIDE = 256
"""The side of the masks that cover a symbol's square."""

_FACE_SURROUND = 0.025  # Priority falls off around a face over this share of the square's side.
_MARK_SIDE = 768  # A logo's outline is found on a copy of at most this size.


@dataclass(frozen=True, eq=False)
class Subject:
    """What lies under a symbol."""

    palette: Palette
    priority: Mask
    areas: tuple[np.ndarray, ...]  # bool masks to lock, from the most that is wanted to the least that will do
    kept: np.ndarray | None  # the user's own mask, which every area includes


def subject_under(
    square: Pixels,
    box: Box,
    size: tuple[int, int],
    priority: Mask,
    faces: Sequence[Face],
    keep: np.ndarray | None,
    colours: Colours,
    recognise_artwork: bool = True,
) -> Subject:
    """`square` lies at `box` in a picture of `size`. `faces` and `keep` cover the picture, `priority` the square."""
    heads, features = (_faces_within(faces, part, box, size) for part in ("head", "features"))
    wanted = [heads, features]
    if recognise_artwork and (artwork := flat_artwork(square)):
        palette = artwork_palette(artwork.palette, artwork.ground, colours)
        wanted.insert(0, heads | resized_mask(artwork.mark(within(square, _MARK_SIDE)), (SIDE, SIDE)))
    else:
        palette = photograph_palette(square, colours)
    kept = None if keep is None else resized_mask(resized_mask(keep, size)[region(box)], (SIDE, SIDE))
    if kept is not None and kept.any():
        wanted = [*(kept | area for area in wanted), kept]
    else:
        kept = None
    areas = {area.tobytes(): area for area in wanted if area.any()}
    if heads.any():
        surround = cv2.GaussianBlur(heads.astype(np.float32), (0, 0), _FACE_SURROUND * SIDE)
        priority = np.maximum(priority, (2 * surround).clip(max=1))
    return Subject(palette, priority, tuple(areas.values()), kept)


def _faces_within(faces: Sequence[Face], part: Part, box: Box, size: tuple[int, int]) -> np.ndarray:
    """A bool mask over the square at `box`."""
    mask = np.zeros((SIDE, SIDE), np.uint8)
    for face in faces:
        outline = (face.outline(part) * size - box[:2]) * SIDE / (box[2] - box[0]) - 0.5
        cv2.fillConvexPoly(mask, outline.round().astype(np.int32), (1,))
    return mask > 0

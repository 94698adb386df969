"""Choosing the symbol's square in the picture."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from ..errors import QrError
from ..options.placement import Placement
from ..symbol.frame import QUIET_ZONE, Box
from . import Mask, Pixels
from .canvas import GOOD_PITCH
from .files import PictureSource, open_mask, require_mask_fits
from .framing import Obstacles, framed
from .masks import AreaSums
from .resize import resize, within

SEARCH_SIDE = 384
"""The longer side of the maps on which a position is searched for."""

_MASK_SIDE = 2048  # A placement mask is measured at up to this many pixels along its longer side.
_TRIM_MARGIN = 0.04  # `auto` leaves this share of the shorter side between the quiet zone and the picture's edge.
_CLEARANCE = 0.025  # It also prefers to leave this share between the quiet zone and an obstacle.
_NOTICEABLE_OVERLAP = 0.01  # The user is told if an obstacle lies under more than this share of the symbol.

# The costs that `auto` adds up over the code's area. An obstacle outweighs everything else.
_OBSTACLE_COSTS = {"another code": 4000.0, "the kept area": 4000.0, "a face": 2000.0, "lettering": 1000.0}
_CROWDING_COST = 30.0  # the cost of being within the clearance of an obstacle
_SUBJECT_COST = 3.0  # the cost of covering the subject. For scale, black or white costs 0.5 more than middle grey.
_EDGE_COST = 6.0  # the cost of a bold edge, which may be a graphic or lettering that was not recognised
_BOLD_EDGE = 0.3  # An edge is bold if the lightness steps by more than this.
_CALM_COST = 0.5  # the cost of an area with no texture to hide the code in
_CALM_TEXTURE = 0.025  # An area whose mean local contrast is this counts as half calm.


def placement_or_usual(placement: Placement | None) -> Placement:
    if not isinstance(placement, Placement | None):
        raise QrError(f"The placement is a {type(placement).__name__}. Give a qrcore.Placement(size, x, y).")
    return placement or Placement()


def place(
    pixels: Pixels,
    priority: Mask,
    placement: Placement,
    modules: int,
    obstacles: Obstacles | None = None,
    *,
    extend: bool = True,
    scales: Sequence[float] = (1,),
    quiet_zone: int = QUIET_ZONE,
) -> Box:
    """Return the box, in the picture, of a symbol that is at least `modules` across.

    The quiet zone and the room below it stay inside the picture where they fit. Without `extend`, the symbol shrinks
    until they do. A covering code may take any of `scales`, to keep off heads and kept areas.
    """
    border = (quiet_zone + placement.room_around) / modules
    if placement.mask is not None:
        left, top, side = _inside_mask(pixels, placement.mask, border, placement.room_below)
    else:
        left, top, side = _by_size(
            pixels, priority, placement, modules, border, obstacles or Obstacles(), extend, scales
        )
    return left, top, left + side, top + side


def crowding_notes(size: tuple[int, int], box: Box, placement: Placement, obstacles: Obstacles) -> list[str]:
    """Return a note for the user if `auto` had to put the symbol's `box` on an obstacle in a picture of `size`."""
    if not placement.auto:
        return []
    (left, top), side = np.array(box[:2]), box[2] - box[0]
    covered = [
        name
        for name, mask in _by_name(obstacles, search_size(size)).items()
        if AreaSums(mask, size).of(left, top, side, side) > _NOTICEABLE_OVERLAP * side**2
    ]
    if not covered:
        return []
    return [f"No free place was large enough, so the code overlaps {' and '.join(covered)}. Try a smaller size."]


def search_size(size: tuple[int, int], longest: int = SEARCH_SIDE) -> tuple[int, int]:
    """Return the width and height of a map of a picture of `size`."""
    scale = min(longest / max(size), 1)
    return max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)


def _by_name(obstacles: Obstacles, size: tuple[int, int]) -> dict[str, Mask]:
    """Return the masks that are present at `size`, under the names that a message gives them."""
    masks = (obstacles.codes, obstacles.keep, obstacles.heads, obstacles.lettering)
    return {name: resize(mask, size) for name, mask in zip(_OBSTACLE_COSTS, masks, strict=True) if mask is not None}


def _side_within(length: int, border: float, room_below: float = 0) -> int:
    """Return the side of a symbol that fills `length` pixels. Its border and the room below are shares of that side."""
    side = length / (1 + 2 * border + room_below)
    return max(length - 2 * math.ceil(border * side) - math.ceil(room_below * side), 1)


def _by_size(
    pixels: Pixels,
    priority: Mask,
    placement: Placement,
    modules: int,
    border: float,
    obstacles: Obstacles,
    extend: bool,
    scales: Sequence[float],
) -> tuple[int, int, int]:
    """Return the left, the top and the side of a symbol whose placement gives a size."""
    height, width = pixels.shape[:2]
    size, side = np.array([width, height]), max(round(placement.size * min(width, height)), 1)
    if not extend:
        side = min(side, _side_within(width, border), _side_within(height, border, placement.room_below))
    outer, below = side + 2 * math.ceil(border * side), math.ceil(placement.room_below * side)
    if outer + below > height:  # The canvas will be extended for the caption.
        below = 0
    travel = (size - outer).clip(0)
    if placement.auto:
        offset = _best_offset(pixels, priority, obstacles, (outer, outer + below))
    elif placement.covers and (obstacles.heads is not None or obstacles.keep is not None):
        sides = [round(scale * side) for scale in scales if extend or scale <= 1]
        sides = [sides[0], *(one for one in sides[1:] if one >= min(side, GOOD_PITCH * modules))]
        left, top, right, _ = framed((width, height), sides, modules, border, placement.room_below, obstacles, extend)
        return left, top, right - left
    else:
        offset = np.array([placement.x, placement.y]) * travel
    left, top = (size - travel - side) // 2 + np.floor(offset).clip(0, travel - (0, below))
    return int(left), int(top), side


def _inside_mask(pixels: Pixels, mask: Mask | PictureSource, border: float, room_below: float) -> tuple[int, int, int]:
    """Return the left, the top and the side of the largest symbol that fits inside a mask's white."""
    centre, length = _largest_square(mask, pixels)
    side = _side_within(int(length), border, room_below)
    zone, extent = math.ceil(border * side), np.array([side, side + math.ceil(room_below * side)])
    left, top = np.floor(centre - extent / 2).clip(zone, pixels.shape[1::-1] - extent - zone).clip(0)
    return int(left), int(top), side


def _largest_square(given: Mask | PictureSource, pixels: Pixels) -> tuple[np.ndarray, float]:
    """Return the centre and the side, in the picture's pixels, of the largest square inside a mask's white."""
    mask = given.astype(np.float32, copy=False) if isinstance(given, np.ndarray) else open_mask(given)
    if mask.ndim != 2 or not mask.size:
        raise QrError(f"The placement mask has the shape {list(mask.shape)}. Give [height, width], or a picture.")
    require_mask_fits(mask, pixels, "The placement mask")
    size = (pixels.shape[1], pixels.shape[0])
    grid = search_size(size, _MASK_SIDE)
    inside = resize(mask, grid) > 0.5
    if not inside.any():
        raise QrError("The placement mask is empty. Paint white where the code should go.")
    room = cv2.distanceTransform(np.pad(inside, 1).astype(np.uint8), cv2.DIST_C, 3)[1:-1, 1:-1]
    best = np.argwhere(room == room.max())
    middle = best[np.abs(best - best.mean(0)).sum(1).argmin()]
    scale = np.divide(size, grid)
    return (middle[::-1] + 0.5) * scale, float((2 * room.max() - 1) * scale.min())


def _best_offset(pixels: Pixels, priority: Mask, obstacles: Obstacles, extent: tuple[int, int]) -> np.ndarray:
    """Return the top left corner of the cheapest area of `extent` (width, height) that keeps the trim margin."""
    size = np.array(pixels.shape[1::-1])
    cost = _cost_map(within(pixels, SEARCH_SIDE), priority, obstacles)
    travel = (size - extent).clip(0)
    margin = np.minimum(math.ceil(_TRIM_MARGIN * size.min()), travel // 2)
    across, down = (
        np.linspace(margin[axis], travel[axis] - margin[axis], cost.shape[1 - axis]).round() for axis in (0, 1)
    )
    totals = AreaSums(cost, (pixels.shape[1], len(pixels))).of(across[None], down[:, None], *extent)
    row, column = np.unravel_index(totals.argmin(), totals.shape)
    return np.array([across[column], down[row]])


def _cost_map(small: Pixels, priority: Mask, obstacles: Obstacles) -> np.ndarray:
    """Return the cost of covering each pixel. It is lowest on textured middle tones away from the subject."""
    grey = cv2.cvtColor(small, cv2.COLOR_RGB2GRAY).astype(np.float32) / 255
    grid = (grey.shape[1], grey.shape[0])
    texture = cv2.blur(np.abs(grey - cv2.blur(grey, (5, 5))), (5, 5))
    cost = _SUBJECT_COST * resize(priority, grid) + np.abs(grey - 0.5) + _CALM_COST / (1 + texture / _CALM_TEXTURE)
    cost += _EDGE_COST * (cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) > _BOLD_EDGE)
    clearance = np.ones((2 * math.ceil(_CLEARANCE * min(grid)) + 1,) * 2, np.uint8)
    for name, mask in _by_name(obstacles, grid).items():
        cost += _OBSTACLE_COSTS[name] * mask + _CROWDING_COST * cv2.dilate(mask, clearance)
    return cost

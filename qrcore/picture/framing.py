"""Framing: where a covering code goes, so that each head and kept area is clear of its corners or wholly outside."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..symbol.frame import Box
from . import Mask
from .masks import AreaSums, parts

_POSITIONS = 41  # This many are tried along each axis.
_MOST_AREAS = 24  # Only this many heads, and this many kept areas, count: the largest.
_CORNER = 9  # A finder with its separator and the format bits takes this many modules. So does an alignment pattern.
_HAIR = 0.03  # This share of a head may be covered, since its mask includes the hair.
_NOTICEABLE = 0.05  # An area is spoilt once this much more of it is covered or cut.
_FULL_SIZE = 0.012  # A head counts in full from this share of the largest square, so a crowd counts little.
_MOST_KEPT = 0.2  # A code cannot scan with more than this share of it kept.
# A spoilt head costs 1. These are the costs of halving the code, doubling it, and sliding it by its own side.
_SHRINK_COST, _GROW_COST, _SLIDE_COST = 1.1, 1.9, 0.2


@dataclass(frozen=True, eq=False)
class Obstacles:
    """What the code should stay off. Each is a mask of the whole picture at any size, or None."""

    heads: Mask | None = None
    lettering: Mask | None = None
    codes: Mask | None = None
    keep: Mask | None = None
    is_cropped: bool = False  # The picture will be cropped to the code, so a head outside it would be lost.


def framed(
    size: tuple[int, int],
    sides: Sequence[int],
    modules: int,
    border: float,
    room_below: float,
    obstacles: Obstacles,
    extend: bool,
) -> Box:
    """The best box in a picture of `size`, with one of `sides`. The first is the usual one.

    A box that is larger than the picture reaches past it. `border` and `room_below` are shares of its side.
    """
    heads, keep, codes = obstacles.heads, obstacles.keep, obstacles.codes
    areas = [(area, mask is keep) for mask in (heads, keep) if mask is not None for area in _areas(mask, size)]
    best, usual = [], sides[0]
    for side in sides:
        zone, corner = math.ceil(border * side), _CORNER * side / modules
        below, may_extend = math.ceil(room_below * side), extend and side >= usual
        left, top = np.meshgrid(
            _positions(size[0], side, zone, 0, may_extend), _positions(size[1], side, zone, below, may_extend)
        )
        reach = left - zone, top - zone, side + 2 * zone, side + 2 * zone + below
        spoilt = np.zeros(left.shape)
        for area, is_kept in areas:
            inside = area.of(left, top, side, side)
            covered = sum(
                area.of(left + x, top + y, corner, corner) for x in (0, side - corner) for y in (0, side - corner)
            )
            too_large = (inside - _MOST_KEPT * side**2).clip(0) * is_kept
            touched = area.total if obstacles.is_cropped else area.of(*reach)
            share = np.minimum(area.total - inside + covered + too_large, touched) / area.total
            share = (share - (0 if is_kept else _HAIR)).clip(0)
            weight = 2 if is_kept else min(area.total / (_FULL_SIZE * min(size) ** 2), 1)
            spoilt += weight * (np.minimum(share / _NOTICEABLE, 1) + share)
        slide = np.hypot(left - (size[0] - side) / 2, top - (size[1] - side) / 2) / usual
        cost = spoilt + _SLIDE_COST * slide + max(_SHRINK_COST * (usual / side - 1), _GROW_COST * (side / usual - 1))
        if codes is not None:  # The code must not cover more of another code than it would in the middle.
            others = AreaSums(codes, size)
            x, y = (np.array(size) - usual) / 2 - zone
            in_middle = others.of(x, y, usual + 2 * zone, usual + 2 * zone)
            cost += (others.of(*reach) - in_middle).clip(0) / (_NOTICEABLE * others.total)
        x, y = int(left.flat[cost.argmin()]), int(top.flat[cost.argmin()])
        best.append((cost.min(), (x, y, x + side, y + side)))
    return min(best)[1]


def _positions(length: int, side: int, zone: int, after: int, extend: bool) -> np.ndarray:
    """Where a symbol may start, with its quiet zone and the room after it inside the picture or added to it."""
    room = length - side - 2 * zone
    if side > length:
        starts = np.linspace(length - side, 0, _POSITIONS)
    elif room >= 0:
        starts = np.linspace(zone, zone + room - after * (after <= room), _POSITIONS)
    else:
        starts = np.array([(length - side) // 2])
    return np.unique(np.r_[starts, (0, length - side) * extend].astype(int))


def _areas(mask: Mask, size: tuple[int, int]) -> Iterator[AreaSums]:
    labels, stats = parts(mask > 0)
    for label in 1 + np.argsort(-stats[1:, -1])[:_MOST_AREAS]:
        yield AreaSums((labels == label).astype(np.float32), size)

"""Cut-outs: a subject on transparency, on a plain ground, or under a mask.

Distances between colours are in 8-bit levels, on the channel that differs most.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce

import cv2
import numpy as np

from ..picture import Mask, Pixels
from ..picture.grounds import WHITE, outline_colours
from ..picture.masks import flat, grown, over, parts
from ..picture.palette import as_colour
from ..picture.raster import largest_difference
from ..picture.resize import resize, scaled, within
from ..symbol.frame import Box, Colour, region
from .faces import find_faces
from .lettering import lettering

_SIDE = 384  # A cut-out is measured on a copy of this size.
_LEAST_CLEAR = 0.01  # A picture has transparency if this share of it is clear.
_NOISE, _RINGING = 7, 24  # A plain ground varies by this much, and by this much beside an edge in a JPEG.
_LEAST_PLAIN = 0.55  # This share of the picture's edge has the colour of a plain ground.
_FAINT = 8  # Less opacity than this is not part of the subject.
_COUNTER = 0.25  # A hole shorter than this share of the subject, as in a letter o, is ground. A longer one is a shape.
_LEAST_CUT, _LONG_CUT = 0.08, 0.4  # A subject touches a side, or runs along it, if it covers this share of it.
_TIGHT = 0.02  # A tight crop leaves at most this share of the picture beside the subject.
_MOST_GAP = 0.3  # The parts of one subject lie within this share of its longer side of each other.
_MOST_PARTS = 150  # More parts than this, all over the picture, are stars or speckles.
_MOST_LINES = 3  # A picture with more lines of lettering than this is a poster.
_THIN = 0.06  # A part is thin if it is narrower than this share of the subject's longer side.
_MOST_THIN = 0.08  # A bold subject has at most this share of its area in thin parts.
_MAIN_COLOUR = 0.04  # A main colour covers this share of the subject.


@dataclass(frozen=True, eq=False)
class Cutout:
    """A subject in each frame, shown on one colour."""

    frames: Sequence[Pixels]
    alphas: Sequence[np.ndarray]  # uint8: the subject's opacity in each frame
    ground: Colour
    has_own_ground: bool = False  # whether that colour is part of the picture

    @cached_property
    def mask(self) -> np.ndarray:
        """A bool mask of wherever the subject is in any frame."""
        return reduce(np.maximum, self.alphas) >= _FAINT

    @cached_property
    def box(self) -> Box:
        left, top, width, height = cv2.boundingRect(self.mask.view(np.uint8))
        return left, top, left + width, top + height

    @property
    def longer_side(self) -> int:
        return max(self.box[2] - self.box[0], self.box[3] - self.box[1])

    @cached_property
    def small_mask(self) -> np.ndarray:
        """`mask` in uint8, no finer than its subject needs."""
        return self._reduced(self.mask.view(np.uint8) * np.uint8(255))

    def small(self, indices: Sequence[int]) -> "Cutout":
        """These frames alone, no finer than their subject needs."""
        frames, alphas = ([self._reduced(arrays[at]) for at in indices] for arrays in (self.frames, self.alphas))
        return replace(self, frames=frames, alphas=alphas)

    def _reduced(self, array: np.ndarray) -> np.ndarray:
        return scaled(array, min(_SIDE / max(self.longer_side, 1), 1))

    @cached_property
    def fullest(self) -> tuple[Pixels, np.ndarray]:
        """The frame that shows the most of the subject, and its alpha."""
        return max(zip(self.frames, self.alphas, strict=True), key=lambda pair: cv2.sumElems(pair[1])[0])

    def outline(self) -> np.ndarray:
        """[n, 3]: the subject's colours where it meets the ground."""
        around = region(np.add(self.box, (-2, -2, 2, 2)).clip(0).tolist())
        return outline_colours(self.fullest[0][around], self.fullest[1][around], self.ground)

    def main_colours(self) -> list[Colour]:
        """The subject's colours, from the most used."""
        pixels, alpha = (array[region(self.box)] for array in self.fullest)
        step = max(max(alpha.shape) // _SIDE, 1)
        pixels, alpha = pixels[::step, ::step], alpha[::step, ::step]
        if not (alpha.any() and len(colours := pixels[alpha >= 0.95 * alpha.max()])):
            return []
        bins = (colours // 32) @ np.array([64, 8, 1])
        counts = np.bincount(bins)
        main = np.argsort(-counts)[: max(np.count_nonzero(counts >= _MAIN_COLOUR * len(bins)), 1)]
        return [as_colour(np.median(colours[bins == one], 0)) for one in main]

    @cached_property
    def line_width(self) -> float:
        """The mean width of the subject's strokes, as a share of its longer side."""
        pixels = within(self.fullest[0][region(self.box)], 2 * _SIDE)
        inked = np.pad(_distance(pixels, self.ground).astype(np.float32), 1)
        return float(2 * inked.sum() / (np.hypot(*np.gradient(inked)).sum() + 1) / max(inked.shape))

    @cached_property
    def is_delicate(self) -> bool:
        """Whether it has lettering or thin lines, which bold strokes would spoil."""
        mask = np.pad(within(self.mask[region(self.box)].view(np.uint8) * np.uint8(255), _SIDE // 4) > 127, 1)
        radius = _THIN / 2 * max(mask.shape)
        thin = mask & ~grown(~grown(~mask, radius), radius + 1)
        return bool(thin.sum() > _MOST_THIN * mask.sum() or lettering(self.fullest[0]).any())

    def with_kept(self, keep: np.ndarray) -> "Cutout":
        """With the bool mask `keep`, of the picture's size, as part of the subject."""
        return replace(self, alphas=[np.where(keep, np.uint8(255), alpha) for alpha in self.alphas])


def on_transparency(frames: Sequence[Pixels], alphas: Sequence[np.ndarray | None]) -> Cutout | None:
    """The cut-out of `frames` that were shown on a background. None if they have next to no transparency."""
    for frame, alpha in zip(frames, alphas, strict=False):
        if alpha is not None and alpha.size - cv2.countNonZero(alpha) >= _LEAST_CLEAR * alpha.size:
            opaque = np.full_like(alpha, 255)
            ground = as_colour(frame[np.unravel_index(alpha.argmin(), alpha.shape)])
            return Cutout(frames, [opaque if one is None else one for one in alphas], ground)
    return None


def on_plain_ground(frames: Sequence[Pixels]) -> Cutout | None:
    """Whatever differs from the colour of the picture's edge. None if that edge is not plain in every frame."""
    edges = np.stack([np.concatenate([one[0], one[-1], one[:, 0], one[:, -1]]) for one in frames])
    ground = as_colour(np.median(edges, (0, 1)))
    if (_distance(edges, ground) <= _NOISE).mean(1).min() < _LEAST_PLAIN:
        return None
    return Cutout(frames, [_alpha_on(frame, ground) for frame in frames], ground, has_own_ground=True)


def under_masks(frames: Sequence[Pixels], masks: Sequence[Mask]) -> Cutout:
    """The cut-out of each frame by its mask, which may have any size."""
    alphas = [cv2.convertScaleAbs(resize(mask, (frames[0].shape[1], len(frames[0]))), alpha=255) for mask in masks]
    return Cutout([over(frame, WHITE, alpha) for frame, alpha in zip(frames, alphas, strict=True)], alphas, WHITE)


def stands_alone(cutout: Cutout) -> bool:
    """Whether this is one whole subject, and not a scene, a poster, or a portrait that the picture's edge cuts off."""
    if not cutout.mask.any():
        return False
    mask, (pixels, _) = cutout.mask, cutout.fullest
    touched = np.array([side.mean() for side in (mask[:, 0], mask[0], mask[:, -1], mask[-1])])
    has_margin = np.abs(np.divide(cutout.box, mask.shape[::-1] * 2) - (0, 0, 1, 1)) > _TIGHT
    cut = touched > _LEAST_CUT
    # A tight crop touches the opposite side too, and it runs along a side only if it touches all four.
    is_cut_off = (cut & np.roll(has_margin, 2)).any() or (touched.max() > _LONG_CUT and has_margin.any())
    if not cutout.has_own_ground:
        return not (is_cut_off and find_faces(pixels))
    if is_cut_off or (cut.any() and find_faces(pixels)):
        return False
    small = within(mask[region(cutout.box)].view(np.uint8) * np.uint8(255), _SIDE) > 0
    is_speckled = _count(small) > _MOST_PARTS and not has_margin.any()
    if is_speckled or _count(grown(small, _MOST_GAP / 2 * max(small.shape))) > 1:
        return False
    return _count(lettering(pixels).max(1)[:, None] > 0) <= _MOST_LINES


def _alpha_on(pixels: Pixels, ground: Colour) -> np.ndarray:
    """The opacity, in uint8, of whatever is not the ground."""
    distance, near = _distance(pixels, ground), np.ones((5, 5), np.uint8)
    strongest = cv2.dilate(distance, near)
    pieces, stats = parts(distance > _NOISE)
    is_distinct = np.zeros(len(stats), bool)  # A faint part is the subject's only if it joins a distinct one.
    is_distinct[pieces[distance > max(min(_RINGING, distance.max() // 2), _NOISE)]] = True
    bare = ~is_distinct[pieces] | (distance <= np.minimum(cv2.dilate(strongest, near, iterations=3) // 4, _RINGING))
    labels, stats = parts(np.pad(bare, 1, constant_values=True), connectivity=4)
    longer_side = max(cv2.boundingRect((~bare).view(np.uint8))[2:])
    is_ground = stats[:, [cv2.CC_STAT_WIDTH, cv2.CC_STAT_HEIGHT]].max(1) < _COUNTER * longer_side
    is_ground[labels[0, 0]] = True
    bare &= is_ground[labels[1:-1, 1:-1]]
    # A pixel beside the ground is a mix of it and of the strongest colour near by.
    alpha = np.where(grown(bare, 1), cv2.divide(distance, strongest, scale=255), np.uint8(255))
    return alpha * grown(~bare, 1)


def _distance(pixels: Pixels, colour: Colour) -> np.ndarray:
    return largest_difference(pixels, flat(pixels, colour))


def _count(mask: np.ndarray) -> int:
    """The number of separate parts in a bool mask."""
    return len(parts(mask)[1]) - 1

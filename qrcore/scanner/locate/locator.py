"""Finding a symbol's grid in a flat picture, where it may be far too faint for a decoder.

A matched filter looks for finders at every scale. Three at the corners of an upright square suggest a few versions,
and the one whose function patterns agree best with the picture is kept and aligned to a fraction of a module.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from typing import NamedTuple

import cv2
import numpy as np

from ...picture.resize import resize, within
from ...symbol.frame import Box
from ...symbol.layout import LEVELS, VERSIONS, Role, layout, modules_across

CELLS = 8  # samples along a module, in a close-up
BORDER = 2  # modules around the symbol, in a close-up

_MOST_MODULES = 800  # across a square picture: bounds the time, and so the smallest code in a poster
_LONGEST_ROW = 8000  # modules: OpenCV's warps stop at 32767 pixels
_SCALE_STEP = 1.11  # between the sizes of finder looked for: the filter bears half of it
_PITCH_SLACK = 1.16  # how far a finder's size may be from what its distance to the others implies
_PEAKS = 120  # finders considered at each scale
_TRIPLES_A_SCALE, _TRIPLES = 6, 60  # sets of three that are kept: more finds fainter codes in busier pictures, slowly
_ALIGNED = 5  # candidates that are aligned before they are ranked for good
_RIVAL = 0.5  # of the best one's strength, below which a candidate is not worth aligning
_NOISE = 1.5  # grey levels: less contrast than this is not amplified
_OUTLINES = 8  # the weight of modules' outlines against their middles, in aligning
_MODULE = np.convolve(np.ones(CELLS), (0.5, 0.5)) / CELLS
# A finder's rings from the middle out, as high-pass filtering leaves them. The last is only half separator.
_RINGS = {3: -0.55, 5: 1.0, 7: -0.75, 9: 0.3}


@dataclass(frozen=True)
class Sighting:
    """Where a symbol seems to be, in pixels."""

    left: float
    top: float
    side: float
    version: int
    turns: int
    strength: float = 0  # agreement of its function patterns with the picture, in standard deviations of chance

    @property
    def size(self) -> int:
        return modules_across(self.version)

    @property
    def pitch(self) -> float:
        return self.side / self.size

    def box(self, shape: tuple[int, ...]) -> Box:
        """In whole pixels, within a picture of that shape."""
        side = min(round(self.side), *shape[:2])
        left, top = (
            int(np.clip(round(start + (self.side - side) / 2), 0, length - side))
            for start, length in zip((self.left, self.top), shape[1::-1], strict=True)
        )
        return left, top, left + side, top + side


class _Triple(NamedTuple):
    """A square with a finder's middle at three corners."""

    contrast: np.ndarray  # the picture at the scale where it was found
    corner: np.ndarray  # x, y of the top left one
    span: float
    turns: int
    response: float


def locate(grey: np.ndarray) -> list[Sighting]:
    """The likeliest places of a symbol, strongest first. Any picture has some: see their strength."""
    triples = [triple for contrast in _scales(grey) for triple in _triples(contrast)]
    triples.sort(key=lambda triple: -triple.response)
    ranked = _distinct([one for triple in triples[:_TRIPLES] for one in _sightings(triple, grey.shape)])[:_ALIGNED]
    return best_aligned(grey, [one for one in ranked if one.strength >= _RIVAL * ranked[0].strength])


def best_aligned(grey: np.ndarray, sightings: list[Sighting]) -> list[Sighting]:
    """Each aligned by its function patterns, strongest first."""
    return _distinct([aligned(grey, one, _patterns(one.version, one.turns)) for one in sightings])


def close_up(grey: np.ndarray, sighting: Sighting) -> np.ndarray:
    """The symbol and a border, as floats with `CELLS` to a module."""
    margin = (BORDER + 1) * sighting.pitch
    left, top = (max(int(start - margin), 0) for start in (sighting.left, sighting.top))
    crop = grey[top : int(sighting.top + sighting.side + margin), left : int(sighting.left + sighting.side + margin)]
    small = within(crop, int(max(crop.shape) * 1.5 * CELLS / sighting.pitch))
    scale = np.array(small.shape[::-1]) / crop.shape[::-1]
    start = np.array([sighting.left - left, sighting.top - top]) - BORDER * sighting.pitch
    count = (sighting.size + 2 * BORDER) * CELLS
    return _sample(small.astype(np.float32), start * scale, sighting.pitch / CELLS * scale, count)


def aligned(grey: np.ndarray, sighting: Sighting, known: np.ndarray) -> Sighting:
    """Moved to where the picture agrees best with `known`: [n, n], 1 for light, -1 for dark, 0 for unknown."""
    view, n = close_up(grey, sighting), sighting.size
    centres = cv2.GaussianBlur(local_contrast(view, CELLS), (0, 0), 0.25 * CELLS)
    # A module's outline places it more sharply than its middle does, and a picture has less to say at that scale.
    both = centres + _OUTLINES * cv2.sepFilter2D(local_contrast(view, 0.2 * CELLS), -1, _MODULE, _MODULE)

    def agreement(layer: np.ndarray, move: np.ndarray) -> float:
        start = (BORDER + move[:2] - move[2]) * CELLS
        return float((_sample(layer, start, np.full(2, CELLS * (1 + 2 * move[2] / n)), n) * known).sum())

    move, steps = np.zeros(3), np.array(list(product((0, -1, 1), repeat=3)))  # across, down and outwards, in modules
    for reach in (0.25, 0.15, 0.08, 0.04, 0.02):
        move = max(move + reach * steps, key=lambda trial: agreement(both, trial))
    left, top = (sighting.left, sighting.top) + (move[:2] - move[2]) * sighting.pitch
    side, strength = sighting.side + 2 * move[2] * sighting.pitch, agreement(centres, move) / np.linalg.norm(known)
    return replace(sighting, left=float(left), top=float(top), side=float(side), strength=float(strength))


def local_contrast(grey: np.ndarray, reach: float) -> np.ndarray:
    """How much lighter each pixel is than those within `reach`, in units of the contrast around it."""
    detail = grey - cv2.GaussianBlur(grey, (0, 0), reach)
    window = 2 * round(2 * reach) + 1
    return detail / (cv2.blur(np.abs(detail), (window, window)) + _NOISE)


def _scales(grey: np.ndarray) -> Iterator[np.ndarray]:
    """For each pitch that a module may have, the picture's local contrast at two pixels to that pitch."""
    height, width = grey.shape
    side, source = grey.size**0.5, grey
    finest = min(max(side / 400, 1), 2)  # only a small picture is likely to have modules under two pixels
    pitch = max(finest, side / _MOST_MODULES, max(grey.shape) / _LONGEST_ROW)
    while min(grey.shape) / pitch >= modules_across(1) / _SCALE_STEP:
        size = (round(2 * width / pitch), round(2 * height / pitch))
        view = resize(source, size)
        if source.shape[1] > 3 * size[0]:
            source = resize(source, (2 * size[0], 2 * size[1]))
        yield local_contrast(view.astype(np.float32), 2)
        pitch *= _SCALE_STEP


def _sightings(triple: _Triple, shape: tuple[int, ...]) -> Iterator[Sighting]:
    """Each version whose modules would have about the size that the finders suggest."""
    scale = np.array(shape[::-1]) / triple.contrast.shape[::-1]
    for version in VERSIONS:
        n = modules_across(version)
        step = triple.span / (n - 7)
        if 1 / _PITCH_SLACK < step / 2 < _PITCH_SLACK:
            start, known = triple.corner - 3.5 * step, _patterns(version, triple.turns)
            strength = (_sample(triple.contrast, start, np.full(2, step), n) * known).sum() / np.linalg.norm(known)
            left, top = start * scale
            yield Sighting(left, top, n * step * scale.mean(), version, triple.turns, float(strength))


def _finder_response(contrast: np.ndarray) -> np.ndarray:
    """At each pixel's top left corner, how like a finder's middle it is."""
    weights = np.array(list(_RINGS.values()))
    response = np.zeros_like(contrast)
    for across, weight in zip(_RINGS, weights - np.r_[weights[1:], 0], strict=True):
        square = cv2.boxFilter(contrast, -1, (2 * across,) * 2, normalize=False, borderType=cv2.BORDER_CONSTANT)
        response = cv2.scaleAdd(square, weight, response)
    return response


def _triples(contrast: np.ndarray) -> Iterator[_Triple]:
    """Two of the three finders must stand out. The third is only looked up, so it may be all but lost."""
    response = _finder_response(contrast)
    nearby = cv2.dilate(response, np.ones((3, 3), np.uint8))
    peaks = np.flatnonzero((response == nearby) & (response > 0.3 * response.max()))
    peaks = peaks[np.argsort(-response.ravel()[peaks], kind="stable")[:_PEAKS]]
    points = _summits(response, *np.divmod(peaks, response.shape[1]))
    first, second = (points[index] for index in np.triu_indices(len(points), 1))
    apart = np.abs(first - second)
    span, skew = apart.max(1), apart.min(1)
    middle = (first + second) / 2
    in_line, diagonal = skew < 1.5, span - skew < 2
    along = np.eye(2)[apart.argmax(1)]
    # Two finders in line leave the square on either side of them; two on a diagonal fix it.
    across = (1 - along) * span[:, None] / 2
    middles = np.concatenate([(middle + across)[in_line], (middle - across)[in_line], middle[diagonal]])
    spans = np.concatenate([span[in_line], span[in_line], apart.mean(1)[diagonal]])
    # The corners in the order in which turning leaves them without a finder.
    corners = middles[:, None] + spans[:, None, None] / 2 * np.array([(1, 1), (1, -1), (-1, -1), (-1, 1)])
    fits = ((corners > 5) & (corners < np.array(response.shape[::-1]) - 5)).all((1, 2))
    fits &= (spans > 2 * 14 / _PITCH_SLACK) & (spans < 2 * 170 * _PITCH_SLACK)
    corners, spans = corners[fits], spans[fits]
    found = nearby[tuple(corners.round().astype(int).T[::-1])].T
    totals = (found.sum(1, keepdims=True) - found).ravel()
    for index in np.argsort(-totals, kind="stable")[:_TRIPLES_A_SCALE]:
        square, turns = divmod(int(index), 4)
        yield _Triple(contrast, corners[square, 2], float(spans[square]), turns, float(totals[index]))


def _summits(response: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """[count, 2] of x, y: the top of the parabola through each peak and its neighbours."""
    height, width = response.shape
    rows, columns = rows.clip(1, height - 2), columns.clip(1, width - 2)
    peak, offsets = response[rows, columns], []
    for down, across in ((0, 1), (1, 0)):
        before, after = response[rows - down, columns - across], response[rows + down, columns + across]
        offsets.append(((after - before) / (2 * (2 * peak - before - after).clip(1e-6))).clip(-0.5, 0.5))
    return np.c_[columns + offsets[0], rows + offsets[1]]


def _distinct(sightings: list[Sighting]) -> list[Sighting]:
    """Strongest first, without those that repeat a stronger one to within a module."""
    kept: list[Sighting] = []
    for new in sorted(sightings, key=lambda sighting: -sighting.strength)[: 20 * _ALIGNED]:
        if not any(
            (old.version, old.turns) == (new.version, new.turns)
            and max(abs(old.left - new.left), abs(old.top - new.top), abs(old.side - new.side)) < new.pitch
            for old in kept
        ):
            kept.append(new)
    return kept


@cache
def _patterns(version: int, turns: int) -> np.ndarray:
    """The function patterns that every symbol of a version has: 1 for light, -1 for dark, and 0 elsewhere."""
    plan = layout(version, LEVELS[0])
    fixed = ~np.isin(plan.roles, (Role.DATA, Role.FORMAT))
    return np.rot90(np.where(plan.blanks[0], -1, 1) * fixed, turns).astype(np.float32)


def _sample(image: np.ndarray, start: np.ndarray, step: np.ndarray, count: int) -> np.ndarray:
    """[count, count] values at the middles of a grid of cells, whose corner `start` and size `step` are x, y."""
    matrix = np.c_[np.diag(step), start + step / 2 - 0.5]
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP  # linear would draw each peak to a pixel's centre
    return cv2.warpAffine(image, matrix, (count, count), flags=flags, borderMode=cv2.BORDER_REPLICATE)

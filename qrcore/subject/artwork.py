"""Recognising flat artwork, such as logos and line art: a few exact colours that meet at sharp edges.

Distances between colours are in 8-bit levels, on the channel that differs most.
"""

import math
from dataclasses import dataclass
from itertools import combinations_with_replacement

import cv2
import numpy as np

from ..picture import Pixels
from ..picture.resize import resize
from .thumbnail import samples, thumbnail

Rgb = tuple[int, int, int]

_SAMPLE_SIDE = 144  # The picture is judged on a grid of about this many samples across.
_MAX_COLOURS = 12
_MAX_LINE_COLOURS = 3  # This many colours may appear only in thin lines, with no solid area.
_MIN_SOLID_SAMPLES = 4  # A colour with fewer solid samples is taken for noise.
_MIN_SHADE = 0.004  # So is a colour close to a more used one, unless it covers this share of the picture.
_MIN_LINE_SAMPLES = 12

_EXACT = 3  # A solid area of flat artwork stays this close to its colour, even in a JPEG.
# In a small JPEG no part of the mark is clear of the noise, so a small mark of few colours may stray further.
_SMALL_SIDE, _SMALL_COLOURS, _SMALL_EXACT = 320, 4, 8
_SAME_COLOUR = 10  # Colours closer than this count as one.
_RINGING = 24  # JPEG noise beside an edge mostly stays within this distance.
_BLEND = 44  # An edge pixel is this close to a mix of two colours, even with JPEG's coarser chroma.

_MIN_SOLID = 0.2  # At least this share of the picture lies in areas of even colour.
_MIN_EXACT = 0.8  # At least this share of those areas has an exact palette colour. A gradient has far less.
_MAX_SHADED = 0.04  # At most this share of the mark lies in patches of other colours.
_MAX_FOREIGN = 0.08  # At most this share of the mark is no mix of two palette colours.
_SPECK_SIDE = 320  # Specks, such as stars, are counted on a thumbnail of this side.
_SPECK_AREA = 9  # A speck covers at most this many of that thumbnail's pixels.
_MAX_SPECKS = 30  # A picture with more specks than this is a starry sky, if they are a large part of its mark.
_MAX_SPECK_SHARE = 0.4

_RIM = 0.0015  # The faint end of a soft edge reaches this share of the picture's side beyond the mark.
_GAP_GRID = 256  # Gaps in the mark are closed on a grid of about this many cells across.
_GAP = 0.04  # A gap narrower than this share of the picture's side belongs to the mark.
_HOLE = 0.01  # So does an enclosed hole smaller than this share of the picture's area.
_COUNTER = 0.06  # A hole shorter than this share of the side, as in a letter o, is ground. A longer one is a shape.

_NEIGHBOURS = np.ones((3, 3), np.uint8)


@dataclass(frozen=True)
class FlatArtwork:
    """The colours of a flat picture."""

    palette: tuple[Rgb, ...]  # the exact colours, the most used first
    shares: tuple[float, ...]  # the share of the picture that is nearest to each colour
    ground: Rgb  # the palette colour that covers most of the picture's edge

    def mark(self, pixels: Pixels) -> np.ndarray:
        """Return a bool mask of all that is not ground, with the small gaps in and between letters closed.

        `pixels` is the picture at any size, or its canvas. The mask has the same height and width.
        """
        contrasts = [_distance(colour, self.ground) for colour in self.palette if colour != self.ground]
        distinct = ~_near(pixels, self.ground, min([_RINGING, *(contrast // 2 for contrast in contrasts)]))
        faint_rim = _grown(distinct, math.ceil(_RIM * max(distinct.shape))) & ~_near(pixels, self.ground, 0)
        return faint_rim | _gaps(distinct)

    def on_ground(self, pixels: Pixels, colour: Rgb) -> Pixels:
        """Return the picture with `colour` as its ground, or unchanged if that would hide a part of the mark."""
        others = [own for own in self.palette if own != self.ground]
        if colour == self.ground or any(_distance(own, colour) <= _RINGING for own in others):
            return pixels
        bare = _near(pixels, self.ground, _RINGING)
        _, labels, stats, _ = cv2.connectedComponentsWithStats(bare.view(np.uint8), connectivity=4)
        is_ground = stats[:, [cv2.CC_STAT_WIDTH, cv2.CC_STAT_HEIGHT]].max(1) < _COUNTER * max(bare.shape)
        is_ground[np.r_[labels[[0, -1]].ravel(), labels[:, [0, -1]].ravel()]] = True
        bare &= is_ground[labels]
        result, rim = pixels.copy(), _grown(bare, math.ceil(_RIM * max(bare.shape))) & ~bare
        result[bare] = colour
        if others:  # A soft edge is a mix of the ground and the mark, and only the ground's share is replaced.
            start, lines = np.array(self.ground), np.subtract(others, self.ground)[:, None]
            offsets = pixels[rim] - start
            along = ((offsets * lines).sum(-1) / (lines**2).sum(-1)).clip(0, 1)
            best = np.abs(offsets - along[..., None] * lines).max(-1).argmin(0)
            share = 1 - np.take_along_axis(along, best[None], 0).T
            result[rim] = (pixels[rim] + share * (colour - start)).round().clip(0, 255)
        return result


def flat_artwork(pixels: Pixels) -> FlatArtwork | None:
    """Return the picture's colours if it is flat artwork, or None for a photograph, a painting or a gradient."""
    grid = samples(pixels, _SAMPLE_SIDE)
    solid = _near(cv2.morphologyEx(grid, cv2.MORPH_GRADIENT, _NEIGHBOURS), (0, 0, 0), _SAME_COLOUR)
    if solid.mean() < _MIN_SOLID:
        return None
    palette = _solid_colours(grid, solid)
    ground = max(palette, key=lambda colour: _edge_count(_near(grid, colour, _SAME_COLOUR)))
    mark = ~_near(grid, ground, _SAME_COLOUR)
    is_small_logo = max(pixels.shape[:2]) <= _SMALL_SIDE and len(palette) <= _SMALL_COLOURS
    # The mark is also judged alone, or a photograph on plain white would pass.
    for area, distance in ((solid, _EXACT), (solid & mark, _SMALL_EXACT if is_small_logo else _EXACT)):
        exact = area & _near_any(grid, palette, distance)
        if np.count_nonzero(exact) < _MIN_EXACT * np.count_nonzero(area) - _MIN_SOLID_SAMPLES:
            return None
    line_colours, foreign = _line_colours(grid[~_near_any(grid, palette, _RINGING)], palette, ground)
    palette += line_colours
    shaded = ~_grown(_near_any(grid, palette, _RINGING))
    marked = np.count_nonzero(mark)
    if shaded.sum() > _MAX_SHADED * marked or foreign > _MAX_FOREIGN * marked or _is_starry(pixels, ground):
        return None
    counts = _nearest_counts(grid, palette)
    order = np.argsort(-counts, kind="stable")
    return FlatArtwork(tuple(palette[i] for i in order), tuple((counts[order] / counts.sum()).tolist()), ground)


def _solid_colours(grid: Pixels, solid: np.ndarray) -> list[Rgb]:
    """Return the colours of the areas that are `solid`, the largest first."""
    palette: list[Rgb] = []
    remaining = solid.copy()
    for _ in range(_MAX_COLOURS):
        colour = _commonest(grid, remaining)
        members = remaining & _near(grid, colour, _SAME_COLOUR)
        if palette and np.count_nonzero(members) < _MIN_SOLID_SAMPLES:
            break
        if members.mean() >= _MIN_SHADE or all(_distance(colour, other) > _RINGING for other in palette):
            palette.append(colour)
        remaining &= ~members
    return palette


def _line_colours(edges: np.ndarray, palette: list[Rgb], ground: Rgb) -> tuple[list[Rgb], int]:
    """Return the colours of lines too thin to be solid, and how many of the `edges` [n, 3] remain unexplained."""
    step = len(edges) // 500 + 1
    edges = edges[::step]
    found: list[Rgb] = []
    edges = edges[~_is_blend(edges, list(combinations_with_replacement(palette, 2)))]
    while len(edges) * step >= _MIN_LINE_SAMPLES and len(found) < _MAX_LINE_COLOURS:
        contrast = np.abs(edges.astype(int) - ground).sum(1)
        # Anti-aliasing mixes a line with the ground, so the line's own colour is among the furthest from it.
        colour = _commonest(edges[None], contrast[None] >= np.percentile(contrast, 50))
        found.append(colour)
        edges = edges[~_is_blend(edges, [(colour, other) for other in palette + found])]
    return found, len(edges) * step


def _commonest(grid: Pixels, where: np.ndarray) -> Rgb:
    """Return the median colour of the fullest bin in a coarse histogram of the chosen samples."""
    bins, width = 32, 8
    counts = cv2.calcHist([grid], [0, 1, 2], where.view(np.uint8), [bins] * 3, [0, 256] * 3)
    low = np.array(np.unravel_index(counts.argmax(), (bins,) * 3)) * width
    inside = cv2.inRange(grid, low, low + width - 1) & where.view(np.uint8)
    levels = (cv2.calcHist([grid], [channel], inside, [256], [0, 256]).cumsum() for channel in range(3))
    red, green, blue = (int(np.searchsorted(below, below[-1] / 2)) for below in levels)
    return red, green, blue


def _is_blend(colours: np.ndarray, pairs: list[tuple[Rgb, Rgb]]) -> np.ndarray:
    """Return which of the `colours` [n, 3] are close to a mix of one of the `pairs`."""
    start, end = np.array(pairs, np.float32).transpose(1, 2, 0)[..., None]  # [channel, pair, 1]
    offset, line = colours.T[:, None].astype(np.float32) - start, end - start
    along = ((offset * line).sum(0) / (line**2).sum(0).clip(1)).clip(0, 1)
    return np.abs(offset - along * line).max(0).min(0) <= _BLEND


def _is_starry(pixels: Pixels, ground: Rgb) -> bool:
    """Return whether the picture is scattered points of light on a dark ground."""
    if max(ground) > 127:
        return False
    lit = ~_near(thumbnail(pixels, _SPECK_SIDE), ground, _SAME_COLOUR)
    areas = np.bincount(cv2.connectedComponents(lit.view(np.uint8))[1][lit])[1:]
    specks = areas[areas <= _SPECK_AREA]
    return len(specks) > _MAX_SPECKS and bool(specks.sum() > _MAX_SPECK_SHARE * areas.sum())


def _nearest_counts(grid: Pixels, palette: list[Rgb]) -> np.ndarray:
    """Return how many samples, of every other row and column, are nearest to each colour."""
    planes = grid[::2, ::2].reshape(-1, 3).T.astype(np.int16, order="C")
    distances = np.abs(planes - np.array(palette, np.int16)[..., None]).sum(1, dtype=np.int16)
    return np.bincount(distances.argmin(0), minlength=len(palette))


def _gaps(mark: np.ndarray) -> np.ndarray:
    """Return a mask of the mark's narrow gaps and small holes. It may overlap the mark."""
    height, width = mark.shape
    side = np.sqrt(height * width)
    cell = int(np.ceil(side / _GAP_GRID))
    radius = max(round(_GAP * side / cell / 2), 1)
    padded = np.pad(mark.view(np.uint8) * np.uint8(255), ((0, -height % cell), (0, -width % cell)))
    coarse = resize(padded, (padded.shape[1] // cell, padded.shape[0] // cell)) > 0
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1,) * 2)
    # A border of ground keeps the closing from joining the mark to the picture's edge.
    closed = cv2.morphologyEx(np.pad(coarse, radius + 1).view(np.uint8), cv2.MORPH_CLOSE, disc)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(1 - closed, connectivity=4)
    is_hole = stats[:, cv2.CC_STAT_AREA] < _HOLE * coarse.size
    is_hole[labels[0, 0]] = False
    filled = np.maximum(closed, np.take(is_hole, labels.astype(int)))
    if cell > 1:  # A cell on the outline is partly ground.
        filled = cv2.erode(filled, _NEIGHBOURS)
    inner = filled[radius + 1 : -radius - 1, radius + 1 : -radius - 1]
    return cv2.resize(inner, padded.shape[::-1], interpolation=cv2.INTER_NEAREST)[:height, :width].view(bool)


def _near(pixels: Pixels, colour: Rgb, distance: int) -> np.ndarray:
    return cv2.inRange(pixels, np.subtract(colour, distance), np.add(colour, distance)) > 0


def _near_any(pixels: Pixels, palette: list[Rgb], distance: int) -> np.ndarray:
    return np.any([_near(pixels, colour, distance) for colour in palette], axis=0)


def _grown(mask: np.ndarray, steps: int = 1) -> np.ndarray:
    return cv2.dilate(mask.view(np.uint8), _NEIGHBOURS, iterations=steps).view(bool)


def _edge_count(mask: np.ndarray) -> int:
    return int(mask[[0, -1]].sum() + mask[:, [0, -1]].sum())


def _distance(one: Rgb, other: Rgb) -> int:
    return int(np.abs(np.subtract(one, other)).max())

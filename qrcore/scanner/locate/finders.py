"""Finding a symbol by its three finders, at any scale and in perspective, where it may be too faint for a decoder.

A matched filter peaks on what looks like a finder, dark or light, at every scale. Three peaks near the corners of a
square suggest a few versions and perspectives, and the function patterns choose among those.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from ...picture.resize import resize
from ...symbol.layout import VERSIONS, modules_across
from .grid import Grid, module_centres, project, scaling, summits
from .templates import SAMPLES, ContrastMap, best_grid, finder_template, pattern_template

# The scales that are searched.
_MOST_MODULES = 800  # A square picture is searched at up to this many modules across, which bounds the time.
_LONGEST_ROW = 8000  # The same limit for a long picture, since OpenCV samples images of up to 32767 pixels.
_USUAL_MODULES = 200  # The finest pitch puts this many modules across the picture, if `_FINEST` allows.
_FINEST = (1, 4)  # The range of the finest pitch. Finer codes are left to the decoders.
_SCALE_STEP = 1.15  # Each pitch is this many times the one before.

# Peaks: places where the filter responds strongly.
_ANGLES = (0, 30, 60)  # The filter is tried at these angles, in degrees.
_TURNED_UP_TO = 100_000  # A contrast map of more pixels than this is searched at the first angle only, to save time.
_LEAST_RESPONSE = 0.3  # A peak must reach this share of the highest.
_PEAKS = 30  # This many are kept for each scale and polarity.

# Triples: three peaks that could be one symbol's finders. Their distortion is how far they are from a square's corners.
_NEAR_SCALES = 2  # In perspective, a finder's size may be this many steps from its triple's.
_DISTORTION_COST, _MOST_DISTORTION = 12, 0.55  # The cost is taken off the sum of the three responses.
_TRIPLES_PER_SCALE, _TRIPLES = 3, 16  # This many are kept at each scale, and in all. They are scored as flat symbols.
_IN_PERSPECTIVE = 3  # This many of the best are also scored in perspective.

# The grids that are tried for a triple.
_DEPTHS = np.geomspace(0.72, 1 / 0.72, 19)  # A finder's distance from the camera, relative to the corner finder's.
_FINEST_IN_PERSPECTIVE = 12  # Above this version, those steps of depth are too coarse.
_VERSIONS = 7  # At most this many versions are tried.
_PITCH_SLACK = 1.22  # A symbol's pitch may differ by this factor from the one that its finders suggest.
_LEAST_PATTERN_SCORE = 4.5  # A grid is dropped if its function patterns alone score less than this.
_SHORTLIST = 12  # This many perspectives are scored in full.


@dataclass(frozen=True, eq=False)
class _Triple:
    centres: np.ndarray  # [3, 2] in the picture: the corner finder, then the other two
    pitch: float
    response: float
    contrast: ContrastMap


def finder_grids(grey: np.ndarray, taken: Sequence[Grid] = ()) -> list[Grid]:
    """The likeliest places of a symbol outside those that are `taken`. Any picture has some, so check their score."""
    maps = dict(_contrast_maps(grey))
    peaks = [_peaks(contrast, pitch, taken) for pitch, contrast in maps.items()]
    triples: list[_Triple] = []
    for index, (pitch, contrast) in enumerate(maps.items()):
        near = np.concatenate(peaks[max(index - _NEAR_SCALES, 0) : index + _NEAR_SCALES + 1])
        for sign in (1, -1):
            triples += _triples(near[sign * near[:, 3] > 0], pitch, contrast)
    triples = sorted(triples, key=lambda triple: -triple.response)[:_TRIPLES]
    flat = [grid for triple in triples for grid in _grids(triple, np.ones(1))]
    return flat + [grid for triple in triples[:_IN_PERSPECTIVE] for grid in _grids(triple, _DEPTHS)]


def _contrast_maps(grey: np.ndarray) -> Iterator[tuple[float, ContrastMap]]:
    """Each pitch that is searched, from fine to coarse, with the picture's contrast at that pitch."""
    side, shrunk = grey.size**0.5, grey
    pitch = max(float(np.clip(side / _USUAL_MODULES, *_FINEST)), side / _MOST_MODULES, max(grey.shape) / _LONGEST_ROW)
    while min(grey.shape) / pitch >= modules_across(1) / _SCALE_STEP:
        contrast = ContrastMap.of(grey, pitch, shrunk)
        height, width = contrast.values.shape
        if shrunk.shape[1] > 3 * width:
            shrunk = resize(shrunk, (2 * width, 2 * height))
        yield pitch, contrast
        pitch *= _SCALE_STEP


@cache
def _filter(angle: float) -> np.ndarray:
    """The finder's template at a contrast map's scale, turned, with zero mean and unit length."""
    fine = 5
    large = np.pad(np.kron(finder_template(), np.ones((SAMPLES * fine,) * 2, np.float32)), fine + fine // 2 + 1)
    side = len(large) // fine
    turn = cv2.getRotationMatrix2D(((len(large) - 1) / 2,) * 2, angle, 1)
    kernel = resize(cv2.warpAffine(large, turn, large.shape), (side, side))
    kernel -= np.abs(kernel) * kernel.sum() / np.abs(kernel).sum()
    return kernel / (SAMPLES * np.linalg.norm(kernel))


def _peaks(contrast: ContrastMap, pitch: float, taken: Sequence[Grid]) -> np.ndarray:
    """[count, 4]: the x, y, pitch and response of what looks most like a finder. Light finders respond negatively."""
    angles = _ANGLES if contrast.values.size <= _TURNED_UP_TO else _ANGLES[:1]
    responses = np.array([cv2.filter2D(contrast.values, -1, _filter(angle)) for angle in angles])
    peaks = []
    for sign, response in ((1, responses.max(0)), (-1, -responses.min(0))):
        is_peak = (response == cv2.dilate(response, np.ones((5, 5), np.uint8))) & (
            response > _LEAST_RESPONSE * response.max()
        )
        rows, columns = np.divmod(np.flatnonzero(is_peak), response.shape[1])
        points = project(np.linalg.inv(contrast.from_picture), summits(response, rows, columns) + 0.5)
        heights = response[rows, columns] * ~np.any([grid.contains(points) for grid in taken], axis=0)
        best = np.argsort(-heights, kind="stable")[:_PEAKS]
        peaks.append(np.c_[points[best], np.full(len(best), pitch), sign * heights[best]])
    return np.concatenate(peaks)


def _triples(peaks: np.ndarray, pitch: float, contrast: ContrastMap) -> Iterator[_Triple]:
    """The best sets of three peaks that could be one symbol's finders, with their mean pitch near `pitch`."""
    peaks = peaks[np.argsort(-np.abs(peaks[:, 3]), kind="stable")]
    points = peaks[:, 0] + 1j * peaks[:, 1]
    repeats = np.tril(np.abs(points[:, None] - points) < 2 * pitch, -1).any(1)  # one finder, seen at several scales
    peaks, points = peaks[~repeats][:_PEAKS], points[~repeats][:_PEAKS]
    legs = points - points[:, None]
    spans = np.abs(legs) / pitch
    fits = (spans > (modules_across(1) - 7) / _PITCH_SLACK) & (spans < (modules_across(40) - 7) * _PITCH_SLACK)
    corner, first, second = np.nonzero(fits[:, :, None] & fits[:, None, :])
    three = np.c_[corner, first, second]
    # In a square seen head-on, the second leg is the first times i.
    distortion = np.abs(np.log(legs[corner, second] / (1j * legs[corner, first])))
    pitches = peaks[three, 2].mean(1)
    totals = np.abs(peaks[three, 3]).sum(1) - _DISTORTION_COST * distortion
    usable = np.flatnonzero(
        (distortion < _MOST_DISTORTION) & (np.abs(np.log(pitches / pitch)) < np.log(_SCALE_STEP) / 2)
    )
    for index in usable[np.argsort(-totals[usable], kind="stable")[:_TRIPLES_PER_SCALE]]:
        yield _Triple(peaks[three[index], :2], float(pitches[index]), float(totals[index]), contrast)


def _grids(triple: _Triple, depths: np.ndarray) -> Iterator[Grid]:
    """The best place for each version that suits the finders' size, over every pair of `depths`."""
    corner, first, second = np.c_[triple.centres, np.ones(3)]
    across, down = (depth.reshape(-1, 1) for depth in np.meshgrid(depths, depths))
    # Each takes (0, 0), (1, 0) and (0, 1) to the three centres.
    homographies = np.stack(np.broadcast_arrays(across * first - corner, down * second - corner, corner), axis=2)
    span = np.linalg.norm(triple.centres[1:] - triple.centres[0], axis=1).mean() / triple.pitch
    misfits = {version: abs(np.log(span / (modules_across(version) - 7))) for version in VERSIONS}
    for version in sorted(VERSIONS, key=misfits.__getitem__)[:_VERSIONS]:
        if misfits[version] < np.log(_PITCH_SLACK) and (len(depths) == 1 or version <= _FINEST_IN_PERSPECTIVE):
            between = modules_across(version) - 7
            yield from _best_place(triple.contrast, homographies @ scaling(1 / between, -3.5 / between), version)


def _best_place(contrast: ContrastMap, homographies: np.ndarray, version: int) -> Iterator[Grid]:
    """The best grid of `homographies`, if any is good enough. Only a shortlist is scored on all its modules."""
    size, template = modules_across(version), pattern_template(version).ravel()
    centres, known = module_centres(size), np.flatnonzero(template)
    patterns = np.abs(contrast.at(homographies, centres[known]) @ template[known]) / np.linalg.norm(template)
    if patterns.max() >= _LEAST_PATTERN_SCORE:
        shortlist = homographies[np.argsort(-patterns, kind="stable")[:_SHORTLIST]]
        yield best_grid(contrast.at(shortlist, centres).reshape(-1, size, size), shortlist, version)

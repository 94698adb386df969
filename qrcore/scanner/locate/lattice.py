"""Finding a symbol by the regular spacing of its modules, which shows even where its finders are painted over.

A picture made to follow a code has its edges on the lines between modules. The spectrum of its edges therefore has
two peaks at right angles, whose frequency, direction and phase give the modules' size, angle and position. What
remains is to try each whole-module offset. This needs a code that fills much of the picture and has no perspective.
"""

from functools import cache

import cv2
import numpy as np

from ...picture.resize import within
from ...symbol.layout import TURNS, VERSIONS, modules_across
from .grid import Grid, module_centres, project, scaling, summits
from .templates import ContrastMap, best_grid, pattern_template

_SIDE = 384  # Edges are measured on a copy of at most this many pixels across.
_SPECTRUM = 2 * _SIDE  # The copy is padded to this side, which halves the spacing of the frequencies.
_FINEST = 3.5  # The finest pitch that is looked for in that copy.
_LATTICES = 3  # This many peaks are tried, since a JPEG's blocks or a pattern in the picture can outdo the true one.
_LEAST_PEAK = 7  # A peak must have this many times the usual power at its frequency.
_STRETCH = (1.01, 1.6)  # A module counts as stretched if the ratio of its sides is in this range.
_LEAST_SHARE = 0.35  # A symbol must span this share of the picture's shorter side.
_OFFSETS, _OFFSETS_WITH_TEXT = 4, 16  # This many are kept for each version and turn. A text can tell more apart.

# In pixels of the copy.
_EDGE_BLUR = 0.8
_NEIGHBOURHOOD = 23  # An edge's strength is measured against its mean in a square of this side, plus `_FAINT_EDGE`.
_FAINT_EDGE = 8
_TREND = 45  # Changes that are slower than this are removed.

_QUARTER_TURN = np.array([[0, 1], [-1, 0]])


def lattice_grids(grey: np.ndarray, texts: tuple[str, ...]) -> list[Grid]:
    """The best place for a symbol of each version, on each lattice that the picture's edges follow."""
    small = within(grey, _SIDE)
    if min(small.shape) < _FINEST * modules_across(1):
        return []
    to_picture = scaling(np.divide(grey.shape, small.shape)[::-1])
    return [grid for lattice in _lattices(small) for grid in _placed(grey, to_picture @ lattice, texts)]


def _lattices(small: np.ndarray) -> list[np.ndarray]:
    """Affine maps from modules to pixels, with whole numbers on the lines between modules.

    Peaks are ranked by their power divided by their frequency, so that a wave wins over its harmonics.
    """
    _, radii, doubled_angles = _frequencies()
    edges = _edges(small)
    total, axial, diagonal = (_spectrum(layer) for layer in edges)
    # At each frequency, only the edges that face that way count.
    power = np.abs(total + doubled_angles[0] * axial + doubled_angles[1] * diagonal) ** 2 + 1e-9
    rings = (radii * _SIDE / 2).astype(int).ravel()
    usual = np.exp(np.bincount(rings, np.log(power).ravel()) / np.bincount(rings) + np.euler_gamma)
    power = (power / usual[rings].reshape(power.shape)).astype(np.float32)
    power *= (radii > 0.95 * modules_across(1) / max(small.shape)) & (radii < 1 / _FINEST)
    return [_in_phase(edges, waves) for waves in (*_square_waves(power), *_stretched_waves(power))]


def _square_waves(power: np.ndarray) -> list[np.ndarray]:
    """The strongest pairs of frequencies that are equal and at right angles, each as [2, 2] in cycles per pixel."""
    both, ((across, down), radii, _) = np.sqrt(power * np.rot90(power)), _frequencies()
    is_peak = (both == cv2.dilate(both, np.ones((5, 5), np.uint8))) & (both > _LEAST_PEAK)
    rows, columns = np.nonzero(is_peak & (across >= np.abs(down)))  # the other three quarters repeat this one
    best = np.argsort(-both[rows, columns] / radii[rows, columns], kind="stable")[:_LATTICES]
    peaks = (summits(np.sqrt(both), rows[best], columns[best]) - len(both) // 2) / _SPECTRUM
    return [np.array([peak, peak @ _QUARTER_TURN]) for peak in peaks]


def _stretched_waves(power: np.ndarray) -> list[np.ndarray]:
    """The strongest frequency along each axis, if they differ as they do in a picture that was resized unevenly."""
    middle = len(power) // 2
    axes = np.array([power[middle:, middle], power[middle, middle:]]) / np.arange(1, middle + 2)
    rows, columns = middle + np.diag(axes.argmax(1))
    if power[rows, columns].min() <= _LEAST_PEAK:
        return []
    waves = (summits(np.sqrt(power), rows, columns) - middle)[::-1] / _SPECTRUM
    return [waves] if _STRETCH[0] < waves.diagonal().max() / waves.diagonal().min() < _STRETCH[1] else []


def _edges(small: np.ndarray) -> list[np.ndarray]:
    """Each pixel's edge strength against its neighbours', and that times the cosine and sine of twice its direction."""
    smooth = cv2.GaussianBlur(small.astype(np.float32), (0, 0), _EDGE_BLUR)
    across, down = cv2.Sobel(smooth, -1, 1, 0), cv2.Sobel(smooth, -1, 0, 1)
    strength = np.sqrt(across**2 + down**2) + 1e-3
    weight = 1 / (strength * (cv2.blur(strength, (_NEIGHBOURHOOD, _NEIGHBOURHOOD)) + _FAINT_EDGE))
    layers = (weight * part for part in (across**2 + down**2, across**2 - down**2, 2 * across * down))
    return [layer - cv2.blur(layer, (_TREND, _TREND)) for layer in layers]


def _spectrum(layer: np.ndarray) -> np.ndarray:
    """The frequencies of `_frequencies`, with zero in the middle."""
    padded = np.pad(layer, [(0, _SPECTRUM - length) for length in layer.shape])
    spectrum = cv2.dft(padded, flags=cv2.DFT_COMPLEX_OUTPUT).view(np.complex64)[..., 0]
    half = len(_frequencies()[1]) // 2
    wanted = np.arange(-half, half + 1)
    return spectrum[wanted][:, wanted]


@cache
def _frequencies() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """In cycles per pixel: x and y, their length, and the cosine and sine of twice their direction."""
    half = int(_SPECTRUM / _FINEST) + 2
    down, across = (np.mgrid[-half : half + 1, -half : half + 1] / _SPECTRUM).astype(np.float32)
    doubled = 2 * np.arctan2(down, across)
    return np.stack([across, down]), np.hypot(across, down), np.stack([np.cos(doubled), np.sin(doubled)])


def _in_phase(edges: list[np.ndarray], waves: np.ndarray) -> np.ndarray:
    """The lattice of two `waves`, shifted so that its lines fall on the picture's edges."""
    to_modules = np.eye(3)
    for row, wave in zip(to_modules, waves, strict=False):
        doubled = 2 * np.arctan2(wave[1], wave[0])
        facing = edges[0] + np.cos(doubled) * edges[1] + np.sin(doubled) * edges[2]
        across, down = (
            np.exp(2j * np.pi * cycles * (np.arange(length) + 0.5))
            for cycles, length in zip(wave, facing.shape[::-1], strict=True)
        )
        row[:] = *wave, -np.angle(down @ facing @ across) / (2 * np.pi)
    return np.linalg.inv(to_modules)


def _placed(grey: np.ndarray, lattice: np.ndarray, texts: tuple[str, ...]) -> list[Grid]:
    height, width = grey.shape
    pitch = float(np.abs(np.linalg.det(lattice)) ** 0.5)
    outline = project(np.linalg.inv(lattice), np.array([(0, 0), (width, 0), (width, height), (0, height)]))
    start = outline.min(0).round()
    columns, rows = (outline.max(0).round() - start).astype(int)
    lattice, contrast, across = lattice @ scaling(1, start), ContrastMap.of(grey, pitch), max(columns, rows)
    tones = contrast.at(lattice[None], module_centres(across)).reshape(across, across)[:rows, :columns].copy()
    grids = []
    for version in VERSIONS:
        size = modules_across(version)
        if _LEAST_SHARE * min(grey.shape) <= size * pitch and size <= min(tones.shape):
            windows = [_windows(tones, version, turns, _OFFSETS_WITH_TEXT if texts else _OFFSETS) for turns in TURNS]
            upright, places = map(np.concatenate, zip(*windows, strict=True))
            grids.append(best_grid(upright, lattice @ places, version, texts))
    return grids


def _windows(tones: np.ndarray, version: int, turns: int, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Where the function patterns fit best after `turns` turns: the upright tones, and maps from them to `tones`."""
    template = np.ascontiguousarray(np.rot90(pattern_template(version), turns))
    fit = np.abs(cv2.matchTemplate(tones, template, cv2.TM_CCORR))
    rows, columns = np.unravel_index(np.argsort(-fit, axis=None)[:count], fit.shape)
    windows = np.lib.stride_tricks.sliding_window_view(tones, template.shape)[rows, columns]
    turn, half = np.eye(3), len(template) / 2
    turn[:2, :2] = np.linalg.matrix_power(_QUARTER_TURN, turns)
    places = np.tile(turn @ scaling(1, -half), (len(rows), 1, 1))
    places[:, :2, 2] += np.c_[columns, rows] + half
    return np.rot90(windows, -turns, axes=(1, 2)), places

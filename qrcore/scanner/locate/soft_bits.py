"""Soft readings of a located symbol: for each module, positive for dark, and larger where it is more certain.

Where the code was painted into the artwork, a module's tone against its surroundings is the best evidence. Where it was
blended faintly over a picture, the picture varies as much as the code does, but it seldom has a step exactly where two
modules meet. So some readings take the step between two neighbours as evidence that they are alike or differ, and
spread that evidence over the grid by belief propagation.
"""

import cv2
import numpy as np

from ...symbol.code import Symbol
from .grid import BORDER, CELLS, local_contrast

# A step is measured between the cells at these depths on each side of a boundary: for crisp, soft and round modules.
_DEPTHS = ((0, 1), (0, 2), (1, 4))
_TAILS = 3  # The picture's own steps follow Student's t with these degrees of freedom, so a stray edge is forgiven.
_PRIOR = 0.6  # A module's own tone contributes this much to its log-odds.
_FIRST_GUESS = 6  # It contributes this much to the first guess, from which the code's contrast is measured.
_SWEEPS = 6  # Belief propagation has settled after this many.
_DOT_GAIN = 20  # This scales a dot's local contrast to about the range of grey levels that the other readings have.

# Steps, in grey levels.
_OUTLIER = 3  # A step is clipped at this many times the mean around it.
_LEAST_HEIGHT = 0.5  # The code's own step is taken to be at least this high.
_SPREAD_PER_HEIGHT, _LEAST_SPREAD = 0.15, 0.3  # These are added to the measured scatter of the steps.

# The widths of Gaussian means, in modules.
_NEIGHBOURS = 1.5  # A module is compared with this mean.
_DOT = 0.3  # A dot is compared with this one.
_EVEN = 2.5  # The code's contrast is taken to be constant over this distance.
_FAR_WINDOW, _NEAR_WINDOW = 2.5, 5  # A decoder's threshold, from far away and from close by.

_SYMBOL = np.s_[BORDER:-BORDER, BORDER:-BORDER]


def soft_readings(view: np.ndarray) -> list[np.ndarray]:
    """Readings of a close-up, each suited to one way of drawing a module: as a tone, a square, or a dot."""
    middles = _middles(view)
    tones = _squashed(_around(middles, _NEIGHBOURS) - middles)
    dots = _squashed(_DOT_GAIN * _middles(local_contrast(view, _DOT * CELLS)))
    squares = [_propagated([_steps(view, *depth), _steps(view.T, *depth)], tones) for depth in _DEPTHS]
    return [*map(_squashed, _thresholded(view)), *squares, dots]


def reads_by_threshold(view: np.ndarray, symbol: Symbol) -> bool:
    """Whether a plain threshold leaves no more wrong codewords in any block than error correction can mend."""
    return any(symbol.correction_used((tones > 0) != symbol.modules) <= 1 for tones in _thresholded(view))


def has_round_finders(view: np.ndarray) -> bool:
    """Whether the finders' rings cross the diagonals where circles would, and not where squares would."""
    steps = np.arange(-4 * CELLS, 4 * CELLS)
    near, far = (round((BORDER + 3.5) * CELLS), len(view) - round((BORDER + 3.5) * CELLS))
    diagonal = sum(
        view[row + steps, column + direction]
        for row, column in ((near, near), (near, far), (far, near))
        for direction in (steps, steps[::-1])
    )
    offsets = np.abs(steps + 0.5) / CELLS
    square, circle = (np.digitize(radii, (1.5, 2.5, 3.5)) % 2 for radii in (offsets, offsets * 2**0.5))
    diagonal = diagonal - np.mean(diagonal)
    return bool(diagonal @ circle > max(diagonal @ square, 0))


def _thresholded(view: np.ndarray) -> list[np.ndarray]:
    """How much darker each module is than a threshold, as decoders see it from far away and from close by."""
    centre = slice(CELLS // 2 - 1, CELLS // 2 + 1)
    cells = _cells(view)
    means, centres = cells.mean((2, 3)), cells[..., centre, centre].mean((2, 3))
    return [_around(means, _FAR_WINDOW) - _middles(view), _around(centres, _NEAR_WINDOW) - centres]


def _cells(view: np.ndarray) -> np.ndarray:
    """[n, n, CELLS, CELLS]: the samples of each module."""
    across = len(view) // CELLS
    return view.reshape(across, CELLS, across, CELLS).swapaxes(1, 2)[_SYMBOL]


def _middles(view: np.ndarray) -> np.ndarray:
    middle = slice(CELLS // 4, -CELLS // 4)
    return _cells(view)[..., middle, middle].mean((2, 3))


def _steps(view: np.ndarray, near: int, far: int) -> np.ndarray:
    """[n, n - 1]: how much lighter it gets from each module to the next on its right."""
    cells = _cells(view)[:, :, 1:-1]
    return np.median(cells[:, 1:, :, near:far].mean(3) - cells[:, :-1, :, CELLS - far : CELLS - near].mean(3), axis=2)


def _propagated(steps: list[np.ndarray], tones: np.ndarray) -> np.ndarray:
    """Log-odds of dark, from the steps across and (transposed) down."""
    odds = _FIRST_GUESS * tones
    for _ in range(2):  # the second time, the code's contrast is measured on a better reading
        guess = np.tanh(odds / 2)
        likelihoods = [_likelihoods(*pair) for pair in zip(steps, (guess, guess.T), strict=True)]
        messages, odds = np.zeros((2, 2, *steps[0].shape), np.float32), _PRIOR * tones
        for _ in range(_SWEEPS):
            updated = _PRIOR * tones
            for (up, level, down), sent, old, new in zip(
                likelihoods, messages, (odds, odds.T), (updated, updated.T), strict=True
            ):
                left, right = old[:, :-1] - sent[0], old[:, 1:] - sent[1]
                sent[0] += np.logaddexp(level + right, up) - np.logaddexp(down + right, level)
                sent[1] += np.logaddexp(level + left, down) - np.logaddexp(up + left, level)
                sent /= 2  # damped, since the grid has loops
                new[:, :-1] += sent[0]
                new[:, 1:] += sent[1]
            odds = updated
    return odds


def _likelihoods(steps: np.ndarray, guess: np.ndarray) -> list[np.ndarray]:
    """Log-likelihoods of each step if it goes from dark to light, between like modules, and from light to dark."""
    expected, limit = (guess[:, :-1] - guess[:, 1:]) / 2, _OUTLIER * _around(np.abs(steps), _EVEN)
    height = _around(steps.clip(-limit, limit) * expected, _EVEN) / (_around(expected**2, _EVEN) + 1e-3)
    height = height.clip(_LEAST_HEIGHT)
    scatter = _around(np.minimum(np.abs(steps - height * expected), height), _NEIGHBOURS)
    spread = scatter + _SPREAD_PER_HEIGHT * height + _LEAST_SPREAD
    return [-(_TAILS + 1) / 2 * np.log1p(((steps - sign * height) / spread) ** 2 / _TAILS) for sign in (1, 0, -1)]


def _squashed(values: np.ndarray) -> np.ndarray:
    """Scaled by the local contrast and limited to -1..1, so that no bright highlight outweighs its neighbours."""
    return np.tanh(values / (_around(np.abs(values), 2) + 1))


def _around(values: np.ndarray, modules: float) -> np.ndarray:
    return cv2.GaussianBlur(values, (0, 0), modules)

"""Turning the marks that were planned into shapes: in shades of the picture's colours, or in the code's exact colours.

The arrays here have a value for each module of the symbol and its quiet zone. `chosen` are the modules to mark, `tones`
is the luma under them, and `moves` is the luma that each mark should add, all of one sign.
"""

import cv2
import numpy as np

from ..picture.palette import as_colour, luma_of, shade
from ..symbol.frame import QUIET_ZONE, Colour
from .mark_styles import JOINED, mark_shapes
from .outlines import Shape

PAINT_RANGE = 0.02, 0.98
"""The luma of the darkest and the lightest tone-on-tone paint."""

_EVENNESS = 2.0  # A mark is at least as strong as the marks within about this many modules are on average.
_JOINED_POWER = 6  # Marks that run together take a power mean of their moves, which is near the largest.
_OPAQUE_MOVE = 0.4  # A mark that moves its module by this much luma is opaque. Fainter ones let the picture through.
_CHROMA, _MOST_CHROMA = 2.0, 0.3  # Paint has this many times its ground's chroma, up to a limit.
_OPACITY_STEP, _COLOUR_STEP = 0.2, 24  # Marks that are this alike share one shape, so that a vector file has few paths.
_SIZES = np.array([0.58, 0.72, 0.86, 1.0])  # In exact colours, a mark takes the smallest scale that is enough.
_LENS = 0.6  # The lens blur in a photograph from far away, as a share of a full mark's radius.

_SYMBOL = np.s_[QUIET_ZONE:-QUIET_ZONE, QUIET_ZONE:-QUIET_ZONE]


def tone_on_tone(
    style: str, chosen: np.ndarray, tones: np.ndarray, moves: np.ndarray, colours: np.ndarray
) -> list[Shape]:
    """Marks in shades of the `colours` under them."""
    moves = _evened(moves, chosen)
    if style in JOINED:  # Marks that run together share one colour and one opacity.
        moves = np.sign(moves[chosen][0]) * _mean_of_joined(moves**_JOINED_POWER, chosen) ** (1 / _JOINED_POWER)
        tones = _mean_of_joined(tones, chosen)
        colours = np.dstack([_mean_of_joined(channel, chosen) for channel in colours.transpose(2, 0, 1)])
    moves, tones, colours = moves[chosen], tones[chosen], colours[chosen]
    room = np.where(moves > 0, PAINT_RANGE[1] - tones, tones - PAINT_RANGE[0]).clip(PAINT_RANGE[0], _OPAQUE_MOVE)
    opacities = (np.ceil(np.abs(moves) / room / _OPACITY_STEP) * _OPACITY_STEP).clip(_OPACITY_STEP, 1)
    most_chroma = (np.ptp(colours, axis=1, keepdims=True) / 255).clip(_MOST_CHROMA)
    paints = shade(colours, (tones + moves / opacities).clip(*PAINT_RANGE), most_chroma, _CHROMA)
    groups = np.unique(np.c_[opacities, np.rint(paints / _COLOUR_STEP)], axis=0, return_inverse=True)[1].ravel()
    shapes, marked = [], chosen.copy()
    for members in (groups == group for group in range(groups.max() + 1)):
        marked[chosen] = members
        shapes += mark_shapes(style, marked[_SYMBOL], as_colour(paints[members].mean(0)), float(opacities[members][0]))
    return shapes


def exact(style: str, chosen: np.ndarray, tones: np.ndarray, moves: np.ndarray, colour: Colour) -> list[Shape]:
    """Opaque marks in one colour. Unless they are joined, they are no larger than they must be."""
    if style in JOINED:
        return mark_shapes(style, chosen[_SYMBOL], colour, 1)
    # A lens mixes light, which is about the square of luma.
    needed = np.abs((tones + _evened(moves, chosen)) ** 2 - tones**2) / (np.abs(luma_of(colour) ** 2 - tones**2) + 1e-3)
    seen = 1 - np.exp(-0.5 * (_SIZES / _LENS) ** 2)
    sizes = _SIZES[np.searchsorted(seen[:-1] / seen[-1], needed)]
    groups = {size: (chosen & (sizes == size))[_SYMBOL] for size in np.unique(sizes[chosen])}
    return [shape for size, members in groups.items() for shape in mark_shapes(style, members, colour, 1, size)]


def _evened(moves: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """Each move raised to the mean of those around it, since marks of equal strength look designed."""
    weight = cv2.GaussianBlur(chosen.astype(np.float32), (0, 0), _EVENNESS) + 1e-6
    usual = cv2.GaussianBlur(chosen * moves, (0, 0), _EVENNESS) / weight
    return np.where(np.abs(usual) > np.abs(moves), usual, moves)


def _mean_of_joined(values: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """`values` averaged over each group of `chosen` modules that touch."""
    labels = cv2.connectedComponents(chosen.astype(np.uint8), connectivity=4)[1].astype(int)
    return (np.bincount(labels.ravel(), values.ravel()) / np.bincount(labels.ravel()).clip(1))[labels]

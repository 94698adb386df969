"""Scoring possible places of a symbol by the modules that are known before it is read.

Every symbol has its function patterns and one of 32 format words. A known text adds its own bits, and often the
standard's padding, which together outweigh the finders several times.
"""

from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from ...picture.resize import resize
from ...symbol.encodings import messages
from ...symbol.layout import LEVELS, Role, capacity, layout
from ...symbol.stream import stream_of
from ..decode.decoders import UNIT_SQUARE
from .grid import Grid, local_contrast, project, sample, scaling

SAMPLES = 2  # A contrast map has this many pixels per module.

# Artists keep the row and the column through a finder's centre, which detectors scan, and paint over the rest.
_OFF_THE_CROSS = 0.5  # So the rest of a finder has this weight.
_SEPARATOR, _TIMING = 0.6, 0.7  # These patterns have these weights, and the others have 1.
_REACH = 1.25  # A module is compared with its surroundings within about this many modules.
_ENCODINGS = 4  # Only this many encodings of a text serve as templates, since the rest are rare.


@dataclass(frozen=True, eq=False)
class ContrastMap:
    """A picture's local contrast at the scale of one module size."""

    values: np.ndarray  # positive for dark
    from_picture: np.ndarray  # the homography from the picture's pixels to `values`

    @classmethod
    def of(cls, grey: np.ndarray, pitch: float, shrunk: np.ndarray | None = None) -> "ContrastMap":
        """For modules of `pitch` pixels. `shrunk` is a smaller copy of `grey` to start from, which saves time."""
        width, height = (max(round(SAMPLES * length / pitch), 1) for length in grey.shape[::-1])
        small = resize(grey if shrunk is None else shrunk, (width, height)).astype(np.float32)
        return cls(local_contrast(small, _REACH * SAMPLES), scaling(np.divide(small.shape, grey.shape)[::-1]))

    def at(self, homographies: np.ndarray, points: np.ndarray) -> np.ndarray:
        """[places, points]: the contrast at `points` in modules, for each homography from modules to the picture."""
        matrices = (self.from_picture @ homographies).astype(np.float32)
        return sample(self.values, project(matrices, points.astype(np.float32)))


@cache
def finder_template() -> np.ndarray:
    """[9, 9]: a finder and its separator, positive for dark, and larger where artists leave more of it."""
    rows, columns = np.abs(np.indices((9, 9)) - 4)
    rings = np.array([1, 1, -1, 1, -_SEPARATOR])[np.maximum(rows, columns)]
    return (rings * np.where(rows * columns, _OFF_THE_CROSS, 1)).astype(np.float32)


@cache
def pattern_template(version: int) -> np.ndarray:
    """[n, n]: the function patterns of the upright symbol, weighted as `finder_template` is, and 0 elsewhere."""
    plan = layout(version, LEVELS[0])
    template = np.where(plan.blanks[0], 1, -1) * ~np.isin(plan.roles, (Role.DATA, Role.FORMAT))
    template = (template * np.where(plan.roles == Role.TIMING, _TIMING, 1)).astype(np.float32)
    template[:8, :8] = template[:8, :-9:-1] = template[:-9:-1, :8] = finder_template()[1:, 1:]
    return template


def best_grid(tones: np.ndarray, homographies: np.ndarray, version: int, texts: tuple[str, ...] = ()) -> Grid:
    """The best of some places, given the [places, n, n] tones at each. Each may be mirrored, or light on dark."""
    places, size = tones.shape[:2]
    inverted = tones.reshape(places, -1) @ pattern_template(version).ravel() < 0
    tones = np.where(inverted[:, None, None], -tones, tones)
    scores = agreement(np.concatenate([tones, tones.swapaxes(1, 2)]).reshape(2 * places, -1), version, texts)
    transposed, best = divmod(int(scores.argmax()), places)
    corners = project(homographies[best], size * (UNIT_SQUARE[:, ::-1] if transposed else UNIT_SQUARE))
    return Grid(corners, version, bool(inverted[best]), float(scores.max()))


def agreement(tones: np.ndarray, version: int, texts: tuple[str, ...]) -> np.ndarray:
    """For each row of [places, n * n] tones, its score against the best template, in standard deviations."""
    template = pattern_template(version).ravel()
    patterns, power = tones @ template, template @ template
    groups = [group for text in (None, *texts) for group in _variable_modules(version, text)]
    return np.max([(patterns + (tones[:, at] @ signs.T).max(1)) / np.sqrt(power + len(at)) for at, signs in groups], 0)


@lru_cache(maxsize=64)
def _variable_modules(version: int, text: str | None) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each level and encoding of `text`: the flat indices of the modules it fixes, and [masks, count] signs."""
    groups = []
    for level in LEVELS:
        plan, room = layout(version, level), capacity(version, level)
        runs = [np.zeros(0, bool)]
        if text is not None:
            fitting = [message for message in messages(text, version)[:_ENCODINGS] if len(message) <= room]
            runs = [*fitting, *(stream_of(message, room, False).bits for message in fitting)]
        formats = np.flatnonzero(plan.roles == Role.FORMAT)
        data = plan.data_modules
        for bits in runs:
            at = np.r_[formats, data[: len(bits)]]
            dark = plan.blanks.reshape(len(plan.blanks), -1)[:, at] ^ np.r_[np.zeros(len(formats), bool), bits]
            groups.append((at, np.where(dark, np.float32(1), np.float32(-1))))
    return groups

"""Every code in a picture, with its text where that can be recovered.

Three searches suggest places: a decoder on shrunken and blurred copies, the lattice of the picture's edges, and a
matched filter for finders. Each place is fitted, read softly and decoded.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from ...picture.resize import within
from ...symbol.code import Symbol
from ...symbol.layout import modules_across
from ...symbol.matching import cost, likely_messages, nearest_symbol
from ...symbol.recovery import consensus, recover
from ..decode.decoders import UNIT_SQUARE, Read, zxing
from ..decode.reading import distances, read_anywhere
from .finders import finder_grids
from .fitting import fitted, rescored
from .grid import Grid, close_up, homography_between
from .lattice import lattice_grids
from .soft_bits import has_round_finders, reads_by_threshold, soft_readings
from .templates import ContrastMap, best_grids

# Scores, in standard deviations of chance.
_WORTH_FITTING = 5.5
_WORTH_READING = 6.5
POSSIBLY_A_CODE = 8
PLAINLY_A_CODE = 9.5
_PLAINLY_THE_MESSAGE = 5.5  # on a text's own bits alone

_FITTED, _READ = 4, 2  # places of each search that may fail at that stage before the search gives up
_PLAINLY_NEARER = 0.25  # of the mismatch with standard padding, since free padding always fits a little better
_BLUR = 1.2  # pixels
_BLURRED_UP_TO = 400  # pixels: copies this small are also given to the decoder out of focus


@dataclass(frozen=True, eq=False)
class LocatedCode:
    grid: Grid
    reading: np.ndarray = field(repr=False)  # [n, n] of the upright symbol, positive for a dark module
    view: np.ndarray = field(repr=False)  # the close-up that was read
    text: str | None = None
    proven: bool = False  # the text was decoded from the picture, and not only matched to a text that was given
    symbol: Symbol | None = None  # upright. None if the text is unknown, or no encoding of it matches
    message: np.ndarray | None = field(default=None, repr=False)  # the symbol's data bits, up to the terminator

    @property
    def tolerant(self) -> bool:
        """Whether a reader that finds the grid, however faint its finders, can decode it with a plain threshold."""
        return self.symbol is not None and reads_by_threshold(self.view, self.symbol)

    @property
    def round_finders(self) -> bool:
        return has_round_finders(self.view)


def find_codes(
    grey: np.ndarray, text: str | None = None, reads: Sequence[Read] = (), *, least_score: float = PLAINLY_A_CODE
) -> list[LocatedCode]:
    """The codes in a picture, those with a text first. A code without one is listed if it reaches `least_score`.

    `text`, and the texts of other decoders' `reads`, serve as templates, which finds much fainter codes.
    """
    own = _decoded(grey)
    decoded = [read.text for read in (*own, *reads) if read.text]
    texts = tuple(dict.fromkeys([*decoded, *([text] if text else [])]))
    codes: list[LocatedCode] = []
    for read in own:
        if read.text and not any(read.overlaps(code.grid.corners) for code in codes):
            grid = fitted(grey, _grid_of(grey, read))
            codes.append(replace(_read(grey, grid, (read.text,)), text=read.text, proven=True))
    if not any(code.grid.edges.mean() > min(grey.shape) / 2 for code in codes):
        codes += _examined(grey, lattice_grids(grey, texts), texts, codes)
    codes += _examined(grey, finder_grids(grey, [code.grid for code in codes if code.text]), texts, codes)
    distinct: list[LocatedCode] = []
    for code in sorted(codes, key=lambda code: (code.text is None, -code.grid.score)):
        if (code.text or code.grid.score >= least_score) and not any(code.grid.overlaps(one.grid) for one in distinct):
            distinct.append(replace(code, proven=code.proven or code.text in decoded))
    return distinct


def text_of(symbol: Symbol) -> str | None:
    """What a clean print of a symbol reads as, whatever its modes and charset."""
    light = np.pad(~symbol.modules, 4, constant_values=True)
    reads = zxing(np.kron(light, np.full((3, 3), 255, np.uint8)))
    return reads[0].text if reads else None


def _decoded(grey: np.ndarray) -> list[Read]:
    """What zxing-cpp reads in the picture and in shrunken and blurred copies, in the picture's own coordinates."""
    reads = read_anywhere(zxing, grey)
    for view in distances(within(grey, _BLURRED_UP_TO)):
        scale = max(grey.shape) / max(view.shape)
        reads += [replace(read, corners=read.corners * scale) for read in zxing(cv2.GaussianBlur(view, (0, 0), _BLUR))]
    return reads


def _grid_of(grey: np.ndarray, read: Read) -> Grid:
    """A decoder's outline does not say whether the symbol is mirrored or inverted, so the templates decide."""
    places = [homography_between(UNIT_SQUARE * read.modules, np.roll(read.corners, turn, 0)) for turn in range(4)]
    version = (read.modules - modules_across(0)) // 4
    return best_grids(ContrastMap.of(grey, read.pitch), np.array(places), version, (read.text,))[0]


def _is_taken(grid: Grid, codes: Sequence[LocatedCode]) -> bool:
    return any(code.text and grid.overlaps(code.grid) for code in codes)


def _examined(
    grey: np.ndarray, grids: list[Grid], texts: tuple[str, ...], known: Sequence[LocatedCode]
) -> list[LocatedCode]:
    """The best of `grids`, fitted and read, apart from those where a code's text is `known` already."""
    codes: list[LocatedCode] = []
    tried: list[Grid] = []
    for grid in sorted(grids, key=lambda grid: -grid.score):
        failures = sum(code.text is None for code in codes)
        if grid.score < _WORTH_FITTING or len(tried) - len(codes) + failures >= _FITTED or failures >= _READ:
            break
        if _is_taken(grid, [*known, *codes]) or any(_same_place(grid, other) for other in tried):
            continue
        tried.append(grid)
        grid = fitted(grey, grid)
        grid = rescored(close_up(grey, grid), grid, texts)
        if grid.score >= _WORTH_READING and not any(_same_place(grid, code.grid) for code in (*known, *codes)):
            codes.append(_read(grey, grid, texts))
    return codes


def _same_place(one: Grid, other: Grid) -> bool:
    return one.version == other.version and bool(np.abs(one.corners - other.corners).max() < 0.4 * one.pitch)


def _read(grey: np.ndarray, grid: Grid, texts: tuple[str, ...]) -> LocatedCode:
    view = close_up(grey, grid)
    readings = soft_readings(view)
    reading = consensus(readings)
    proven = _recovered(readings, grid.version)
    if not (held := proven or _matched(texts, grid.version, reading)):
        return LocatedCode(grid, reading, view)
    symbol, message = held
    grid = fitted(grey, grid, symbol.modules)
    return LocatedCode(grid, reading, close_up(grey, grid), symbol.text, proven is not None, symbol, message)


def _recovered(readings: list[np.ndarray], version: int) -> tuple[Symbol, np.ndarray] | None:
    if not ((recovered := recover(readings, version, 0)) and (text := text_of(recovered.symbol))):
        return None
    symbol, reading = replace(recovered.symbol, text=text), consensus(readings)
    # The message is proven, but its padding may only have been assumed to be the standard's.
    freer = nearest_symbol(text, recovered.message, version, 0, reading)
    return freer if cost(freer, reading) < _PLAINLY_NEARER * cost(symbol, reading) else symbol, recovered.message


def _matched(texts: tuple[str, ...], version: int, reading: np.ndarray) -> tuple[Symbol, np.ndarray] | None:
    """The symbol of whichever text agrees best with the reading, if it does so beyond chance."""
    ranked = [(score, text, message) for text in texts for score, message in likely_messages(text, version, 0, reading)]
    for score, text, message in sorted(ranked, key=lambda entry: -entry[0]):
        if score >= _PLAINLY_THE_MESSAGE:
            symbol = nearest_symbol(text, message, version, 0, reading)
            if text_of(symbol) == text:  # without an ECI, a decoder has to guess the charset
                return symbol, message
    return None

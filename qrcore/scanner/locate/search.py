"""Every code in a picture, with its text where that can be recovered.

Three searches suggest places: a decoder on shrunken and blurred copies, the lattice of the picture's edges, and a
matched filter for finders. Each place is fitted, read with a certainty for each module, and decoded.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from ...picture.resize import within
from ...symbol.code import Symbol
from ...symbol.matching import cost, likely_messages, nearest_symbol
from ...symbol.recovery import consensus, recover
from ..decode.decoders import Read, zxing
from ..decode.reading import distances, read_anywhere
from .finders import finder_grids
from .fitting import fitted, rescored
from .grid import Grid, close_up
from .lattice import lattice_grids
from .soft_bits import reads_by_threshold, soft_readings

# Thresholds on a grid's score, in standard deviations above chance. Pictures without a code seldom score over 7, though
# brickwork reaches 8.
_WORTH_FITTING = 5.5
_WORTH_READING = 6.5
POSSIBLY_A_CODE = 8
PLAINLY_A_CODE = 9.5
_PLAINLY_THE_MESSAGE = 5.5  # This one is for a text's own bits, without the patterns.

_FAILED_FITS, _FAILED_READINGS = 4, 2  # Each search gives up after this many failures.
_SAME_PLACE = 0.4  # Two grids are the same if their corners are within this many modules.
_FILLS_THE_PICTURE = 0.35  # If a decoded code covers this share of the picture, the lattice search is skipped.
# Free padding always fits better than the standard's, so it is believed only if it has under this share of the cost.
_FREE_PADDING_COST = 0.25
_BLURRED_UP_TO, _BLUR = 400, 1.2  # In pixels. Copies up to this size are also given to the decoder with this blur.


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


def find_codes(
    grey: np.ndarray, text: str | None = None, reads: Sequence[Read] = (), *, least_score: float = PLAINLY_A_CODE
) -> list[LocatedCode]:
    """The codes in a picture, those with a text first. A code without one is listed if it reaches `least_score`.

    `text` serves as a template, which finds much fainter codes. `reads` are what other decoders read here.
    """
    own = _decoded(grey)
    codes: list[LocatedCode] = []
    search = _Search(grey, text, [read for read in (*own, *reads) if read.text], codes)
    for read in own:
        if read.text and not search.is_taken(Grid.of(read)):
            code = search.read(fitted(grey, Grid.of(read)))
            codes.append(code if code.proven else replace(code, text=read.text, proven=True, symbol=None, message=None))
    if not any(code.grid.edges.mean() ** 2 > _FILLS_THE_PICTURE * grey.size for code in codes):
        search.examine(lattice_grids(grey, search.texts))
    search.examine(finder_grids(grey, [code.grid for code in codes if code.text]))
    distinct: list[LocatedCode] = []
    for code in sorted(codes, key=lambda code: (not code.proven, code.text is None, -code.grid.score)):
        if (code.text or code.grid.score >= least_score) and not any(code.grid.overlaps(one.grid) for one in distinct):
            distinct.append(code)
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


@dataclass(frozen=True)
class _Search:
    grey: np.ndarray
    text: str | None
    reads: list[Read]
    codes: list[LocatedCode]  # every place that has been read so far

    @property
    def texts(self) -> tuple[str, ...]:
        """The texts that the picture may hold in a place that has not been read yet."""
        known = {code.text for code in self.codes}
        texts = [self.text, *(read.text for read in self.reads if read.text not in known)]
        return tuple(dict.fromkeys(filter(None, texts)))

    def is_taken(self, grid: Grid) -> bool:
        return any(code.text and grid.overlaps(code.grid) for code in self.codes)

    def examine(self, grids: list[Grid]) -> None:
        """Fit and read `grids`, the best first, for as long as they yield codes."""
        failed: list[Grid] = []
        unread = 0
        for grid in sorted(grids, key=lambda grid: -grid.score):
            if grid.score < _WORTH_FITTING or len(failed) == _FAILED_FITS or unread == _FAILED_READINGS:
                return
            if self.is_taken(grid) or any(_same_place(grid, other) for other in failed):
                continue
            closer = rescored(self.grey, fitted(self.grey, grid), self.texts)
            if closer.score >= _WORTH_READING and not any(_same_place(closer, code.grid) for code in self.codes):
                self.codes.append(self.read(closer))
                if self.codes[-1].text:
                    continue
                unread += 1
            failed.append(grid)

    def read(self, grid: Grid) -> LocatedCode:
        view = close_up(self.grey, grid)
        readings = soft_readings(view)
        reading = consensus(readings)
        # A neighbour's text is never tried: two links of one site agree in most of their bits.
        decoded = [read.text for read in self.reads if read.overlaps(grid.corners)]
        recovered = _recovered(readings, grid.version)
        held = recovered or _matched(list(dict.fromkeys(decoded or filter(None, [self.text]))), grid.version, reading)
        if held is None:
            return LocatedCode(grid, reading, view)
        symbol, message = held
        grid = fitted(self.grey, grid, symbol.modules)
        proven = bool(recovered or decoded)
        return LocatedCode(grid, reading, close_up(self.grey, grid), symbol.text, proven, symbol, message)


def _same_place(one: Grid, other: Grid) -> bool:
    return one.version == other.version and bool(np.abs(one.corners - other.corners).max() < _SAME_PLACE * one.pitch)


def _recovered(readings: list[np.ndarray], version: int) -> tuple[Symbol, np.ndarray] | None:
    if not ((recovered := recover(readings, version)) and (text := text_of(recovered.symbol))):
        return None
    symbol, reading = replace(recovered.symbol, text=text), consensus(readings)
    # The message is proven, but its padding may only have been assumed to be the standard's.
    freer = nearest_symbol(text, recovered.message, version, reading)
    return freer if cost(freer, reading) < _FREE_PADDING_COST * cost(symbol, reading) else symbol, recovered.message


def _matched(texts: list[str], version: int, reading: np.ndarray) -> tuple[Symbol, np.ndarray] | None:
    """The symbol of whichever text agrees best with the reading, if it does so beyond chance."""
    ranked = [(score, text, message) for text in texts for score, message in likely_messages(text, version, reading)]
    for score, text, message in sorted(ranked, key=lambda entry: -entry[0]):
        if score >= _PLAINLY_THE_MESSAGE:
            symbol = nearest_symbol(text, message, version, reading)
            if text_of(symbol) == text:  # without an ECI, a decoder has to guess the charset
                return symbol, message
    return None

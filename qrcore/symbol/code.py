"""The values that pass between the stages."""

from dataclasses import dataclass, replace

import numpy as np

from ..options.making import DEFAULT_CHOICES, DEFAULT_COLOURS, Choices, Colours
from .frame import Box, Colour, Frame
from .layout import Layout, Role, codewords_of, layout


@dataclass(frozen=True, eq=False)
class Symbol:
    """A valid QR symbol. Its arrays are [n, n] as it is shown, after `turns` quarter turns anticlockwise."""

    text: str
    version: int
    level: str
    mask: int
    turns: int
    modules: np.ndarray  # True = dark

    @property
    def size(self) -> int:
        return len(self.modules)

    @property
    def layout(self) -> Layout:
        return layout(self.version, self.level)

    @property
    def roles(self) -> np.ndarray:
        return np.rot90(self.layout.roles, self.turns)

    @property
    def solid(self) -> np.ndarray:
        """The finders, separators and alignment patterns. Detectors find these by their outlines."""
        return np.isin(self.roles, (Role.FINDER, Role.SEPARATOR, Role.ALIGNMENT))

    @property
    def finders(self) -> np.ndarray:
        """The finders and their separators."""
        return np.isin(self.roles, (Role.FINDER, Role.SEPARATOR))

    def codewords(self) -> list[np.ndarray]:
        """For each block, [codewords, 8] flat indices into `modules`."""
        words = codewords_of(self.layout, self.turns)
        return np.split(words.modules, words.starts[1:])

    def correction_used(self, wrong: np.ndarray) -> float:
        """The share of the worst block's error correction that these [n, n] wrong modules use. Over 1, it fails."""
        return max(int(wrong.ravel()[words].any(1).sum()) for words in self.codewords()) / self.layout.correctable

    def data_bits(self) -> np.ndarray:
        unmasked = (np.rot90(self.modules, -self.turns) ^ self.layout.blanks[self.mask]).ravel()
        return unmasked[self.layout.data_modules]


@dataclass(frozen=True)
class Gradient:
    """It keeps its end colours beyond its ends."""

    stops: tuple[tuple[float, Colour], ...]  # each with its offset, from 0 to 1
    opacities: tuple[float, ...]  # of the stops
    ends: tuple[float, ...]  # x and y of two points, or x, y and the radius of two circles
    matrix: tuple[float, ...]  # from the units of `ends` to those of its shape, in SVG's and PDF's order

    @property
    def is_radial(self) -> bool:
        return len(self.ends) == 6

    def scaled(self, factor: float, origin: tuple[float, float] = (0, 0)) -> "Gradient":
        return replace(self, matrix=tuple((np.multiply(self.matrix, factor) + np.r_[0, 0, 0, 0, origin]).tolist()))


@dataclass(frozen=True)
class Palette:
    """The colours of a code. `ink` is for the symbol's dark modules, even when it is the lighter of the two."""

    ink: Colour = (0, 0, 0)
    paper: Colour = (255, 255, 255)
    exact: bool = False  # True if shapes are opaque in these colours, and False if they only tint the picture
    named: bool = False  # True if the user named a colour, so that neither may be changed
    process: tuple[tuple[Colour, tuple[float, ...]], ...] = ()  # each colour named as cmyk(), with its percents
    gradient: Gradient | None = None  # over the symbol as a unit square. `ink` is then its stop of least contrast
    finder_ink: Colour | None = None
    transparent: bool = False  # True if `paper` only stands in for the page that the code will be on
    asked: Colours = DEFAULT_COLOURS  # what the user wrote


@dataclass(frozen=True, eq=False)
class Lock:
    """An area under a symbol that is left as it is, and the codewords that are lost because of it."""

    area: np.ndarray  # bool, over the symbol's square at any resolution
    given_up: np.ndarray  # [n, n] bool: the modules of codewords that are left to error correction
    exact: bool = False  # True for a logo, on whose edge not even an alignment pattern may be drawn


@dataclass(frozen=True, eq=False)
class Surroundings:
    """A code's masks over the whole picture, at any resolution, for a medium that redraws more than the symbol."""

    box: tuple[float, ...]  # the picture's, from the symbol's top left corner, as shares of the symbol's side
    priority: np.ndarray
    faces: np.ndarray | None = None
    subject: np.ndarray | None = None


@dataclass(frozen=True, eq=False)
class Problem:
    """What a code was solved from. If the code cannot be made to scan, its fallbacks are solved from this too."""

    greys: tuple[np.ndarray, ...]  # uint8: the symbol's square as the medium shows it, in each sampled frame
    priority: np.ndarray
    text: str
    robustness: float
    palette: Palette
    inverted: bool
    medium: str
    areas: tuple[np.ndarray, ...] = ()  # bool masks over the square to try locking, from the largest to the smallest
    has_logo: bool = False  # The first area is a logo.
    must_lock: bool = False  # The last area is the user's own mask.
    too_large_note: str = ""  # what the user is told if the first area cannot be locked
    choices: Choices = DEFAULT_CHOICES
    versions: range = range(0)
    symbol: Symbol | None = None  # If the symbol is given, only its lock is to be chosen.


@dataclass(frozen=True, eq=False)
class Code:
    """A symbol, where it sits, and what it was solved for: all that a renderer needs beside the picture."""

    symbol: Symbol
    frame: Frame
    priority: np.ndarray  # float32, square, over the symbol's box at any resolution; 1 = protect
    robustness: float
    notes: tuple[str, ...] = ()  # what solving did to the picture that the user would want to be told
    keep: np.ndarray | None = None  # bool, over the canvas at any resolution; True = no pixel may change
    inverted: bool = False  # light on dark: the symbol's dark modules are shown light
    palette: Palette = Palette()
    lock: Lock | None = None
    faces: np.ndarray | None = None  # bool, over the symbol's square. No mark is drawn there, even outside the lock.
    subject: np.ndarray | None = None  # float32, over the symbol's square: the outline that was given or cut out
    medium: str = "photo"  # a row of the table of media
    redraws_all: bool = False  # Its medium redraws the whole picture, and not only the part under the code.
    surroundings: Surroundings | None = None
    is_sized: bool = False  # The user has set the canvas's size in pixels.
    problem: Problem | None = None  # None if the code has no fallback

    @property
    def text(self) -> str:
        return self.symbol.text

    @property
    def shown_dark(self) -> np.ndarray:
        """[n, n] bool: the modules that look dark in the picture. In a light-on-dark code, the symbol's light ones."""
        return self.symbol.modules ^ self.inverted

    @property
    def spare_correction(self) -> float:
        """The share of the symbol's error correction that the lock has not spent."""
        correctable = len(self.symbol.layout.blocks) * self.symbol.layout.correctable
        return max(1 - self.lock.given_up.sum() / 8 / correctable, 0) if self.lock else 1

    @property
    def pitch(self) -> float:
        """Pixels per module, which need not be whole."""
        return self.frame.side / self.symbol.size

    @property
    def reach(self) -> Box:
        """The part of the canvas that holds the symbol and its quiet zone."""
        return self.frame.reach(self.symbol.size)

    @property
    def area(self) -> Box:
        """The part of the canvas that a drawing may change."""
        return (0, 0, *self.frame.size) if self.redraws_all else self.reach

"""The changes that the default renderer can make to luma: a few numbers a module, drawn at any resolution."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from ..scanner.model.grid import CELLS, centres, gaussian_rows
from ..symbol.code import Symbol
from ..symbol.frame import QUIET_ZONE
from .shapes import Outline, Shapes, dot, patterns, spread

_MARKS = 3  # along a module: with two, its centre cannot be cleared of texture
_SOFTNESS = 0.22  # modules: more shows less, and reads worse from a distance
_WASH = 4.7  # modules between the points that set a wash
_SMOOTH = 0.45  # modules: the blur that leaves no trace of the grid in a field with a value for each module
_DOT = 0.7, 0.3  # a dot's width in modules, and how it grows with each unit of robustness

_OUTLINE = Outline(edge=0.1, growth=0.1)  # a lens spreads light into dark, so dark is drawn wider
_GROUND = 0.51  # modules: the blur that parts a pattern's ground from its texture
_TEXTURE = 0.05  # luma that texture may have in a pattern: ZBar takes a steeper slope for an edge
_CROSS = 0.3  # modules to each side of a finder's middle lines that have none
_FIRST_LEVELS = -0.18, 0.17  # of dark and light patterns, about the picture's mean


class Strokes(NamedTuple):
    marks: Tensor  # [k, k]: what is added to data modules
    washes: Tensor  # [3, c, c]: a broad shift of their tone, the lightest that a dark pattern is, the darkest a light


class Drawing(NamedTuple):
    draw: Callable[[Strokes], tuple[Tensor, Tensor]]  # gives the new luma, and the part of it that is a broad shift
    dark: Tensor  # 0..1: where patterns are dark
    light: Tensor


class Brush:
    """For one symbol on the picture whose working grid is `grid`. A pattern that has the contrast keeps its tone."""

    def __init__(self, grid: Tensor, symbol: Symbol, shapes: Shapes, robustness: float) -> None:
        n, device = symbol.size, grid.device
        self._symbol, self._shapes, self._dot = symbol, shapes, _DOT[0] + _DOT[1] * (robustness - 0.5)
        self._middles, cells = centres(n, 1, device), centres(n, CELLS, device)
        self._knots = centres(n, _MARKS if shapes.dots == "auto" else 1, device)
        points = torch.linspace(-QUIET_ZONE, n + QUIET_ZONE, int(len(self._middles) / _WASH) + 2, device=device)
        self._wash = gaussian_rows(self._middles, points, 0.6 * _WASH)

        blur = gaussian_rows(self._middles, cells, _GROUND)
        within = torch.stack(patterns(symbol, shapes.finders, cells, cells, _OUTLINE)) ** 4 + 1e-4
        self._grounds = (blur @ (within * grid) @ blur.T) / (blur @ within @ blur.T)  # of dark patterns, and of light

        broad = gaussian_rows(points, cells, 4)
        mean = (broad @ grid @ broad.T).clamp(0.3, 0.7)
        washes = torch.stack([torch.zeros_like(mean), *(mean + level for level in _FIRST_LEVELS)])
        self.start = Strokes(grid.new_zeros(len(self._knots), len(self._knots)), washes)

    def on(self, luma: Tensor, rows: Tensor, columns: Tensor) -> Drawing:
        """For a picture whose pixels lie at `rows` and `columns`. All that the strokes do not change is done here."""
        down, across = (gaussian_rows(at, self._middles, _SMOOTH) for at in (rows, columns))
        dark, light = patterns(self._symbol, self._shapes.finders, rows, columns, _OUTLINE)
        data, marked = 1 - dark - light, self._marks(rows, columns)
        textures = _TEXTURE * torch.tanh((luma - down @ self._grounds @ across.T) / _TEXTURE)
        textures *= torch.outer(self._off_the_cross(rows), self._off_the_cross(columns))
        kept = data * luma + dark * textures[0] + light * textures[1]

        def draw(strokes: Strokes) -> tuple[Tensor, Tensor]:
            tone, ceiling, floor = self._wash @ strokes.washes @ self._wash.T
            levels = torch.stack([tone, self._grounds[0].minimum(ceiling), self._grounds[1].maximum(floor)])
            shift, darks, lights = down @ levels @ across.T
            drawn = kept.addcmul(data, shift + marked(strokes.marks)).addcmul(dark, darks).addcmul(light, lights)
            return drawn, data * shift

        return Drawing(draw, dark, light)

    def _off_the_cross(self, at: Tensor) -> Tensor:
        """0 on the lines through the finders' middles. In a sharp picture, ZBar takes the least texture for an edge."""
        return ((torch.minimum(at, self._symbol.size - at) - 3.5).abs() / _CROSS - 1).clamp_(0, 1)

    def _marks(self, rows: Tensor, columns: Tensor) -> Callable[[Tensor], Tensor]:
        if self._shapes.dots != "auto":
            dots = dot(self._shapes.dots, rows, columns, self._dot)
            return lambda marks: dots * spread(marks, rows, columns)
        down, across = (gaussian_rows(at, self._knots, _SOFTNESS) for at in (rows, columns))
        return lambda marks: down @ marks @ across.T

"""A code seen from the front, as the renderers and the scanner model need it, and the way back to its picture."""

from dataclasses import dataclass, replace

import numpy as np

from ...options.making import ROBUSTNESS
from ...picture import Pixels
from ...symbol.code import Code, Symbol
from ...symbol.frame import QUIET_ZONE, Box, Frame, region
from ..decode.decoders import UNIT_SQUARE
from .grid import Grid, homography_between, scaling, warp

_MARGIN = QUIET_ZONE + 2  # A resampled view has this many modules around the symbol.
_NO_PRIORITY = np.zeros((1, 1), np.float32)


@dataclass(frozen=True, eq=False)
class FrontView:
    """A picture in which a code is a level square that is not mirrored."""

    pixels: Pixels
    box: Box  # the symbol, in `pixels`
    turns: int  # of the symbol, in `pixels`
    grid: Grid  # the symbol, in the picture
    to_picture: np.ndarray  # the homography from `pixels` to the picture

    def code(self, symbol: Symbol, robustness: float = ROBUSTNESS.default) -> Code:
        """`symbol` in this view's place, turned as the code is shown."""
        shown = replace(symbol, turns=self.turns, modules=np.rot90(symbol.modules, self.turns - symbol.turns))
        frame = Frame.around((self.pixels.shape[1], self.pixels.shape[0]), self.box)
        return Code(shown, frame, _NO_PRIORITY, robustness, inverted=self.grid.inverted)

    def frame(self, shape: tuple[int, ...]) -> Frame:
        """The symbol's frame in the picture, which has that shape."""
        size = (shape[1], shape[0])
        if self.grid.is_upright and not self.grid.mirrored:
            return Frame.around(size, self.box)
        corners = tuple((x, y) for x, y in self.grid.corners.tolist())
        return replace(Frame.around(size, self.grid.bounds(shape)), corners=corners)

    def applied(self, picture: Pixels, changed: Pixels) -> Pixels:
        """`picture` with the difference between `changed` and this view. Only the difference is resampled."""
        if self.grid.is_upright:
            return np.ascontiguousarray(changed[:, ::-1]) if self.grid.mirrored else changed
        left, top, right, bottom = area = self.grid.bounds(picture.shape, QUIET_ZONE + 1)
        to_view = np.linalg.inv(self.to_picture) @ scaling(1, np.array([left, top]))
        difference = warp(changed.astype(np.int16) - self.pixels, to_view, (right - left, bottom - top))
        result = picture.copy()
        result[region(area)] = (picture[region(area)] + difference).clip(0, 255)
        return result


def front_view(pixels: Pixels, grid: Grid) -> FrontView:
    """A level square stays in its picture, which is flipped if need be. Any other code is cut out and resampled."""
    height, width = pixels.shape[:2]
    flip = scaling(np.array([-1, 1]), np.array([width, 0])) if grid.mirrored else np.eye(3)
    corners = grid.corners * flip.diagonal()[:2] + flip[:2, 2]
    # The corner nearest the top left stays there, so that faces stay as upright as they can.
    turns = int(corners.sum(1).argmin())
    corners = np.roll(corners, -turns, axis=0)
    if grid.is_upright:
        side = min(round(float(grid.edges.mean())), width, height)
        left, top = (corners.mean(0) - side / 2).round().clip(0, (width - side, height - side)).astype(int).tolist()
        shown = np.ascontiguousarray(pixels[:, ::-1]) if grid.mirrored else pixels
        return FrontView(shown, (left, top, left + side, top + side), turns, grid, flip)
    pitch = int(np.ceil(grid.edges.max() / grid.size))  # so that the nearest side loses no detail
    start, side = _MARGIN * pitch, grid.size * pitch
    to_picture = flip @ homography_between(UNIT_SQUARE * side + start, corners)
    shown = warp(pixels, to_picture, (side + 2 * start,) * 2)
    return FrontView(shown, (start, start, start + side, start + side), turns, grid, to_picture)

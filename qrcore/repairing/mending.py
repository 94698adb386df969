"""Drawing a symbol where a code was found: in the same place, at the same angle, and the same way round."""

from dataclasses import dataclass, replace

import numpy as np
import torch

from ..errors import QrError
from ..loop import first_that_scans
from ..options.making import Colours, Composition, Look
from ..picture import Mask, Pixels
from ..picture.canvas import fit, fit_mask, frames
from ..picture.masks import painted, resized_mask
from ..picture.palette import is_inverted, photograph_palette
from ..progress import Progress
from ..render.candidate import Candidate, Warp
from ..render.drawing import Rendering
from ..scanner.locate.grid import Grid
from ..scanner.locate.search import LocatedCode
from ..scanner.locate.view import FrontView, front_view
from ..solving import Request, Source, preference, protect, solve
from ..subject.faces import find_faces
from ..subject.inset import inset_logo
from ..subject.priority import estimate_priority
from ..symbol.code import Code, Symbol
from ..symbol.encodings import own_message
from ..symbol.frame import LEAST_PITCH, QUIET_ZONE, Frame, region
from ..symbol.layout import LEVELS, capacity
from ..symbol.matching import cost, nearest_symbol
from ..symbol.stream import smallest_version

_LEAST_ROOM = 0.75  # A symbol with fewer modules than this to the picture's edge gets a border at once.
_CORNER_RUN = 7  # zxing-cpp needs a dark module within this many of the finderless corner, on each of its sides.
_WORTH_CHANGING = 0.85  # The artwork's own symbol is kept unless another costs less than this share of it.


@dataclass(frozen=True, eq=False)
class Settings:
    """The options of one repair."""

    robustness: float
    look: Look
    colours: Colours
    keep: Mask | None  # over the picture, at any size
    extend: bool
    device: torch.device | None
    progress: Progress

    def candidate(self, canvas: Pixels, code: Code, warp: Warp | None = None) -> Candidate:
        return Candidate([canvas], code, self.look, device=self.device, warp=warp)


def mend(pixels: Pixels, target: LocatedCode, text: str, settings: Settings) -> Rendering:
    """`target` redrawn to hold `text`. The canvas is extended or enlarged only if it cannot scan otherwise."""
    symbol = _with_visible_corner(choose_symbol(front_view(pixels, target.grid), target, text, settings))
    grid = replace(target.grid, version=symbol.version)
    room = np.minimum(grid.corners, pixels.shape[1::-1] - grid.corners).min() / grid.pitch
    if not settings.extend or (room >= _LEAST_ROOM and grid.pitch >= LEAST_PITCH):
        try:
            return first_that_scans(in_place(pixels, grid, symbol, settings), settings.progress)
        except QrError:
            if room >= QUIET_ZONE or not settings.extend:
                raise
    return first_that_scans(_on_larger_canvas(pixels, grid, symbol, settings), settings.progress)


def choose_symbol(view: FrontView, target: LocatedCode, text: str, settings: Settings) -> Symbol:
    """The symbol of `text` that needs the least change where `target` lies, and can spare what must stay."""
    square, version = view.pixels[region(view.box)], target.grid.version
    held, message = (target.symbol, target.message) if target.text == text else (None, None)
    priority, has_logo = estimate_priority(square), inset_logo(square, target.grid.size) is not None
    needs_correction = has_logo or settings.keep is not None or bool(find_faces(square))
    square = 255 - square if target.grid.inverted else square
    if held and needs_correction:  # A symbol that follows the picture more closely has less error correction.
        return held
    if message is None and smallest_version(text, "L") > version:  # The text needs a finer grid in the same square.
        request = Request(text, settings.robustness, composition=Composition("fill"))
        return solve(Source([square], priority), request)[0].symbol
    message = own_message(text, version) if message is None else message
    levels = [level for level in LEVELS if len(message) <= capacity(version, level)]
    wanted = np.rot90(preference(square, priority, target.grid.size), -view.turns)
    nearest = nearest_symbol(text, message, version, wanted, levels[-1:] if needs_correction else levels)
    return held if held and cost(nearest, wanted) >= _WORTH_CHANGING * cost(held, wanted) else nearest


def _with_visible_corner(symbol: Symbol) -> Symbol:
    """`symbol` with a dark module at its finderless corner, if a decoder needs one. Error correction pays for it.

    With no alignment pattern, zxing-cpp looks for that corner. It takes a long light run there for the quiet zone.
    """
    upright = np.rot90(symbol.modules, -symbol.turns).copy()
    if symbol.version == 1 and not (upright[-_CORNER_RUN:, -1].any() and upright[-1, -_CORNER_RUN:].any()):
        upright[-1, -1] = True
    return replace(symbol, modules=np.rot90(upright, symbol.turns))


def _on_larger_canvas(pixels: Pixels, grid: Grid, symbol: Symbol, settings: Settings) -> Candidate:
    # The box may reach past the picture's edge, if that cuts the symbol.
    box, width = tuple(np.r_[grid.corners.min(0), grid.corners.max(0)].round().astype(int).tolist()), pixels.shape[1]
    [frame] = frames((width, len(pixels)), [box], [round((box[2] - box[0]) / grid.pitch)])
    palette = photograph_palette(pixels[region(grid.bounds(pixels.shape))], settings.colours)
    frame = replace(frame, fill=palette.paper if is_inverted(palette) == grid.inverted else palette.ink)
    left, top, right, _ = frame.picture
    moved = replace(grid, corners=grid.corners * (right - left) / width + (left, top))
    keep = None if settings.keep is None else fit_mask(painted(settings.keep), frame)
    return in_place(fit(pixels, frame), moved, symbol, replace(settings, keep=keep), frame)


def in_place(pixels: Pixels, grid: Grid, symbol: Symbol, settings: Settings, canvas: Frame | None = None) -> Candidate:
    """`symbol` at `grid`, drawn on a front view if need be. `canvas` says how `pixels` was extended, if it was."""
    view = front_view(pixels, grid)
    kept = None if settings.keep is None else resized_mask(painted(settings.keep), (pixels.shape[1], len(pixels)))
    code = replace(view.code(symbol, settings.robustness), priority=estimate_priority(view.pixels[region(view.box)]))
    keep = None if kept is None else front_view(kept.view(np.uint8), grid).pixels
    code, frame = protect(view.pixels, code, keep, settings.colours), view.frame(pixels.shape)
    frame = replace(canvas, box=frame.box, corners=frame.corners) if canvas else frame
    if view.pixels is pixels:
        return settings.candidate(pixels, replace(code, frame=frame))
    return settings.candidate(view.pixels, code, Warp(view, pixels, frame, kept))

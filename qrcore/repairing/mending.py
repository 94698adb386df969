"""Drawing a symbol where a code was found: in the same place, at the same angle, and the same way round."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import torch

from ..errors import QrError
from ..options.making import Colours, Look
from ..picture import Mask, Pixels
from ..picture.canvas import fit, fit_mask, frames
from ..picture.masks import painted, resized_mask
from ..picture.palette import is_inverted, photograph_palette
from ..progress import Progress
from ..render.drawing import Rendering
from ..render.driver import render
from ..scanner.decode.verdict import verdict
from ..scanner.locate.grid import Grid
from ..scanner.locate.search import LocatedCode
from ..scanner.locate.view import FrontView, front_view
from ..solving import preference, protect, solve
from ..subject.faces import find_faces
from ..subject.priority import estimate_priority
from ..symbol.code import Code, Symbol
from ..symbol.encodings import own_message
from ..symbol.frame import LEAST_PITCH, QUIET_ZONE, region
from ..symbol.layout import LEVELS, capacity
from ..symbol.matching import cost, nearest_symbol
from ..symbol.stream import smallest_version

_LEAST_ROOM = 0.75  # A symbol with fewer modules than this to the picture's edge gets a border at once.
_CORNER_RUN = 7  # zxing-cpp needs a dark module within this many of the finderless corner, on each of its sides.
_WORTH_CHANGING = 0.85  # The artwork's own symbol is kept unless another costs less than this share of it.
_EXTRA_ROBUSTNESS = (0, 0.2, 0.5)  # Added in each attempt at a code that has to be warped back into its picture.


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

    def render(self, canvas: Pixels, code: Code) -> Rendering:
        """Faint finders may need several attempts, so every strength is tried before a locked face is given up."""
        attempt = partial(render, canvas, look=self.look, device=self.device, progress=self.progress)
        if code.lock is not None:
            with suppress(QrError):
                return attempt(replace(code, fallback=None))
        return attempt(code)


def mend(pixels: Pixels, target: LocatedCode, text: str, settings: Settings) -> Rendering:
    """`target` redrawn to hold `text`. The canvas is extended or enlarged only if it cannot scan otherwise."""
    symbol = _with_visible_corner(choose_symbol(front_view(pixels, target.grid), target, text, settings))
    grid = replace(target.grid, version=symbol.version)
    room = np.minimum(grid.corners, pixels.shape[1::-1] - grid.corners).min() / grid.pitch
    if settings.extend and (room < _LEAST_ROOM or grid.pitch < LEAST_PITCH):
        return _on_larger_canvas(pixels, grid, symbol, settings)
    try:
        return _in_place(pixels, grid, symbol, settings)
    except QrError:
        if room >= QUIET_ZONE or not settings.extend:
            raise
    return _on_larger_canvas(pixels, grid, symbol, settings)


def choose_symbol(view: FrontView, target: LocatedCode, text: str, settings: Settings) -> Symbol:
    """The symbol of `text` that needs the least change where `target` lies, and can spare its faces and kept area."""
    square, version = view.pixels[region(view.box)], target.grid.version
    held, message = (target.symbol, target.message) if target.text == text else (None, None)
    priority, needs_correction = estimate_priority(square), settings.keep is not None or bool(find_faces(square))
    square = 255 - square if target.grid.inverted else square
    if held and needs_correction:  # A symbol that follows the picture more closely has less error correction.
        return held
    if message is None and smallest_version(text, "L") > version:  # The text needs a finer grid in the same square.
        return solve([square], text, settings.robustness, [priority])[0][0].symbol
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


def _on_larger_canvas(pixels: Pixels, grid: Grid, symbol: Symbol, settings: Settings) -> Rendering:
    # The box may reach past the picture's edge, if that cuts the symbol.
    box, width = tuple(np.r_[grid.corners.min(0), grid.corners.max(0)].round().astype(int).tolist()), pixels.shape[1]
    [frame] = frames((width, len(pixels)), [box], [round((box[2] - box[0]) / grid.pitch)])
    palette = photograph_palette(pixels[region(grid.bounds(pixels.shape))], settings.colours)
    frame = replace(frame, fill=palette.paper if is_inverted(palette) == grid.inverted else palette.ink)
    left, top, right, _ = frame.picture
    moved = replace(grid, corners=grid.corners * (right - left) / width + (left, top))
    keep = None if settings.keep is None else fit_mask(painted(settings.keep), frame)
    rendering = _in_place(fit(pixels, frame), moved, symbol, replace(settings, keep=keep))
    placed = replace(frame, box=rendering.code.frame.box, corners=rendering.code.frame.corners)
    return replace(rendering, code=replace(rendering.code, frame=placed))


def _in_place(pixels: Pixels, grid: Grid, symbol: Symbol, settings: Settings) -> Rendering:
    """Draw `symbol` on a front view, carry the change back to the picture, and ask the verdict there."""
    view = front_view(pixels, grid)
    kept = None if settings.keep is None else resized_mask(painted(settings.keep), (pixels.shape[1], len(pixels)))
    code = replace(view.code(symbol, settings.robustness), priority=estimate_priority(view.pixels[region(view.box)]))
    keep = None if kept is None else front_view(kept.view(np.uint8), grid).pixels
    if view.pixels is pixels:
        return settings.render(pixels, protect(pixels, code, keep, settings.colours))
    placed = replace(code, frame=view.frame(pixels.shape))
    for robustness in dict.fromkeys(min(settings.robustness + extra, 1) for extra in _EXTRA_ROBUSTNESS):
        stronger = protect(view.pixels, replace(code, robustness=robustness), keep, settings.colours)
        drawn = settings.render(view.pixels, stronger)
        repaired = view.applied(pixels, drawn.pixels)
        if kept is not None:
            repaired[kept] = pixels[kept]
        if (judged := verdict(repaired, placed)).ok:
            return Rendering(repaired, placed, repaired, notes=drawn.notes)
    raise QrError(
        f"The code could not be made to scan in this perspective. {judged.reason} "
        "Lower the robustness, or redraw the code with less perspective."
    )

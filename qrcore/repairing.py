"""`qrcore.repair`: a picture code from any tool, changed as little as it takes to scan."""

from dataclasses import dataclass, replace

import numpy as np
import torch

from .errors import QrError
from .options.making import ROBUSTNESS, Colours, Look
from .picture import Mask, Pixels
from .picture.canvas import align, fit, frames
from .picture.files import PictureSource, open_mask, open_picture
from .progress import Progress, part, silent
from .render.cost import module_costs, preference
from .render.driver import render
from .result import Result
from .scanner.decode.camera import to_grey
from .scanner.decode.verdict import verdict, verdict_at
from .scanner.locate.grid import Grid
from .scanner.locate.search import PLAINLY_A_CODE, POSSIBLY_A_CODE, LocatedCode, find_codes
from .scanner.locate.view import FrontView, front_view
from .scanner.report.wording import visible
from .solving import solve
from .subject.priority import estimate_priority
from .symbol.code import Code, Symbol
from .symbol.encodings import own_message
from .symbol.frame import LEAST_PITCH, QUIET_ZONE, Frame, region
from .symbol.matching import cost, nearest_symbol
from .symbol.stream import clean_text, is_blank, smallest_version

_SEARCHING = 0.4  # the share of the progress bar
_LEAST_ROOM = 0.75  # modules between a symbol and the picture's edge. With less, a dark page merges with the finders
_WORTH_CHANGING = 0.85  # another symbol of the same text must cost less than this share of the one in the artwork
_STRENGTHENING = (0, 0.2, 0.5)  # added to the robustness, until a code that is not upright passes in its own picture

_UNCHANGED = "It already scans well, so it was left as it is."


@dataclass(frozen=True, eq=False)
class _Settings:
    robustness: float
    look: Look
    colours: Colours
    keep: Mask | None
    extend: bool
    device: torch.device | None
    progress: Progress


def repair(
    picture: PictureSource,
    text: str | None = None,
    robustness: float = 0.5,
    *,
    code: Code | None = None,
    keep: PictureSource | None = None,
    dots: str = "auto",
    finders: str = "woven",
    ink: str | None = None,
    paper: str | None = None,
    extend: bool = True,
    device: torch.device | None = None,
    progress: Progress = silent,
) -> Result:
    """The picture, with its code strengthened until real decoders read it. `Result.notes` says what was done.

    Without `text`, the text is recovered from the picture, or the repair is refused. Given the `code` that the picture
    was made from, nothing is searched for, and the greater of the two robustness values is used. The other options are
    those of `make`.
    """
    ROBUSTNESS.check(robustness)
    look, colours = Look(dots=dots, finders=finders.replace("woven", "square")), Colours(ink, paper)
    text = None if text is None or (isinstance(text, str) and is_blank(text)) else clean_text(text)
    if code and text not in (None, code.text):
        raise QrError("The text is not the one that the code holds. Give the code or the text, not both.")
    pixels = open_picture(picture)
    mask = None if keep is None else open_mask(keep)
    settings = _Settings(robustness, look, colours, mask, extend, device, part(progress, _SEARCHING, 1))
    if code and code.frame.corners is None:
        result = _repair_solved(pixels, code, settings)
    else:
        text = code.text if code else text
        codes = find_codes(to_grey(pixels), text, least_score=POSSIBLY_A_CODE)
        progress(_SEARCHING)
        result = _repair_located(pixels, codes, text, settings) if codes else _make_new(pixels, text, settings)
    progress(1)
    return _with_notes(result, *_size_notes(pixels, result.code.frame))


def _repair_solved(pixels: Pixels, code: Code, settings: _Settings) -> Result:
    canvas, code = align(pixels, replace(code, robustness=max(settings.robustness, code.robustness)))
    if canvas is pixels and verdict(pixels, code).ok:
        return Result(pixels, code, (_UNCHANGED,))
    return _rendered(canvas, code, settings)


def _make_new(pixels: Pixels, text: str | None, settings: _Settings) -> Result:
    if text is None:
        raise QrError("No QR code was found in this picture. If it holds a very faint one, give its text.")
    [(code, canvas)] = solve(
        [pixels], text, settings.robustness, keeps=[settings.keep], colours=settings.colours, extend=settings.extend
    )
    return _with_notes(_rendered(canvas, code, settings), "No code was found in the picture, so a new one was made.")


def _repair_located(pixels: Pixels, codes: list[LocatedCode], text: str | None, settings: _Settings) -> Result:
    target, scans = _choose(pixels, codes, text, settings.robustness)
    if (text := text or target.text) is None:
        raise QrError("This code is too damaged for its text to be recovered with certainty. Give the text.")
    notes = [
        f"The picture holds another code, which was left as it is: “{visible(other.text)}”."
        if other.text and other.proven
        else "The picture holds another code, whose text could not be recovered. Give its text to repair it."
        for other in codes
        if other is not target and (other.text or other.grid.score >= PLAINLY_A_CODE)
    ]
    if target.text is None:
        notes.append("The code's own text could not be recovered, so the text that you gave was written in its place.")
    elif target.text != text:
        notes.append(f"The code held “{visible(target.text)}”. It was rewritten to hold the text that you gave.")
    elif scans:
        view = front_view(pixels, target.grid)
        code = view.code(target.symbol or _choose_symbol(view, target, text, settings), settings.robustness)
        return Result(pixels, replace(code, frame=view.frame(pixels.shape)), (_UNCHANGED, *notes))
    return _with_notes(_mend_with_room(pixels, target, text, settings), *notes)


def _choose(pixels: Pixels, codes: list[LocatedCode], text: str | None, robustness: float) -> tuple[LocatedCode, bool]:
    """The code to repair, and whether it scans already: one that holds `text`, and of those a weak one."""
    plain = [code for code in codes if code.text or code.grid.score >= PLAINLY_A_CODE]
    if not plain:
        advice = "Give its text." if text is None else "Check the text, or use make to add a new code on purpose."
        raise QrError(f"The picture may hold a QR code that is too faint to read or to match. {advice}")
    matching = [code for code in plain if text in (None, code.text)]
    # A faint code that only resembles the text gives way to one that is proven to hold it.
    proven = [code for code in matching if code.proven]
    candidates = (text and proven) or matching or [code for code in plain if not code.text]
    if not candidates and len(plain) > 1:
        held = ", ".join(f"“{visible(code.text or '')}”" for code in plain)
        raise QrError(f"None of the picture's codes holds this text. They hold {held}. Give one of those texts.")
    candidates = candidates or plain
    for code in candidates:
        if not (code.text and verdict_at(pixels, code.text, code.grid.corners, robustness).ok):
            return code, False
    return candidates[0], True


def _mend_with_room(pixels: Pixels, target: LocatedCode, text: str, settings: _Settings) -> Result:
    """At the picture's own size if that scans, and otherwise on a canvas that is extended or enlarged."""
    grid, size = target.grid, (pixels.shape[1], pixels.shape[0])
    symbol = _choose_symbol(front_view(pixels, grid), target, text, settings)
    grid = replace(grid, version=symbol.version)
    room = np.minimum(grid.corners, size - grid.corners).min() / grid.pitch
    if not settings.extend or (room >= _LEAST_ROOM and grid.pitch >= LEAST_PITCH):
        try:
            return _mend(pixels, grid, symbol, settings)
        except QrError:
            if room >= QUIET_ZONE or not settings.extend:
                raise
    box = grid.bounds(pixels.shape)
    [frame] = frames(size, [box], [round((box[2] - box[0]) / grid.pitch)])
    left, top, right, _ = frame.picture
    moved = replace(grid, corners=grid.corners * (right - left) / size[0] + (left, top))
    result = _mend(fit(pixels, frame), moved, symbol, settings)
    placed = replace(result.code.frame, picture=frame.picture, source=frame.source)
    return replace(result, code=replace(result.code, frame=placed))


def _choose_symbol(view: FrontView, target: LocatedCode, text: str, settings: _Settings) -> Symbol:
    """The symbol of `text` that needs the least change where the code was found."""
    square, version = view.pixels[region(view.box)], target.grid.version
    priority = estimate_priority(square)
    square = 255 - square if target.grid.inverted else square
    message = target.message if target.text == text else None
    if message is None and smallest_version(text, "L") > version:  # a finer grid in the same square
        return solve([square], text, settings.robustness, [priority])[0][0].symbol
    wanted = np.rot90(preference(module_costs(to_grey(square), priority, target.grid.size)), -view.turns)
    if message is None or target.symbol is None:
        return nearest_symbol(text, own_message(text, version), version, wanted)
    other = nearest_symbol(text, message, version, wanted)
    return other if cost(other, wanted) < _WORTH_CHANGING * cost(target.symbol, wanted) else target.symbol


def _mend(pixels: Pixels, grid: Grid, symbol: Symbol, settings: _Settings) -> Result:
    """Draw `symbol` on a front view, carry the change back to the picture, and ask the verdict there."""
    view = front_view(pixels, grid)
    code = replace(view.code(symbol, settings.robustness), priority=estimate_priority(view.pixels[region(view.box)]))
    if view.pixels is pixels:
        return _rendered(pixels, code, settings)
    for added in _STRENGTHENING:
        drawn = _rendered(view.pixels, replace(code, robustness=min(settings.robustness + added, 1)), settings)
        repaired = view.applied(pixels, drawn.pixels)
        placed = replace(code, symbol=drawn.code.symbol, frame=view.frame(pixels.shape))
        if (judged := verdict(repaired, placed)).ok:
            return Result(repaired, placed, drawn.notes)
    raise QrError(f"The code could not be made to scan at this angle. {judged.reason} Lower the robustness.")


def _rendered(canvas: Pixels, code: Code, settings: _Settings) -> Result:
    rendering = render(canvas, code, settings.look, device=settings.device, progress=settings.progress)
    return Result(rendering.pixels, rendering.code, rendering.notes)


def _size_notes(pixels: Pixels, frame: Frame) -> list[str]:
    height, width = pixels.shape[:2]
    if (width, height) == frame.size:
        return []
    enlarged = frame.picture[2] - frame.picture[0] > width
    how = "enlarged, since its modules were too small," if enlarged else "extended, to make room for a quiet zone,"
    return [f"The picture was {how} from {width} x {height} to {frame.size[0]} x {frame.size[1]} pixels."]


def _with_notes(result: Result, *notes: str) -> Result:
    return replace(result, notes=(*result.notes, *notes))

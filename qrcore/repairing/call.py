"""The public call: which code of a picture to repair, with what text, and what to tell the user."""

from dataclasses import replace

import torch

from ..errors import QrError
from ..loop import first_that_scans
from ..options.diffusion import PAINTED_LOOK
from ..options.making import DEFAULT_COLOURS, ROBUSTNESS, Colours, Look
from ..options.sources import EXTEND
from ..picture import Pixels
from ..picture.canvas import align, fit_mask
from ..picture.files import PictureSource, is_animated, open_mask
from ..picture.masks import painted
from ..picture.original import Original, open_original
from ..picture.palette import named_colours
from ..progress import Progress, part, silent
from ..render.drawing import Rendering
from ..render.driver import unchanged
from ..result import Result
from ..scanner.decode.camera import to_grey
from ..scanner.decode.verdict import verdict, verdict_at
from ..scanner.locate.search import PLAINLY_A_CODE, POSSIBLY_A_CODE, LocatedCode, find_codes
from ..scanner.locate.view import front_view
from ..scanner.report.wording import other_code_note, quoted
from ..solving import Request, Source, protect, solve
from ..symbol.code import Code
from ..symbol.frame import Frame
from ..symbol.stream import clean_text, is_blank, smallest_version
from .mending import Settings, choose_symbol, in_place, mend

_SEARCHING = 0.4  # The share of the progress that the search takes.

UNCHANGED = "It already scans well, so it was left as it is."
_ON_BLACK = "The code is light on a transparent ground, so it was read on black, and is saved with black behind it."


def repair(
    picture: PictureSource,
    text: str | None = None,
    robustness: float = ROBUSTNESS.default,
    *,
    code: Code | None = None,
    keep: PictureSource | None = None,
    dots: str = Look.dots,
    finders: str = PAINTED_LOOK.finders,
    ink: str | None = Colours.ink,
    paper: str | None = Colours.paper,
    extend: bool = EXTEND.default,
    device: torch.device | None = None,
    progress: Progress = silent,
) -> Result:
    """The picture, with its code strengthened until real decoders read it. `Result.notes` says what was done.

    Without `text`, the text is recovered from the picture, or the repair is refused. Given the `code` that the picture
    was made from, nothing is searched for, and the greater of the two robustness values is used. The other options are
    those of `make`.
    """
    ROBUSTNESS.check(robustness)
    EXTEND.check(extend)
    look, colours, text = Look(dots=dots, finders=finders), Colours(ink, paper), _wanted_text(text, code)
    named_colours(colours)
    original = open_original(picture)
    mask = None if keep is None else open_mask(keep, original.pixels, "The keep mask")
    settings = Settings(robustness, look, colours, mask, extend, device, part(progress, _SEARCHING, 1))
    if code and code.frame.corners is None:
        original = original.on("black") if code.inverted else original
        rendering = _repair_solved(original.pixels, code, settings)
    else:
        original, codes = _search(original, text)
        progress(_SEARCHING)
        pixels = original.pixels
        rendering = _repair_located(pixels, codes, text, settings) if codes else _make_new(pixels, text, settings)
    progress(1)
    rendering = _with_notes(rendering, *_picture_notes(original, rendering.code.frame))
    return Result.of(rendering, original, inputs=(picture, keep))


def _wanted_text(text: str | None, code: Code | None) -> str | None:
    if text is None or (isinstance(text, str) and is_blank(text)):
        return code.text if code else None
    text = clean_text(text)
    if code and text != code.text:
        raise QrError("The text is not the one that the code holds. Give the code or the text, not both.")
    smallest_version(text, "L")  # This refuses a text that is too long, before the search.
    return text


def _search(original: Original, text: str | None) -> tuple[Original, list[LocatedCode]]:
    """The picture's codes. Transparency is shown on white, or on black if a code shows better there."""
    on_white = find_codes(to_grey(original.pixels), text, least_score=POSSIBLY_A_CODE)
    if original.alpha is None or original.alpha.all() or any(code.text and not code.grid.inverted for code in on_white):
        return original, on_white
    dark = original.on("black")
    on_black = find_codes(to_grey(dark.pixels), text, least_score=POSSIBLY_A_CODE)
    is_better = on_black and (not on_white or (on_black[0].text and on_black[0].grid.inverted))
    return (dark, on_black) if is_better else (original, on_white)


def _repair_solved(pixels: Pixels, code: Code, settings: Settings) -> Rendering:
    """Repair a picture with the `code` that it was made from. Faces are found again, since they may have moved."""
    canvas, code = align(pixels, replace(code, robustness=max(settings.robustness, code.robustness), notes=()))
    keep = code.keep if settings.keep is None else settings.keep
    palette = code.palette
    ink, paper = (f"rgb{colour}" if palette.exact else None for colour in (palette.ink, palette.paper))
    own = replace(palette.asked, ink=palette.asked.ink or ink, paper=palette.asked.paper or paper)
    if canvas is pixels:
        # The picture is the whole canvas already, so saving must not extend it again.
        code = replace(code, frame=Frame.around(code.frame.size, code.frame.box, code.frame.quiet_zone))
        if verdict(pixels, code).ok:
            return unchanged(settings.candidate(canvas, protect(canvas, code, keep, own)), UNCHANGED)
    elif settings.keep is not None:
        keep = fit_mask(painted(settings.keep), code.frame)
    colours = own if settings.colours == DEFAULT_COLOURS else settings.colours
    return first_that_scans(settings.candidate(canvas, protect(canvas, code, keep, colours)), settings.progress)


def _make_new(pixels: Pixels, text: str | None, settings: Settings) -> Rendering:
    if text is None:
        raise QrError("No QR code was found in this picture. If it holds a very faint one, give its text.")
    code, canvas = solve(
        Source([pixels], keep=settings.keep),
        Request(text, settings.robustness, colours=settings.colours, extend=settings.extend),
    )
    rendering = first_that_scans(settings.candidate(canvas, code), settings.progress)
    return _with_notes(rendering, "No code was found in the picture, so a new one was made.")


def _repair_located(pixels: Pixels, codes: list[LocatedCode], text: str | None, settings: Settings) -> Rendering:
    codes = [code for code in codes if code.text or code.grid.score >= PLAINLY_A_CODE]
    if not codes:
        advice = "Give its text." if text is None else "Check the text, or use make to add a new code on purpose."
        raise QrError(f"The picture may hold a QR code that is too faint to read or to match. {advice}")
    candidates = _candidates(codes, text)
    weak = next((code for code in candidates if not _scans(pixels, code, text, settings.robustness)), None)
    target = weak or candidates[0]
    if (text := text or target.text) is None:
        raise QrError("This code is too damaged for its text to be recovered with certainty. Give the text.")
    notes = [_note_on(code) for code in codes if code is not target]
    if weak is None:
        symbol = target.symbol or choose_symbol(front_view(pixels, target.grid), target, text, settings)
        return unchanged(in_place(pixels, target.grid, symbol, settings), UNCHANGED, *notes)
    if target.text is None:
        notes.insert(0, "The code's own text could not be recovered, so the text that you gave was written there.")
    elif target.text != text:
        notes.insert(0, f"The code held {quoted(target.text)}. It was rewritten to hold the text that you gave.")
    return _with_notes(mend(pixels, target, text, settings), *notes)


def _candidates(codes: list[LocatedCode], text: str | None) -> list[LocatedCode]:
    """The codes that the user may mean: those that decode to `text`, else those that match it, else the unreadable."""
    if text is None or len(codes) == 1:
        return codes
    alike = [code for code in codes if code.text == text]
    if meant := [code for code in alike if code.proven] or alike or [code for code in codes if code.text is None]:
        return meant
    held = ", ".join(quoted(code.text or "") for code in codes)
    raise QrError(f"None of the picture's codes holds this text. They hold {held}. Give one of those texts.")


def _scans(pixels: Pixels, code: LocatedCode, text: str | None, robustness: float) -> bool:
    if code.text is None or text not in (None, code.text):
        return False
    return verdict_at(pixels, code.text, code.grid.corners, robustness).ok


def _note_on(code: LocatedCode) -> str:
    if code.text and code.proven:
        return other_code_note(code.text)
    return "The picture holds another code, whose text could not be recovered. Give its text to repair it."


def _picture_notes(original: Original, frame: Frame) -> list[str]:
    notes = [_ON_BLACK] if original.background == "black" else []
    if original.path and is_animated(original.path):
        notes.append("The picture is animated, and only its first frame was repaired.")
    height, width = original.pixels.shape[:2]
    if (width, height) != frame.size:
        enlarged = frame.picture[2] - frame.picture[0] > width
        how = "enlarged, since its modules were too small," if enlarged else "extended, to make room for a quiet zone,"
        notes.append(f"The picture was {how} from {width} x {height} to {frame.size[0]} x {frame.size[1]} pixels.")
    return notes


def _with_notes(rendering: Rendering, *notes: str) -> Rendering:
    return replace(rendering, notes=(*rendering.notes, *notes))

"""Protecting faces and kept areas under a symbol that is already chosen, such as one that was found in a picture."""

from dataclasses import replace

from ..errors import QrError
from ..options.making import DEFAULT_COLOURS, Colours
from ..picture import Mask, Pixels
from ..picture.palette import is_inverted, photograph_palette
from ..picture.resize import resize
from ..subject.faces import find_faces
from ..symbol.code import Code, Palette
from ..symbol.frame import region
from .fallbacks import with_plan
from .locks import SIDE, Subject, face_areas, kept_area, kept_under
from .plans import plans_of

_FACE_TOUCHED = "A face could not be left wholly untouched, because the code needs the modules that lie on it."


def protect(canvas: Pixels, code: Code, keep: Mask | None = None, colours: Colours = DEFAULT_COLOURS) -> Code:
    """Give a code that was found in `canvas` its colours, and lock as much as its error correction allows."""
    frame, kept = code.frame, kept_area(keep)
    square, priority = canvas[region(frame.box)], resize(code.priority, (SIDE, SIDE))
    palette = _with_polarity(photograph_palette(square, colours), code.inverted)
    faces = face_areas(find_faces(canvas), frame.box, frame.size)
    subject = Subject(palette, "photo", priority, faces=faces, kept=kept_under(kept, frame.box, frame.size))
    problem = subject.problem([square], code.text, code.robustness)
    problem = replace(problem, symbol=code.symbol, too_large_note=_FACE_TOUCHED)
    code = replace(code, priority=problem.priority, keep=kept, palette=palette, faces=subject.heads)
    return with_plan(replace(code, medium=subject.medium, problem=problem), problem, next(plans_of(problem)))


def _with_polarity(palette: Palette, inverted: bool) -> Palette:
    """The palette with its ink lighter than its paper if `inverted`, and darker if not."""
    if is_inverted(palette) == inverted:
        return palette
    if palette.exact:
        lighter = "lighter" if inverted else "darker"
        raise QrError(f"This code needs an ink that is {lighter} than its paper. Swap the two colours.")
    return replace(palette, ink=palette.paper, paper=palette.ink)

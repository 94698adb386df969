"""Protecting logos, faces and kept areas under a symbol that is already chosen, as one found in a picture is."""

from dataclasses import replace

import numpy as np

from ..errors import QrError
from ..options.making import DEFAULT_COLOURS, Colours
from ..picture import Mask, Pixels
from ..picture.masks import resized_mask
from ..picture.palette import artwork_palette, as_colour, is_inverted, photograph_palette
from ..picture.resize import resize
from ..subject.faces import find_faces
from ..subject.inset import inset_logo
from ..symbol.code import Code, Palette
from ..symbol.frame import region
from .fallbacks import with_plan
from .locks import SIDE, Subject, face_areas, kept_area, kept_under
from .plans import plans_of

_TOUCHED = "{} could not be left wholly untouched, because the code needs the modules that lie on it."


def protect(canvas: Pixels, code: Code, keep: Mask | None = None, colours: Colours = DEFAULT_COLOURS) -> Code:
    """Give a code that was found in `canvas` its colours, and lock as much as its error correction allows."""
    frame, kept = code.frame, kept_area(keep)
    square, priority = canvas[region(frame.box)], resize(code.priority, (SIDE, SIDE))
    faces = face_areas(find_faces(canvas), frame.box, frame.size)
    logo = code.lock.area if code.lock and code.lock.exact else inset_logo(square, code.symbol.size)
    if logo is None:
        subject = Subject(photograph_palette(square, colours), "photo", priority)
    else:
        subject = Subject(_own_palette(square, code, colours), "flat", priority, logo=resized_mask(logo, (SIDE, SIDE)))
    palette = _with_polarity(subject.palette, code.inverted)
    subject = replace(subject, palette=palette, faces=faces, kept=kept_under(kept, frame.box, frame.size))
    problem = subject.problem([square], code.text, code.robustness)
    problem = replace(
        problem, symbol=code.symbol, too_large_note=_TOUCHED.format("A face" if logo is None else "The logo")
    )
    code = replace(code, priority=problem.priority, keep=kept, palette=palette, faces=subject.heads)
    return with_plan(replace(code, medium=subject.medium, problem=problem), problem, next(plans_of(problem)))


def _own_palette(square: Pixels, code: Code, colours: Colours) -> Palette:
    """The two colours of a plain code's finders, moved apart if they have faded."""
    modules = resize(square, code.symbol.modules.shape)
    dark, light = (
        as_colour(np.median(modules[code.symbol.finders & kind], 0)) for kind in (code.shown_dark, ~code.shown_dark)
    )
    return artwork_palette([dark], light, colours)


def _with_polarity(palette: Palette, inverted: bool) -> Palette:
    """The palette with its ink lighter than its paper if `inverted`, and darker if not."""
    if is_inverted(palette) == inverted:
        return palette
    if palette.named:
        lighter = "lighter" if inverted else "darker"
        raise QrError(f"This code needs an ink that is {lighter} than its paper. Swap the two colours.")
    return replace(palette, ink=palette.paper, paper=palette.ink)

"""Protecting faces and kept areas under a symbol that is already chosen, such as one that was found in a picture."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..errors import QrError
from ..options.making import DEFAULT_COLOURS, Colours
from ..picture import Mask, Pixels
from ..picture.palette import is_inverted
from ..picture.resize import resize
from ..scanner.decode.camera import to_grey
from ..subject.faces import find_faces
from ..symbol.code import Code, Lock, Palette
from ..symbol.frame import region
from .budget import LockedReading, correction_used
from .costs import square_grid
from .fallbacks import with_fallbacks
from .locks import SIDE, Subject, kept_area, subject_under
from .search import Plan

_FACE_TOUCHED = "A face could not be left wholly untouched, because the code needs the modules that lie on it."


def protect(canvas: Pixels, code: Code, keep: Mask | None = None, colours: Colours = DEFAULT_COLOURS) -> Code:
    """Give a code that was found in `canvas` its colours, and lock as much as its error correction allows."""
    frame, kept = code.frame, kept_area(keep)
    square, priority = canvas[region(frame.box)], resize(code.priority, (SIDE, SIDE))
    subject = subject_under(
        square, frame.box, frame.size, priority, find_faces(canvas), kept, colours, recognise_artwork=False
    )
    subject = replace(subject, too_large_note=_FACE_TOUCHED)
    palette = _with_polarity(subject.palette, code.inverted)
    code = replace(code, priority=subject.priority, keep=kept, palette=palette, faces=subject.faces)
    plans = iter([Plan(code.symbol, lock) for lock in _locks(square, code, subject)])
    return with_fallbacks(code, subject, next(plans), plans)


def _with_polarity(palette: Palette, inverted: bool) -> Palette:
    """The palette with its ink lighter than its paper if `inverted`, and darker if not."""
    if is_inverted(palette) == inverted:
        return palette
    if palette.exact:
        lighter = "lighter" if inverted else "darker"
        raise QrError(f"This code needs an ink that is {lighter} than its paper. Swap the two colours.")
    return replace(palette, ink=palette.paper, paper=palette.ink)


def _locks(square: Pixels, code: Code, subject: Subject) -> Iterator[Lock | None]:
    """The locks that error correction can cover, from the largest. The last is the user's mask, or else no lock."""
    grids = [square_grid(to_grey(square), code.symbol.size)]
    for area in subject.areas:
        reading = LockedReading.of(grids, area, code.palette, code.inverted)
        used, given_up = correction_used(code.symbol, reading.misreads(code.symbol))
        if used <= 1:
            yield Lock(area, given_up)
        elif area is subject.areas[-1] and subject.kept is not None:
            yield Lock(area, np.zeros_like(given_up))  # The mask must be kept, so no codeword can be spared.
    if subject.kept is None:
        yield None

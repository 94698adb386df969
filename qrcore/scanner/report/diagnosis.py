"""Why a picture scans badly: what the scanner model reads wrong or barely right, and what that costs."""

from dataclasses import dataclass, field

import numpy as np

from ...picture import Pixels
from ...symbol.code import Code, Symbol
from ...symbol.layout import LEVELS, Role, layout
from ..decode.camera import to_grey
from ..locate.search import LocatedCode, find_codes
from ..locate.view import front_view
from ..model.margins import LEAST_ROOM, inspect, room
from .overlay import draw_overlay

_WEAK = 0.03  # of luma: a smaller lead over the threshold is lost to a camera's noise


@dataclass(frozen=True, eq=False)
class Diagnosis:
    wrong: int  # modules that read as their opposite
    weak: int  # modules that read right, but barely
    correction_left: float  # the share of the worst block's error correction that is unspent, 0..1
    faults: tuple[str, ...]  # what stops a decoder before it reaches the data: finders and quiet zone
    summary: str  # one line
    overlay: Pixels = field(repr=False)

    def as_dict(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in ("wrong", "weak", "correction_left", "faults", "summary")}


def diagnose(pixels: Pixels, text: str | None = None, code: Code | None = None) -> Diagnosis | None:
    """Compare a picture with `code`, or with the symbol that it is found to hold. None if it shows none."""
    flat, to_picture, known = pixels, np.eye(3), True
    if code is None or code.frame.corners or pixels.shape[1::-1] != code.frame.size:
        if not (codes := find_codes(to_grey(pixels), code.text if code else text)):
            return None
        view, known = front_view(pixels, codes[0].grid), codes[0].symbol is not None
        flat, to_picture, code = view.pixels, view.to_picture, view.code(codes[0].symbol or _as_read(codes[0]))
    seen, (left, top, _, _) = inspect(flat, code), code.frame.box
    wrong, weak = np.argwhere(seen.margins < 0), np.argwhere((seen.margins >= 0) & (seen.margins < _WEAK))
    spare, faults = round(max(seen.correction_left(), 0), 3) if known else 0.0, seen.faults(_WEAK)
    verdict = f"{spare:.0%} of the error correction is left." if spare else "No error correction is left."
    if not known:
        verdict = "It is too damaged to tell which data modules are wrong; give its text to see them."
    summary = " ".join([f"{len(wrong)} wrong and {len(weak)} weak modules.", verdict, *faults])
    to_picture = to_picture @ np.array([[code.pitch, 0, left], [0, code.pitch, top], [0, 0, 1]])
    marked = np.r_[wrong, seen.dark_quiet_zone()] if room(code) >= LEAST_ROOM else wrong
    overlay = draw_overlay(pixels, to_picture, code.symbol.size, marked, weak, spare)
    return Diagnosis(len(wrong), len(weak), spare, faults, summary, overlay)


def _as_read(found: LocatedCode) -> Symbol:
    """A stand-in for a symbol that could not be recovered: its true patterns, and its data as it looks."""
    plan = layout(found.grid.version, LEVELS[0])
    modules = np.where(np.isin(plan.roles, (Role.DATA, Role.FORMAT)), found.reading > 0, plan.blanks[0])
    return Symbol("", plan.version, plan.level, 0, 0, modules)

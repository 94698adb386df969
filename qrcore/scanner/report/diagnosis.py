"""Why a picture scans badly: the modules that the scanner model reads wrong or barely right, and damaged finders."""

from dataclasses import dataclass, field

import numpy as np

from ...picture import Pixels
from ...symbol.code import Code, Symbol
from ...symbol.layout import LEVELS, Role, layout
from ..decode.camera import to_grey
from ..locate.grid import scaling
from ..locate.search import LocatedCode, find_codes
from ..locate.view import front_view
from ..model.margins import LEAST_ROOM, inspect, room
from .overlay import draw_overlay

_WEAK = 0.03  # of luma: a module that is closer than this to the threshold is lost in a camera's noise


@dataclass(frozen=True, eq=False)
class Diagnosis:
    wrong: int  # modules that read as their opposite
    weak: int  # modules that read right, but barely
    correction_left: float  # the unused share of the error correction in the worst block, 0..1
    faults: tuple[str, ...]  # what stops a decoder before it reaches the data: finders and quiet zone
    summary: str  # one line
    overlay: Pixels = field(repr=False)

    def as_dict(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in ("wrong", "weak", "correction_left", "faults", "summary")}


def diagnose(pixels: Pixels, text: str | None = None, code: Code | None = None) -> Diagnosis | None:
    """Compare a picture with `code`, or else with the symbol that is found in it. None if there is no symbol."""
    if code and pixels.shape[1::-1] == code.frame.size and code.frame.corners is None:
        return _compare(pixels, pixels, np.eye(3), code, data_known=True)
    text = code.text if code else text
    found = find_codes(to_grey(pixels), text)
    if not found:
        return None
    located = next((one for one in found if one.text == text), found[0])
    view = front_view(pixels, located.grid)
    shown = view.code(located.symbol or _as_read(located))
    return _compare(pixels, view.pixels, view.to_picture, shown, data_known=located.symbol is not None)


def _compare(pixels: Pixels, front: Pixels, to_picture: np.ndarray, code: Code, *, data_known: bool) -> Diagnosis:
    """`front` shows `code` square on, and `to_picture` is the homography from it to `pixels`."""
    seen = inspect(front, code)
    wrong, weak = np.argwhere(seen.margins < 0), np.argwhere((seen.margins >= 0) & (seen.margins < _WEAK))
    spare, faults = round(seen.correction_left(), 3) if data_known else 0.0, seen.faults(_WEAK)
    correction = f"{spare:.0%} of the error correction is left." if spare else "No error correction is left."
    if not data_known:
        correction = "It is too damaged to tell which data modules are wrong; give its text to see them."
    summary = " ".join([_counted(code.symbol, wrong, weak), correction, *faults])
    marked = np.r_[wrong, seen.dark_quiet_zone()] if room(code) >= LEAST_ROOM else wrong
    from_modules = to_picture @ scaling(code.pitch, np.array(code.frame.box[:2]))
    overlay = draw_overlay(pixels, from_modules, code.symbol.size, marked, weak, spare)
    return Diagnosis(len(wrong), len(weak), spare, faults, summary, overlay)


def _counted(symbol: Symbol, wrong: np.ndarray, weak: np.ndarray) -> str:
    """Error correction covers only the codewords, so wrong modules elsewhere are counted apart."""
    in_codewords = np.concatenate([block.ravel() for block in symbol.codewords()])
    outside = np.isin(wrong @ (symbol.size, 1), in_codewords, invert=True).sum()
    apart = f"{outside} wrong modules in the fixed patterns, which use no error correction. " if outside else ""
    return f"{apart}{len(wrong) - outside} wrong data modules, and {len(weak)} weak modules."


def _as_read(located: LocatedCode) -> Symbol:
    """A stand-in for a symbol that could not be recovered. Its patterns are correct, and its data is as it looks."""
    plan = layout(located.grid.version, LEVELS[0])
    modules = np.where(np.isin(plan.roles, (Role.DATA, Role.FORMAT)), located.reading > 0, plan.blanks[0])
    return Symbol("", plan.version, plan.level, 0, 0, modules)

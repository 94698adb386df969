"""Why a picture scans badly: what the scanner model reads wrong or barely right, and what that costs."""

from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from ...picture import Pixels
from ...picture.resize import scaled
from ...symbol.code import Code, Symbol
from ...symbol.frame import QUIET_ZONE, Frame
from ...symbol.layout import LEVELS, Role, layout
from ..decode.camera import to_grey
from ..decode.decoders import Read, zxing
from ..decode.reading import read_anywhere
from ..locate.locator import Sighting
from ..locate.recognition import Found, identify, is_upright
from ..model.margins import LEAST_ROOM, inspect, room
from .overlay import draw_overlay

_WEAK = 0.03  # of luma: a smaller lead over the threshold is lost to a camera's noise
_FLAT_PITCH = 10  # pixels a module, in a photograph that has been straightened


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


def code_at(symbol: Symbol, sighting: Sighting, shape: tuple[int, ...], robustness: float = 0.5) -> Code:
    """`symbol` where a code was found in a picture of that shape, with no priority."""
    size = (shape[1], shape[0])
    return Code(symbol, Frame(size, sighting.box(shape), (0, 0, *size), size), np.zeros((1, 1), np.float32), robustness)


def diagnose(pixels: Pixels, text: str | None = None, code: Code | None = None) -> Diagnosis | None:
    """Compare a picture with `code`, or with the symbol that it is found to hold. None if it shows none."""
    flat, to_picture, known = pixels, np.eye(3), True
    if code is None or pixels.shape[1::-1] != code.frame.size:
        text = code.text if code else text
        reads = read_anywhere(zxing, to_grey(pixels))
        if reads and not any(map(is_upright, reads)):
            flat, to_picture = _straightened(pixels, reads[0])
            reads = read_anywhere(zxing, to_grey(flat))
        if (found := identify(to_grey(flat), text, reads)) is None:
            return None
        code, known = code_at(found.symbol or _as_read(found), found.sighting, flat.shape), found.symbol is not None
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


def _as_read(found: Found) -> Symbol:
    """A stand-in for a symbol that could not be recovered: its true patterns, and its data as it looks."""
    version, turns = found.sighting.version, found.sighting.turns
    blank = Symbol("", version, LEVELS[0], 0, turns, np.rot90(layout(version, LEVELS[0]).blanks[0], turns))
    return replace(
        blank, modules=np.where(np.isin(blank.roles, (Role.DATA, Role.FORMAT)), found.reading > 0, blank.modules)
    )


def _straightened(pixels: Pixels, read: Read) -> tuple[Pixels, np.ndarray]:
    """A photographed code seen square on, and the homography back to the photograph."""
    margin, side = 2 * QUIET_ZONE * _FLAT_PITCH, read.modules * _FLAT_PITCH
    corners = np.roll(read.corners, -read.corners.sum(1).argmin(), axis=0)  # so that top left stays top left
    square = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32) * side + margin
    back = cv2.getPerspectiveTransform(square, corners.astype(np.float32))
    shrink = min(side / float(np.linalg.norm(corners[0] - corners[1])), 1)  # first, or the warp would alias
    flat = cv2.warpPerspective(
        scaled(pixels, shrink),
        np.diag([shrink, shrink, 1]) @ back,
        (side + 2 * margin,) * 2,
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return flat, back

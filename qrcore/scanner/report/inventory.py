"""The codes in a picture: those that decoders read, and the faint ones that only `scanner.locate` finds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ..decode.decoders import Read, zxing
from ..decode.reading import read_anywhere
from ..locate.search import LocatedCode, find_codes

_ROOM_FOR_ANOTHER = 0.4  # If the codes cover less than this share of the picture, a faint one may lie beside them.


@dataclass(frozen=True, eq=False)
class Candidate:
    read: Read  # its text is empty if that cannot be recovered
    located: LocatedCode | None = None  # set if zxing-cpp cannot read it at any size, but `find_codes` found it
    measured: bool = True  # False if only ZBar or OpenCV found it, since they do not tell its version


def list_codes(
    grey: np.ndarray, expected: str | None, in_file: Mapping[str, Sequence[Read]], *, thorough: bool
) -> list[Candidate]:
    """Every code in `grey`. `in_file` is what each decoder reads in the file as it is.

    The search for faint codes takes longer than all the rest of a report. It runs when the expected code is missing.
    If `thorough`, it also runs on a poster that has room for a second code.
    """
    reads = read_anywhere(zxing, grey)
    codes = [Candidate(read) for read in reads]
    has_room = sum(cv2.contourArea(read.corners) for read in reads) < _ROOM_FOR_ANOTHER * grey.size
    if any(expected in (None, read.text) for read in reads) and not (thorough and has_room):
        return codes
    others = [read for found in in_file.values() for read in found if read.text]
    located = [Candidate(_as_read(code), code) for code in find_codes(grey, expected, others)]
    for new in (*located, *(Candidate(read, measured=False) for read in others)):
        if not any(new.read.overlaps(old.read.corners) for old in codes):
            codes.append(new)
    return codes


def _as_read(code: LocatedCode) -> Read:
    grid = code.grid
    return Read(code.text or "", grid.corners.astype(np.float32), grid.size, grid.mirrored, grid.inverted)

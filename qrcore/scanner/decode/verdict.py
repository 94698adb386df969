"""The one verdict on whether a picture holds a code well enough.

It depends only on the pixels, the text and the robustness. It asks only zxing-cpp, which is always installed, and it
photographs the code where zxing-cpp finds it, not where a `Code` puts it. A higher robustness allows fewer misses in
the same photographs. So a picture that passes once also passes `check` of its saved file, on any machine.
"""

from dataclasses import dataclass

import numpy as np

from ...picture import Pixels
from ...symbol.code import Code
from ...symbol.frame import region
from .camera import to_grey
from .decoders import UNIT_SQUARE, Read, finds_a_symbol, zxing
from .photographs import Photographs
from .reading import as_it_is, distances
from .shots import VERDICT_SHOTS

# For each robustness, how many of the verdict's shots may be missed. `check` allows as many as robustness 0.
_ALLOWED_MISSES = {0.0: 8, 0.2: 5, 0.5: 1, 0.9: 0}

REPAIR_IT = "Repair it, or make it again with a higher robustness."


@dataclass(frozen=True)
class Verdict:
    ok: bool
    reason: str = ""  # why it fails
    remedy: str = ""  # what the user can do about that
    found: bool = True  # False if the decoder missed the finders, which then need strengthening more than the data


_TWO_TEXTS = Verdict(
    False, "Another code lies under this one, and a phone may read either.", "Start from a picture without that code."
)


def verdict(pixels: Pixels, code: Code) -> Verdict:
    """Whether `pixels`, the whole picture as it will be saved, holds `code` at the code's robustness."""
    left, top, right, bottom = code.frame.box
    return verdict_at(pixels, code.text, UNIT_SQUARE * (right - left, bottom - top) + (left, top), code.robustness)


def verdict_at(pixels: Pixels, text: str, corners: np.ndarray, robustness: float) -> Verdict:
    """The verdict on a code known by its text and its four corners. It may be turned, mirrored or in perspective."""
    grey = to_grey(pixels)
    here = [read for read in as_it_is(zxing, grey) if read.overlaps(corners)]
    if read := next((read for read in here if read.text == text), None):
        return verdict_on(grey, read, robustness)
    if here:
        return Verdict(False, "It reads as another text.", "Repair it with the right text, and it will be rewritten.")
    margin = np.ptp(corners, axis=0) / 10
    around = np.r_[corners.min(0) - margin, corners.max(0) + margin].clip(0).astype(int)
    found = any(map(finds_a_symbol, distances(grey[region(tuple(around.tolist()))])))
    return Verdict(False, "zxing-cpp cannot read the file itself.", REPAIR_IT, found)


def verdict_on(grey: np.ndarray, read: Read, robustness: float = 0) -> Verdict:
    """The verdict on a code that has been read in `grey`. This is the part that `check` applies to any picture."""
    if any(other.text != read.text and other.overlaps(read.corners) for other in as_it_is(zxing, grey)):
        return _TWO_TEXTS
    allowed = int(np.interp(robustness, list(_ALLOWED_MISSES), list(_ALLOWED_MISSES.values())))
    photographs, missed = Photographs(grey, read), []
    for taken, shot in enumerate(VERDICT_SHOTS, 1):
        texts = photographs.texts(zxing, shot)
        if texts - {read.text}:
            return _TWO_TEXTS
        if not texts and photographs.is_fair(zxing, shot):
            missed.append(shot)
        if len(missed) > allowed:
            found = 2 * sum(finds_a_symbol(photographs.photo(shot)) for shot in missed) >= len(missed)
            return Verdict(False, "It reads in too few simulated photographs.", REPAIR_IT, found)
        if len(missed) + len(VERDICT_SHOTS) - taken <= allowed:
            break
    return Verdict(True)

"""The one verdict on whether a picture holds a code well enough.

It depends only on the pixels, the text and the robustness. It asks only zxing-cpp, which is always installed, and it
photographs the code where zxing-cpp finds it, not where a `Code` puts it. A higher robustness allows fewer misses in
the same photographs. So a picture that passes once also passes `check` of its saved file, on any machine.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np

from ...picture import Pixels
from ...symbol.code import Code
from ...symbol.frame import region
from ...threads import cores
from .camera import to_grey
from .decoders import UNIT_SQUARE, Read, finds_a_symbol, zxing
from .photographs import Photographs
from .reading import as_it_is, distances
from .shots import VERDICT_SHOTS

# For each robustness, how many of the verdict's 12 shots may be missed. `check` uses the value for robustness 0.
_ALLOWED_MISSES = {0.0: 6, 0.2: 5, 0.5: 1, 0.9: 0}

_SEARCH_MARGIN = 0.1  # If a code does not read, its finders are looked for within this share of its size around it.

_REPAIR_IT = "Repair it, or make it again with a higher robustness."


@dataclass(frozen=True)
class Verdict:
    ok: bool
    reason: str = ""  # why it fails
    remedy: str = ""  # what the user can do about that
    found: bool = True  # False if the decoder missed the finders, which then need strengthening more than the data


WRONG_TEXT = Verdict(False, "It reads as another text.", "Repair it with the right text, and it will be rewritten.")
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
    in_file = as_it_is(grey, zxing)
    here = [read for read in in_file if read.overlaps(corners)]
    if read := next((read for read in here if read.text == text), None):
        return verdict_on(grey, read, in_file, robustness)
    if here:
        return WRONG_TEXT
    margin = _SEARCH_MARGIN * np.ptp(corners, axis=0)
    around = np.r_[corners.min(0) - margin, corners.max(0) + margin].clip(0).astype(int)
    found = any(map(finds_a_symbol, distances(grey[region(tuple(around.tolist()))])))
    return Verdict(False, "zxing-cpp cannot read the file itself.", _REPAIR_IT, found)


def verdict_on(grey: np.ndarray, read: Read, in_file: Sequence[Read], robustness: float = 0) -> Verdict:
    """The verdict on a code that has been found in `grey`. This is the part that `check` applies to any picture.

    `in_file` is all that zxing-cpp reads in `grey` as it is.
    """
    if any(other.text != read.text and other.overlaps(read.corners) for other in in_file):
        return _TWO_TEXTS
    photographs = Photographs(grey, read)
    with ThreadPoolExecutor(cores()) as pool:  # The camera and the decoder release the GIL.
        texts = dict(zip(VERDICT_SHOTS, pool.map(partial(photographs.texts, zxing), VERDICT_SHOTS), strict=True))
    if any(found - {read.text} for found in texts.values()):
        return _TWO_TEXTS
    fair = [shot for shot in VERDICT_SHOTS if texts[shot] or photographs.is_fair(zxing, shot)]
    missed = [shot for shot in fair if not texts[shot]]
    allowed = np.interp(robustness, list(_ALLOWED_MISSES), list(_ALLOWED_MISSES.values()))
    if len(missed) * len(VERDICT_SHOTS) <= allowed * len(fair):
        return Verdict(True)
    found = 2 * sum(finds_a_symbol(photographs.photo(shot)) for shot in missed) >= len(missed)
    reason = f"It reads in too few simulated photographs: zxing-cpp missed {len(missed)} of {len(fair)}."
    return Verdict(False, reason, _REPAIR_IT, found)

"""What is done about the codes that a picture already holds."""

from collections.abc import Sequence

import numpy as np

from ..picture import Pixels
from ..picture.masks import with_kept
from ..scanner.decode.decoders import UNIT_SQUARE, Read
from ..scanner.decode.reading import blur_finders
from ..scanner.report.wording import other_code_note, visible
from ..symbol.frame import QUIET_ZONE, Box


def without_codes_under(
    pixels: Pixels, codes: Sequence[Read], box: Box, modules: int, text: str, keep: np.ndarray | None
) -> tuple[Pixels, tuple[str, ...]]:
    """The picture, and notes on the `codes` in it.

    The new symbol lies at `box`. A code under it that holds another text has its finders blurred, so it cannot scan.
    """
    zone = QUIET_ZONE * (box[2] - box[0]) / modules
    corners = UNIT_SQUARE * (box[2] - box[0] + 2 * zone) + box[:2] - zone
    original, notes = pixels, []
    for read in codes:
        if not read.overlaps(corners):
            notes.append(other_code_note(read.text))
            continue
        if read.text != text:
            pixels = blur_finders(pixels, read)
            notes.append(f"A code of “{visible(read.text)}” lay under the new one, so its finders were blurred.")
        notes.append("To strengthen or rewrite a code that is already in a picture, use repair.")
    if pixels is not original:
        pixels = with_kept(pixels, original, keep)
    return pixels, tuple(dict.fromkeys(notes))

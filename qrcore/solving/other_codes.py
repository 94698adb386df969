"""What is done about the codes that a picture already holds."""

from collections.abc import Sequence

import cv2
import numpy as np

from ..picture import Pixels
from ..picture.masks import grown, resized_mask, with_kept
from ..picture.resize import resize, scaled
from ..scanner.decode.decoders import UNIT_SQUARE, Read
from ..scanner.report.wording import other_code_note
from ..symbol.frame import QUIET_ZONE, Box
from ..symbol.layout import Role, layout

_HEADER_BITS = 64  # More than a message's headers take, beside its text.
_BLUR = 2  # In modules. Nothing of a single module survives a blur this wide.

_ERASED = "Another code lay under the new one. Its finders and its text were blurred away, so it cannot be recovered."
_STILL_KEPT = "Another code lies under the new one, and the kept area holds part of its text. Keep less to erase it."
_USE_REPAIR = "To strengthen or rewrite a code that is already in a picture, use repair."


def without_codes_under(
    frames: Sequence[Pixels],
    codes: Sequence[Sequence[Read]],
    box: Box,
    modules: int,
    text: str,
    keep: np.ndarray | None,
) -> tuple[Sequence[Pixels], tuple[str, ...]]:
    """The frames, and notes on the `codes` in each. One that lies under the new symbol's `box` is erased."""
    zone = QUIET_ZONE * (box[2] - box[0]) / modules
    corners = UNIT_SQUARE * (box[2] - box[0] + 2 * zone) + box[:2] - zone
    cleaned, notes = [], []
    for pixels, reads in zip(frames, codes, strict=True):
        size = (pixels.shape[1], pixels.shape[0])
        for read in reads:
            if not read.overlaps(corners):
                notes.append(other_code_note(read.text))
                continue
            if read.text != text:
                area = _telling_area(read, size)
                pixels = with_kept(np.where(area[..., None], _blurred(pixels, read.pitch), pixels), pixels, keep)
                notes.append(_STILL_KEPT if keep is not None and resized_mask(keep, size)[area].any() else _ERASED)
            notes.append(_USE_REPAIR)
        cleaned.append(pixels)
    return cleaned, tuple(dict.fromkeys(notes))


def _telling_area(read: Read, size: tuple[int, int]) -> np.ndarray:
    """A bool mask of a code's finders, message and error correction. Its padding may be someone's artwork."""
    symbol = layout(read.version, read.level)
    telling = (symbol.roles != Role.DATA) & (symbol.roles != Role.ALIGNMENT)
    telling.flat[symbol.data_modules[: 8 * len(read.text.encode()) + _HEADER_BITS]] = True
    for block in symbol.blocks:
        telling.flat[block.modules[block.data_bits :]] = True
    telling = grown(np.pad(telling.T if read.mirrored else telling, 1), 1)  # The corners are not known exactly.
    to_picture = cv2.getPerspectiveTransform(UNIT_SQUARE * read.modules + 0.5, read.corners.astype(np.float32) - 0.5)
    return cv2.warpPerspective(telling.view(np.uint8), to_picture, size, flags=cv2.INTER_NEAREST) > 0


def _blurred(pixels: Pixels, pitch: float) -> Pixels:
    coarse = cv2.GaussianBlur(scaled(pixels, min(2 / pitch, 1)), (0, 0), 2 * _BLUR)  # two pixels a module
    return resize(coarse, (pixels.shape[1], pixels.shape[0]))

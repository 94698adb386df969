"""The media in which a code can be drawn. A new one is a file here, a row of `MEDIA` and a choice of `medium`."""

from . import engraving, flat, halftone, mosaic, oil, photo, woodcut
from .medium import Medium

MEDIA: dict[str, Medium] = {
    "photo": photo.MEDIUM,
    "woodcut": woodcut.MEDIUM,
    "engraving": engraving.MEDIUM,
    "halftone": halftone.MEDIUM,
    "oil": oil.MEDIUM,
    "mosaic": mosaic.MEDIUM,
    # For a cut-out, the solver chooses one of these in place of photo.
    "flat": flat.MEDIUM,
    "line": flat.FOR_LINES,
}

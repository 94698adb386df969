"""`qrcore.check`."""

from dataclasses import replace

import numpy as np

from .picture.files import PictureSource, open_picture
from .progress import Progress, part, silent
from .scanner.report.report import Report, examine
from .symbol.stream import clean_text

_ON_DARK = "The picture is partly transparent, and its code shows only on a dark page. It was checked on black."


def check(picture: PictureSource, text: str | None = None, *, progress: Progress = silent) -> Report:
    """Whether any picture scans, and as `text` if that is given.

    A transparent picture is checked on white, and then on black if it fails there.
    """
    text, on_white = None if text is None else clean_text(text), open_picture(picture)
    report = examine(on_white, text, progress=part(progress, 0, 0.9))
    if not report.ok and not np.array_equal(on_black := open_picture(picture, "black"), on_white):
        other = examine(on_black, text, progress=part(progress, 0.9, 1))
        if other.ok or (other.text and not report.text):
            report = replace(other, notes=(*other.notes, _ON_DARK))
    progress(1)
    return report

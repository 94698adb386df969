"""`qrcore.check`."""

from .picture.files import PictureSource, open_picture
from .progress import Progress, silent
from .scanner.report.report import Report, examine
from .symbol.stream import clean_text


def check(picture: PictureSource, text: str | None = None, *, progress: Progress = silent) -> Report:
    """Whether any picture scans, as `text` if that is given."""
    return examine(open_picture(picture), None if text is None else clean_text(text), progress=progress)

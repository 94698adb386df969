"""`qrcore.check`."""

from dataclasses import replace

import numpy as np

from .picture import Pixels
from .picture.animation import frames_of, require_frames
from .picture.files import PictureSource, is_animated, open_picture, opened
from .progress import Progress, part, silent
from .scanner.decode.camera import to_grey
from .scanner.decode.decoders import zxing
from .scanner.decode.reading import as_it_is, read_anywhere
from .scanner.decode.verdict import verdict_on
from .scanner.report.report import Report, examine
from .symbol.stream import clean_text

_ON_DARK = "The picture is partly transparent, and its code shows only on a dark page. It was checked on black."
_FIRST_FRAME = "The scores are those of the animation's first frame."


def check(picture: PictureSource, text: str | None = None, *, progress: Progress = silent) -> Report:
    """Whether any picture scans, and as `text` if that is given.

    A transparent picture is checked on white, and then on black if it fails there. Every frame of an animation must
    pass.
    """
    text, on_white = None if text is None else clean_text(text), open_picture(picture)
    animated, background = is_animated(picture), "white"
    first_frame = part(progress, 0, 0.2 if animated else 1)
    report = examine(on_white, text, progress=part(first_frame, 0, 0.9))
    if not report.ok and not np.array_equal(on_black := open_picture(picture, "black"), on_white):
        other = examine(on_black, text, progress=part(first_frame, 0.9, 1))
        if other.ok or (other.text and not report.text):
            report, background = replace(other, notes=(*other.notes, _ON_DARK)), "black"
    if animated:
        report = replace(report, notes=(*report.notes, _FIRST_FRAME))
        report = _with_every_frame(report, picture, background, part(progress, 0.2, 1)) if report.ok else report
    progress(1)
    return report


def _with_every_frame(report: Report, picture: PictureSource, background: str, progress: Progress) -> Report:
    """The first frame's `report`, made a failure if another frame does not scan."""
    passed = []
    with opened(picture) as (image, name):
        count = getattr(image, "n_frames", 1)
        require_frames(count, *image.size)
        for raster, _ in frames_of(image, name):
            passed.append(_scans(raster.shown(background), report.text))
            progress(len(passed) / count)
    if all(passed):
        return report
    first = passed.index(False) + 1
    problem = f"{passed.count(False)} of its {len(passed)} frames do not scan. The first is frame {first}."
    return replace(report, ok=False, problem=problem, remedy="Make it again from its source, or remove those frames.")


def _scans(frame: Pixels, text: str | None) -> bool:
    grey = to_grey(frame)
    return any(
        verdict_on(grey, read, as_it_is(grey, zxing)).ok for read in read_anywhere(zxing, grey) if read.text == text
    )

"""Saves a job's result, and reports on it as it was saved."""

from dataclasses import asdict
from io import BytesIO
from typing import Any

from ..comparing import before_and_after
from ..export.formats import output_format
from ..export.pdf_set import AS_A_PAGE
from ..export.writing import save_picture
from ..progress import Progress, part
from ..result import Result
from ..scanner.report.report import examine
from .jobs import Done, Job, Printing

_SAVED = 0.6  # Of the progress. Checking takes the rest.


def save(result: Result, job: Job, printing: Printing, progress: Progress) -> Done:
    """Write the job's files, if it has any. Returns the facts about them, ready for JSON, and its page of the PDF."""
    options: dict[str, Any] = {"width": printing.width, "distance": printing.distance, **asdict(printing.prepress)}
    written, page = [], None
    if printing.makes_page:
        # A PDF has no bits, so beside a separate file they are meant for that.
        for_page: dict[str, Any] = options | AS_A_PAGE | ({"bits": None} if job.output else {})
        written.append(result.save(file := BytesIO(), **for_page))
        page = file.getvalue()
        if printing.sheet:
            from ..export.imposition import require_fit

            require_fit(page, printing.sheet)
    if job.output:
        written.insert(0, result.save(job.output, **options, progress=part(progress, 0, _SAVED)))
    if job.comparison and job.picture:
        save_picture(before_and_after(job.picture, result), job.comparison)
    code, symbol = written[0].code, result.code.symbol
    report = examine(written[0].pixels, code=code, progress=part(progress, _SAVED, 1))
    advice = next((saved.advice for saved in written if saved.advice), None)
    notes = dict.fromkeys([*result.notes, *(note for saved in written for note in saved.notes)])
    facts = {
        "text": symbol.text,
        "version": symbol.version,
        "level": symbol.level,
        "mask": symbol.mask,
        "rotation": 90 * symbol.turns,
        "robustness": result.code.robustness,
        "size": code.frame.size,
        "frames": _frames_saved(result, job),
        "box": code.frame.box,
        "notes": tuple(note for note in notes if not (advice and note in advice.summary)),
        "report": report.as_dict(),
        "print": advice.as_dict() if advice else None,
    }
    return Done(facts, page)


def _frames_saved(result: Result, job: Job) -> int:
    if result.animation and job.output and output_format(job.output).animation:
        return len(result.animation.frames)
    return 1

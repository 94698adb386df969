"""Saves a job's result, and reports on it as it was saved."""

from typing import Any

from PIL import Image

from ..comparing import before_and_after
from ..export.formats import output_format
from ..export.printing import Length, print_advice
from ..export.writing import save_picture
from ..progress import Progress, part
from ..result import Result
from ..scanner.report.report import examine
from .jobs import Job

_SAVED, _CHECKED = 0.3, 0.7  # When each stage ends, as a share of the progress. Print advice takes the rest.
_FIRST_FRAME_ONLY = "A PDF cannot hold an animation, so its page shows the first frame."


def save(result: Result, job: Job, width: Length | None, distance: Length | None, progress: Progress) -> dict[str, Any]:
    """Write the job's files, if it has any. Returns the facts about them, ready for JSON."""
    pixels, code, notes, advice = result.pixels, result.code, result.notes, None
    if job.output:
        saved = result.save(job.output, width, distance=distance, progress=part(progress, 0, _SAVED))
        pixels, code, notes, advice = saved.pixels, saved.code, (*notes, *saved.notes), saved.advice
    elif result.animation:
        notes = (*notes, _FIRST_FRAME_ONLY)
    if job.comparison and job.picture:
        save_picture(before_and_after(job.picture, result), job.comparison)
    report, symbol = examine(pixels, code=code, progress=part(progress, _SAVED, _CHECKED)), code.symbol
    if not job.output and (width, distance) != (None, None):
        image = Image.fromarray(pixels)
        advice = print_advice(image, width, distance, symbol.text, progress=part(progress, _CHECKED, 1))
    if advice:
        notes = tuple(note for note in notes if note not in advice.summary)
    return {
        "output": str(job.output) if job.output else None,
        "comparison": str(job.comparison) if job.comparison else None,
        "text": symbol.text,
        "version": symbol.version,
        "level": symbol.level,
        "mask": symbol.mask,
        "rotation": 90 * symbol.turns,
        "robustness": result.code.robustness,
        "size": code.frame.size,
        "frames": _frames_saved(result, job),
        "box": code.frame.box,
        "notes": notes,
        "report": report.as_dict(),
        "print": advice.as_dict() if advice else None,
    }


def _frames_saved(result: Result, job: Job) -> int:
    if result.animation and job.output and output_format(job.output).animation:
        return len(result.animation.frames)
    return 1

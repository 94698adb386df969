"""Saving a result, and reporting on it as it was saved."""

from pathlib import Path

from PIL import Image

from ..comparing import before_and_after
from ..errors import QrError
from ..export.printing import Length, print_advice
from ..picture.files import as_saved, save_picture
from ..progress import Progress, part, silent
from ..result import Result
from ..scanner.report.report import examine
from .jobs import Job


def save(
    result: Result,
    job: Job,
    width: Length | None = None,
    distance: Length | None = None,
    progress: Progress = silent,
) -> dict[str, object]:
    """Write `result` unless the file's format would spoil it. Returns the facts of the file, ready for JSON."""
    path = job.output or Path()
    pixels, symbol = as_saved(result.pixels, path), result.code.symbol
    report = examine(pixels, code=result.code, progress=part(progress, 0, 0.6))
    if pixels is not result.pixels and not report.ok:
        raise QrError(f"The code would not scan well as {path.suffix}. Save it as .png, or raise the robustness.")
    advice = None
    if (width, distance) != (None, None):
        advice = print_advice(Image.fromarray(pixels), width, distance, symbol.text, progress=part(progress, 0.6, 1))
    save_picture(result.image, path, advice.dpi if advice else None)
    if job.comparison and job.picture:
        save_picture(before_and_after(job.picture, result), job.comparison)
    return {
        "output": str(path),
        "comparison": str(job.comparison) if job.comparison else None,
        "text": symbol.text,
        "version": symbol.version,
        "level": symbol.level,
        "mask": symbol.mask,
        "rotation": 90 * symbol.turns,
        "robustness": result.code.robustness,
        "size": result.image.size,
        "box": result.box,
        "notes": result.notes,
        "report": report.as_dict(),
        "print": advice.as_dict() if advice else None,
    }

"""`qrcore.batch.run`."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import QrError, message_of
from ..export.formats import FORMAT, PDF, output_format
from ..export.inks import open_press
from ..export.printing import Length, bleed_width, print_lengths
from ..options.batch import OVERWRITE, WORKERS
from ..options.export import SHEET, Prepress
from ..picture.files import require_picture
from ..progress import Progress, cancellable, part, silent
from ..workers import in_order
from .earlier import require_replaceable
from .jobs import Job, Outcome, Printing, require_count
from .naming import Naming, with_outputs
from .outputs import Outputs
from .sizing import worker_count

if TYPE_CHECKING:
    from ..result import Result

Work = Callable[[Job, Progress], "Result"]

_WORK_SHARE = 0.7  # Of a job's progress. Saving and checking take the rest.


@dataclass(frozen=True)
class _Task:
    """What is done to each job. It is picklable, so that it can be sent to a worker."""

    work: Work
    printing: Printing
    overwrite: bool
    keeps_traceback: bool  # In a batch, tracebacks would hold every failed job's pictures in memory.

    def __call__(self, job: Job, progress: Progress) -> tuple[Outcome, bytes | None]:
        """The job's outcome, and its page of the PDF."""
        try:
            return self._finish(job, progress)
        except Exception as error:  # Whatever went wrong with this picture, the others are still wanted.
            return _failed(job, error if self.keeps_traceback else QrError(message_of(error)))

    def _finish(self, job: Job, progress: Progress) -> tuple[Outcome, bytes | None]:
        progress(0)
        if job.problem:
            raise QrError(job.problem)
        if job.picture:
            require_picture(job.picture)  # A missing file is refused before the work's slow imports.
        # A comparison is replaced together with its output, so the first of them that exists decides.
        existing = next((path for path in (job.output, job.comparison) if path and path.exists()), None)
        if existing and not self.overwrite:
            require_replaceable(existing, [job.text])
        result = self.work(job, part(progress, 0, _WORK_SHARE))
        from .saving import save

        facts, page = save(result, job, self.printing, part(progress, _WORK_SHARE, 1))
        return Outcome(job, facts), page


def _failed(job: Job, error: Exception) -> tuple[Outcome, bytes | None]:
    return Outcome(job, error=error), None


def run(
    jobs: Sequence[Job],
    work: Work,
    *,
    folder: str | os.PathLike[str] | None = ".",
    pdf: str | os.PathLike[str] | None = None,
    sheet: str | None = None,
    tag: str = "-qr",
    format: str | None = None,
    compare: bool = False,
    overwrite: bool = False,
    inputs: Iterable[Path] = (),
    width: Length | None = None,
    distance: Length | None = None,
    workers: int | None = 1,
    progress: Progress = silent,
    **prepress: Any,
) -> list[Outcome]:
    """Do `work` on each job. Save each result in `folder`, as a page of one `pdf`, or both, at the printed `width`.

    A job with no output is named after its picture, with `tag` added. Only earlier codes are replaced, unless
    `overwrite` is set, and never a job's picture or one of the further `inputs`. `workers` is the number of processes,
    or None to choose it. With more than one, `work` must be picklable. `sheet` lays the `pdf` out on a4 or letter
    paper, and `prepress` are the further keywords of `Result.save`, such as `bleed`.
    """
    require_count(len(jobs))
    FORMAT.check(format)
    WORKERS.check(workers)
    OVERWRITE.check(overwrite)
    printing = Printing(width, distance, Prepress(**prepress), pdf is not None, sheet)
    _require_printable(printing)
    inputs = [*inputs, Path(printing.prepress.profile)] if printing.prepress.profile else inputs
    outputs = Outputs([*inputs, *dict.fromkeys(job.picture for job in jobs if job.picture)])
    if pdf is not None:
        output_format(outputs.claim(Path(pdf)), [PDF])
        if not overwrite:
            require_replaceable(Path(pdf), [job.text for job in jobs])
    if folder is not None:
        planned = with_outputs(jobs, Naming(Path(folder), tag, format, compare), outputs)
    elif pdf is None or format or compare:
        raise QrError("There is no folder to write separate files to. Name one, or ask only for a PDF.")
    else:
        planned = [replace(job, output=None) for job in jobs]
    task = _Task(work, printing, overwrite, keeps_traceback=len(jobs) == 1)
    processes = min(workers or worker_count([job.picture for job in planned if not job.problem]), len(jobs))
    with (
        cancellable(progress) as report,
        closing(in_order(task, planned, processes, report, _failed, uses_torch=True)) as finished,
    ):
        return [outcome for outcome, _ in finished] if pdf is None else _into_pdf(finished, pdf, sheet)


def _require_printable(printing: Printing) -> None:
    """A mistake that would fail every job is refused once, before any work."""
    print_lengths(printing.width, printing.distance)
    bleed_width(printing.prepress)
    if printing.prepress.profile:
        open_press(printing.prepress.profile)
    SHEET.check(printing.sheet)
    if printing.sheet and not printing.makes_page:
        raise QrError("A sheet is a page of the batch's PDF. Name one with --pdf (in Python, pdf=).")


def _into_pdf(
    finished: Iterator[tuple[Outcome, bytes | None]], pdf: str | os.PathLike[str], sheet: str | None
) -> list[Outcome]:
    """Add each page to the PDF as it arrives. If every job fails, no PDF is written."""
    from ..export.pdf_set import write_pdf_set

    outcomes: list[Outcome] = []

    def pages() -> Iterator[bytes]:
        for outcome, page in finished:
            outcomes.append(outcome)
            if page:
                yield page

    remaining = pages()
    first = next(remaining, None)
    numbers = iter(write_pdf_set(chain([first], remaining), pdf, sheet) if first else ())
    return [
        one if one.error else replace(one, facts=one.facts | {"pdf": os.fspath(pdf), "page": next(numbers)})
        for one in outcomes
    ]

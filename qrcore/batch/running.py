"""`qrcore.batch.run`."""

import os
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import closing, nullcontext
from dataclasses import replace
from functools import partial
from itertools import chain, groupby, islice
from pathlib import Path
from typing import Any

from ..errors import QrError
from ..export.formats import FORMAT, PDF, output_format
from ..export.inks import open_press
from ..export.printing import Length, bleed_width, print_lengths
from ..options.batch import OVERWRITE, RESUME, WORKERS
from ..options.export import SHEET, Prepress
from ..progress import Progress, cancellable, silent
from ..workers import AHEAD, in_order
from .earlier import require_replaceable
from .jobs import Done, Job, Outcome, Outcomes, Printing, require_count
from .journal import Journal
from .ledger import Ledger
from .leftovers import leftovers
from .lines import JOURNAL
from .manifest import open_manifest, require_manifest
from .naming import Naming, with_outputs
from .outputs import Outputs
from .remote import on_executor
from .resuming import Finished, finished_jobs
from .settings import files_of, fingerprint
from .sizing import worker_count
from .store import Spool
from .task import Task, Work

_MOST_PAGES = 10_000  # In one PDF, which is built in memory.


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
    executor: Executor | None = None,
    resume: bool = False,
    manifest: str | os.PathLike[str] | None = None,
    progress: Progress = silent,
    **prepress: Any,
) -> Outcomes:
    """Do `work` on each job. Save each result in `folder`, as a page of one `pdf`, or both, at the printed `width`.

    A job with no output is named after its picture, with `tag` added. Only earlier codes are replaced, unless
    `overwrite` is set, and never a job's picture or one of the further `inputs`. `workers` is the number of processes,
    or None to choose it, unless an `executor` does the jobs. Either way, other processes need `work` to be picklable.
    `resume` keeps what an earlier run finished, unless it has changed. `manifest` names a CSV file of the outcomes.
    `sheet` lays the `pdf` out on a4 or letter paper, and `prepress` are the further keywords of `Result.save`.
    """
    require_count(len(jobs))
    for option, value in ((FORMAT, format), (WORKERS, workers), (OVERWRITE, overwrite), (RESUME, resume)):
        option.check(value)
    if executor is not None and workers not in (1, None):
        raise QrError("An executor or a cluster has its own workers. Leave out --workers (in Python, workers=).")
    if prepress.get("profile"):
        prepress["profile"] = Path(prepress["profile"])
    printing = Printing(width, distance, Prepress(**prepress), pdf is not None, sheet)
    _require_printable(printing)
    is_batch = resume or len(jobs) > 1 or any(job.row for job in jobs)  # One picture alone leaves no journal.
    ledger = Ledger(Path(folder)) if is_batch and folder is not None else None
    task = Task(work, printing, len(jobs) == 1, ledger)

    pictures = Spool(picture for picture, _ in groupby(job.picture for job in jobs) if picture)
    inputs = Spool(chain(inputs, files_of(task), pictures))
    outputs = Outputs(inputs)
    if manifest is not None:
        require_manifest(outputs.claim(Path(manifest)), overwrite)
    if pdf is not None:
        _require_pdf(outputs.claim(Path(pdf)), jobs, overwrite)
    if folder is not None:
        planned = with_outputs(jobs, Naming(Path(folder), tag, format, compare), outputs)
    elif pdf is None or format or compare:
        raise QrError("There is no folder to write separate files to. Name one, or ask only for a PDF.")
    else:
        planned = [replace(job, output=None) for job in jobs]

    if pdf is None:
        journal = Journal(Path(folder or "", JOURNAL), task)
    else:
        journal = Journal(Path(pdf).with_name(f"{JOURNAL}-{fingerprint(Path(pdf).name)[:8]}"), task)
    if executor is None:
        do = partial(_on_this_machine, workers, task, pictures)
    else:
        do = partial(on_executor, executor, task, pictures)
    if ledger and manifest is not None:
        ledger.add([Path(manifest)])  # A later run that does not write it again then names it as left over.
    kept: list[Outcome] | Spool[Outcome] = [] if task.keeps_traceback else Spool()  # A traceback cannot go on disk.
    with (
        cancellable(progress) as report,
        nullcontext() if manifest is None else open_manifest(Path(manifest)) as add_to_manifest,
    ):
        with closing(finished_jobs(planned, len(jobs), do, journal, ledger, resume, overwrite, report)) as finished:
            for outcome in (one for one, _ in finished) if pdf is None else _into_pdf(finished, pdf, sheet):
                kept.append(outcome)
                if add_to_manifest:
                    add_to_manifest(outcome)
        if pdf is not None and not resume:
            journal.path.unlink(missing_ok=True)  # It holds every page a second time.
        report(1)
    others = chain(inputs, (Path(path) for path in (manifest, pdf) if path is not None))
    return Outcomes(kept, Spool(leftovers(ledger, kept, others)) if ledger else ())


def _on_this_machine(
    workers: int | None, task: Task, pictures: Iterable[Path], jobs: Iterator[Job], progress: Progress
) -> Generator[Done, None, None]:
    first = list(islice(jobs, 1 if workers == 1 else AHEAD))  # These are enough to tell how many workers are useful.
    count = min(workers or worker_count(pictures, len(first)), len(first))
    yield from in_order(task, chain(first, jobs), count, progress, lambda _, error: Done(error=error), uses_torch=True)


def _require_pdf(path: Path, jobs: Sequence[Job], overwrite: bool) -> None:
    output_format(path, [PDF])
    if len(jobs) > _MOST_PAGES:
        raise QrError(f"One PDF holds up to {_MOST_PAGES:,} codes. Split the table, or write a file for each code.")
    if not overwrite:
        require_replaceable(path, [job.text for job in jobs])


def _require_printable(printing: Printing) -> None:
    """A mistake that would fail every job is refused once, before any work."""
    print_lengths(printing.width, printing.distance)
    bleed_width(printing.prepress)
    if printing.prepress.profile:
        open_press(printing.prepress.profile)
    SHEET.check(printing.sheet)
    if printing.sheet and not printing.makes_page:
        raise QrError("A sheet is a page of the batch's PDF. Name one with --pdf (in Python, pdf=).")


def _into_pdf(finished: Iterator[Finished], pdf: str | os.PathLike[str], sheet: str | None) -> list[Outcome]:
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

"""`qrcore.batch.run`."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import QrError, message_of
from ..export.printing import Length, print_lengths
from ..options.batch import FORMAT, WORKERS
from ..picture.files import require_picture
from ..progress import Progress, cancellable, part, silent
from ..workers import in_order
from .jobs import Job, Outcome, require_count
from .naming import Naming, with_outputs
from .outputs import Outputs
from .sizing import worker_count

if TYPE_CHECKING:
    from ..result import Result

Work = Callable[[Job, Progress], "Result"]

_WORK_SHARE = 0.7  # Of a job's progress. Saving and checking take the rest.


def run(
    jobs: Sequence[Job],
    work: Work,
    *,
    folder: str | os.PathLike[str] = ".",
    tag: str = "-qr",
    format: str | None = None,
    inputs: Iterable[Path] = (),
    width: Length | None = None,
    distance: Length | None = None,
    compare: bool = False,
    workers: int | None = 1,
    progress: Progress = silent,
) -> list[Outcome]:
    """Do `work` on each job, and save its result in `folder` for a print of that `width`.

    A job with no output is named after its picture, with `tag` added. `inputs` are further files that no output may
    overwrite. `workers` is the number of processes, or None to choose it; with more than one, `work` must be picklable.
    """
    require_count(len(jobs))
    FORMAT.check(format)
    WORKERS.check(workers)
    print_lengths(width, distance)
    outputs = Outputs([*inputs, *{job.picture for job in jobs if job.picture}])
    planned = with_outputs(jobs, Naming(Path(folder), tag, format, compare), outputs)
    task = partial(_attempt, work, width, distance, len(jobs) == 1)
    processes = min(workers or worker_count([job.picture for job in planned if not job.problem]), len(jobs))
    with cancellable(progress) as report, closing(in_order(task, planned, processes, report)) as finished:
        return list(finished)


def _attempt(
    work: Work, width: Length | None, distance: Length | None, is_alone: bool, job: Job, progress: Progress
) -> Outcome:
    try:
        progress(0)
        if job.problem or job.output is None:
            raise QrError(job.problem)
        if job.picture:
            require_picture(job.picture)  # A missing file is refused before the work's slow imports.
        result = work(job, part(progress, 0, _WORK_SHARE))
        from .saving import save

        return Outcome(job, save(result, job, width, distance, part(progress, _WORK_SHARE, 1)))
    except Exception as error:  # Whatever went wrong with this picture, the others are still wanted.
        # In a batch only the message is kept, since a traceback would hold the job's pictures in memory.
        return Outcome(job, error=error if is_alone else QrError(message_of(error)))

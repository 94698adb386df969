"""Running jobs, each from a picture to a saved file."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..errors import QrError
from ..export.printing import Length, print_lengths
from ..picture.files import picture_format, require_picture
from ..progress import Progress, part, silent
from ..result import Result
from .outputs import Outputs
from .saving import save

MOST_JOBS = 10_000


@dataclass(frozen=True)
class Job:
    picture: Path | None  # None where the work paints its own
    text: str | None = None
    output: Path | None = None  # None: named after the picture
    row: int | None = None  # in the table that it came from
    problem: str | None = None  # why it cannot be run, where that is already known


@dataclass(frozen=True)
class Outcome:
    """What became of a job. It keeps no pixels, so that memory does not grow with the batch."""

    job: Job
    facts: dict[str, Any] = field(default_factory=dict)
    error: Exception | None = None

    @property
    def ok(self) -> bool:
        """Whether the file was written and passes its check, in print too if that was asked about."""
        return not self.error and all(
            verdict["ok"] for verdict in (self.facts["report"], self.facts["print"]) if verdict
        )


Work = Callable[[Job, Progress], Result]


def require_count(count: int) -> None:
    if count > MOST_JOBS:
        raise QrError(f"The batch has more than {MOST_JOBS} pictures, which is the limit. Split it into several runs.")


def run(
    jobs: Sequence[Job],
    work: Work,
    *,
    folder: Path = Path(),
    suffix: str = "-qr.png",
    inputs: Iterable[Path] = (),
    width: Length | None = None,
    distance: Length | None = None,
    progress: Progress = silent,
) -> list[Outcome]:
    """Do `work` on each job and save its result, with the DPI of a print of that `width`.

    A job with no output is saved in `folder`, as its picture's stem and `suffix`. `inputs` are further files to keep.
    """
    require_count(len(jobs))
    print_lengths(width, distance)
    outputs = Outputs([*inputs, *(job.picture for job in jobs if job.picture)])
    # Outputs that were asked for by name come first, so that a made-up name never takes one of them.
    named = [_with_output(job, outputs, folder, suffix) if job.output else job for job in jobs]
    planned = [job if job.output else _with_output(job, outputs, folder, suffix) for job in named]
    outcomes = []
    for index, job in enumerate(planned):
        step = part(progress, index / len(jobs), (index + 1) / len(jobs))
        try:
            outcomes.append(Outcome(job, _finish(job, work, width, distance, step)))
        except Exception as error:  # whatever went wrong with this picture, the others are still wanted
            outcomes.append(Outcome(job, error=error if len(jobs) == 1 else _without_frames(error)))
        step(1)
    return outcomes


def _with_output(job: Job, outputs: Outputs, folder: Path, suffix: str) -> Job:
    if job.problem:
        return job
    try:
        picture_format(job.output or Path(f"code{suffix}"))
        if job.output:
            return replace(job, output=outputs.claim(job.output))
        tag, dot, extension = suffix.rpartition(".")
        stem = job.picture.stem if job.picture else "code"
        return replace(job, output=outputs.claim_like(folder, stem + tag, dot + extension))
    except QrError as error:
        return replace(job, problem=str(error))


def _finish(
    job: Job, work: Work, width: Length | None, distance: Length | None, progress: Progress
) -> dict[str, object]:
    if job.problem or job.output is None:
        raise QrError(job.problem)
    if job.picture:
        require_picture(job.picture)  # before the work's slow imports
    return save(work(job, part(progress, 0, 0.7)), job.output, width, distance, part(progress, 0.7, 1))


def _without_frames(error: Exception) -> QrError:
    """A traceback would keep the job's pictures alive."""
    return QrError(str(error) if isinstance(error, QrError) else f"{type(error).__name__}: {error}")

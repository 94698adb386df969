"""What is done to each job, wherever it runs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..errors import QrError, message_of
from ..picture.files import require_picture
from ..progress import Progress, part
from .earlier import require_replaceable
from .jobs import Done, Job, Printing
from .ledger import Ledger

if TYPE_CHECKING:
    from ..result import Result

Work = Callable[[Job, Progress], "Result"]

_WORK_SHARE = 0.7  # Of a job's progress. Saving and checking take the rest.


@dataclass(frozen=True)
class Task:
    """It is picklable, so that it can be sent to a worker."""

    work: Work
    printing: Printing
    keeps_traceback: bool = False  # In a batch, tracebacks would hold every failed job's pictures in memory.
    ledger: Ledger | None = None  # Where the names of the outputs are noted.

    def __call__(self, job: Job, progress: Progress) -> Done:
        try:
            progress(0)
            require_ready(job)
            result = self.work(job, part(progress, 0, _WORK_SHARE))
            from .saving import save

            if self.ledger:
                self.ledger.add(job.outputs)
            return save(result, job, self.printing, part(progress, _WORK_SHARE, 1))
        except Exception as error:  # Whatever went wrong with this picture, the others are still wanted.
            return Done(error=error if self.keeps_traceback else QrError(message_of(error)))


def require_ready(job: Job) -> None:
    """Refuse a job that cannot succeed, before the work's slow imports."""
    if job.problem:
        raise QrError(job.problem)
    if job.picture:
        require_picture(job.picture)
    # A comparison is replaced together with its output, so the first of them that exists decides.
    existing = next((path for path in job.outputs if path.exists()), None)
    if existing and not job.overwrite:
        require_replaceable(existing, [job.text])

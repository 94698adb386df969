"""Runs jobs on any executor. Files travel with each job and its result, so that workers need no shared disk."""

import logging
import re
import time
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Executor, Future
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from ..errors import QrError, message_of
from ..export.writing import write_file
from ..progress import Progress, silent
from ..workers import AHEAD, as_submitted
from .jobs import Done, Job
from .ledger import Ledger
from .settings import files_of, with_files
from .task import Task, require_ready

_MOST_BYTES_AHEAD = 500_000_000  # Fewer jobs are sent ahead if their files would be larger than this together.
_PROBE_SECONDS = 10  # How often the executor is asked whether it still takes work.

_Answer = tuple[Done, list[bytes]]  # With the content of each of the job's outputs.


@contextmanager
def cluster(address: str) -> Iterator[Executor]:
    """The executor of the Dask cluster whose scheduler is at `address`."""
    if not re.fullmatch(r"(\w+://)?[^\s/]+:\d+/?", address):
        raise QrError(f"{address!r} is not a scheduler's address. Give its host and port, as in tcp://HOST:8786.")
    try:
        from distributed import Client
    except ImportError:
        raise QrError("--scheduler needs Dask. Run `pip install distributed` here and on the cluster.") from None
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise QrError(f"No Dask scheduler answers at {address!r} ({error}). Start it, or check the address.") from None

    def is_worth_showing(record: logging.LogRecord) -> bool:
        """Dask logs tracebacks when it loses its scheduler, which our own error says plainly."""
        return not record.exc_info

    log = logging.getLogger("distributed.client")
    log.addFilter(is_worth_showing)
    try:
        with client:
            yield client.get_executor(pure=False)
    finally:
        log.removeFilter(is_worth_showing)


def on_executor(
    executor: Executor, task: Task, pictures: Iterable[Path], jobs: Iterable[Job], progress: Progress
) -> Generator[Done, None, None]:
    """Each job's result, in order. Only this process writes outputs, so a job that ran twice is still saved once."""
    shared = {path: path.read_bytes() for path in files_of(task)}

    def submit(job: Job) -> Future[_Answer]:
        try:
            require_ready(job)
            files = shared | ({job.picture: job.picture.read_bytes()} if job.picture else {})
        except Exception as error:
            refused: Future[_Answer] = Future()
            refused.set_result((Done(error=QrError(message_of(error))), []))
            return refused
        return _submitted(executor, partial(_away, replace(task, ledger=None), job, files))

    progress = _watching(executor, progress)
    [(_, trial)] = as_submitted(partial(_submitted, executor), [partial(callable, task)], progress)
    if failure := _failure(trial):
        raise QrError(
            f"The executor's workers cannot load the work ({failure}). Install the same QR Atelier on each of them. "
            "In Python, define the work at the top level of a module."
        )
    largest = sum(map(len, shared.values())) + max(map(_picture_bytes, pictures), default=0)
    ahead = min(_MOST_BYTES_AHEAD // (largest + 1) + 1, AHEAD)
    with closing(as_submitted(submit, jobs, progress, ahead)) as finished:
        for job, future in finished:
            if _failure(future):  # Its worker may have died of another job.
                [(_, future)] = as_submitted(submit, [job], progress)
            yield _received(job, future, task.ledger)


def _watching(executor: Executor, progress: Progress) -> Progress:
    """`progress`, which also checks that the executor is alive. Without its scheduler, Dask would wait for ever."""
    asked = time.monotonic()

    def report(done: float) -> None:
        nonlocal asked
        progress(done)
        if time.monotonic() - asked >= _PROBE_SECONDS:
            asked = time.monotonic()
            _submitted(executor, partial(int))

    return report


def _picture_bytes(picture: Path) -> int:
    with suppress(OSError, ValueError):  # The job itself will report this.
        return picture.stat().st_size
    return 0


def _submitted(executor: Executor, call: partial) -> Future:
    """The call holds its arguments, because Dask would search them for tasks of its own."""
    try:
        return executor.submit(call)
    except Exception as error:
        raise _stopped(message_of(error)) from error


def _failure(future: Future) -> str | None:
    if future.cancelled():
        raise _stopped("it cancelled a job, as Dask does when it loses its scheduler")
    return f"{type(error).__name__}: {error}" if (error := future.exception()) else None


def _stopped(cause: str) -> QrError:
    return QrError(
        f"The executor takes no more work ({cause}). Finished files are kept. "
        "Start it again, and go on with --resume (in Python, resume=True)."
    )


def _received(job: Job, future: Future[_Answer], ledger: Ledger | None) -> Done:
    if failure := _failure(future):
        return Done(error=QrError(f"No worker finished this job, in two tries ({failure}). See the workers' logs."))
    done, contents = future.result()
    if ledger and not done.error:
        ledger.add(job.outputs)
    try:
        for path, content in zip(job.outputs, contents, strict=False):  # A failed job has no contents.
            write_file(path, content)
    except QrError as error:
        return Done(error=QrError(str(error)))
    return done


def _away(task: Task, job: Job, files: dict[Path, bytes]) -> _Answer:
    """On a worker, do the job with copies of its files in a temporary folder."""
    with TemporaryDirectory(prefix="qr-atelier-") as folder:
        here = {path: Path(folder, str(index), path.name) for index, path in enumerate([*files, *job.outputs])}
        for path, content in files.items():
            here[path].parent.mkdir()
            here[path].write_bytes(content)
        paths = {name: here[path] for name in ("picture", "output", "comparison") if (path := getattr(job, name))}
        moved = replace(job, **paths)  # type: ignore[arg-type]
        done = with_files(task, lambda path: here.get(path, path))(moved, silent)
        if not done.error:
            return done, [path.read_bytes() for path in moved.outputs]
        message = message_of(done.error)
        for path, copy in here.items():
            message = message.replace(repr(str(copy)), repr(str(path)))
        return Done(error=QrError(message)), []

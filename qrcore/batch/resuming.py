"""Keeps what an earlier run finished, has the other jobs done, and records them."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from ..progress import Progress
from .earlier import set_aside_if_damaged
from .jobs import Done, Job, Outcome
from .journal import Journal
from .ledger import Ledger
from .store import Store, tee

Finished = tuple[Outcome, bytes | None]  # With its page of the PDF.


class _Plan(NamedTuple):
    job: Job
    stamp: str
    kept: Done | None = None  # Its result from an earlier run, if that still holds.
    notes: tuple[str, ...] = ()


def finished_jobs(
    jobs: Iterable[Job],
    count: int,
    do: Callable[[Iterator[Job], Progress], Generator[Done, None, None]],
    journal: Journal,
    ledger: Ledger | None,
    resume: bool,
    overwrite: bool,
    progress: Progress,
) -> Generator[Finished, None, None]:
    """The outcomes of the `count` jobs, in order. A job is looked at only when `do` or the caller gets to it."""
    position = 0
    if resume:
        journal.load()

    @cache
    def written() -> Store[bool]:
        """Reading the ledger takes long, and most runs never need it."""
        paths: Store[bool] = Store()
        for path in ledger.files() if ledger else ():
            paths[os.path.realpath(path)] = True
        return paths

    def step(share: float) -> None:
        progress((position + share) / count)

    def planned(job: Job) -> _Plan:
        step(0)
        job, stamp = replace(job, overwrite=overwrite), journal.stamp(job)
        if not resume or job.problem:
            return _Plan(job, stamp)
        if earlier := journal.find(job, stamp):
            # A file that the journal knows is an earlier code, however small the code in it is.
            return _Plan(replace(job, overwrite=True), stamp, earlier[1] if earlier[0] == stamp else None)
        changed = (path for path in job.outputs if path.exists() and written().get(os.path.realpath(path)))
        moved = filter(None, map(set_aside_if_damaged, changed))
        return _Plan(job, stamp, notes=tuple(f"The earlier file was damaged. It is now {path}." for path in moved))

    plans, ahead = tee(map(planned, jobs))
    with closing(do((plan.job for plan in ahead if not plan.kept), step)) as results:
        for job, stamp, kept, notes in plans:
            done = kept or next(results)
            position += 1
            if done.error:
                yield Outcome(job, error=done.error), None
                continue
            if not kept and (ledger or resume or count > 1):
                journal.add(job, stamp, done)
            names = {"output": job.output and str(job.output), "comparison": job.comparison and str(job.comparison)}
            noted = {"notes": (*done.facts["notes"], *notes)} if notes else {}
            yield Outcome(job, names | done.facts | noted, resumed=bool(kept)), done.page

"""Runs a task on many items, in this process or in several, and yields the results in order."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from ctypes import c_bool
from itertools import islice
from multiprocessing.process import BaseProcess
from typing import TypeVar

from .errors import QrError
from .progress import Progress
from .startup import lasting_imports
from .threads import cores, limit_cores

Item = TypeVar("Item")
Done = TypeVar("Done")

AHEAD = 256  # Items that are handed out and not yet answered. More would keep more workers busy, and take more memory.
_POLL_SECONDS = 0.2  # How often `progress` is called while waiting, which is its chance to cancel.
_CRASHED = (
    "The process that worked on this picture ended without an answer, even when it ran alone. "
    "It crashed, or the system stopped it. Try a smaller picture, or save it again in another format."
)
_CANNOT_START = (
    "Worker processes cannot start. Use one worker. In Python, more need the work to be a function at the top level "
    'of a module, and the call to be under `if __name__ == "__main__":`.'
)

_stopping: c_bool | None = None  # In a worker, a flag that the parent can set.


def is_worker() -> bool:
    return _stopping is not None


def in_order(
    task: Callable[[Item, Progress], Done],
    items: Iterable[Item],
    workers: int,
    progress: Progress,
    failed: Callable[[Item, Exception], Done],
    uses_torch: bool = False,
) -> Generator[Done, None, None]:
    """The result of `task` for each item. With several `workers`, the task, items and results must be picklable.

    Items are taken only as they are needed, so `progress` is that of the one whose result comes next.

    A worker that dies does not say why, or on which item. The items that were handed out then go to a single worker,
    and `failed` gives the result for any on which that one dies too.
    """
    if workers <= 1:
        yield from (task(item, progress) for item in items)
        return
    waiting, unanswered = iter(items), deque[Item]()

    def handed_out() -> Iterator[Item]:
        for item in waiting:
            unanswered.append(item)
            yield item

    while True:
        is_retry = bool(unanswered)
        chosen, count = (list(unanswered), 1) if is_retry else (handed_out(), workers)
        try:
            for result in _in_processes(task, chosen, count, progress, uses_torch):
                unanswered.popleft()
                yield result
            if not is_retry:
                return
        except BrokenProcessPool:
            if is_retry:
                yield failed(unanswered.popleft(), QrError(_CRASHED))


def as_submitted(
    submit: Callable[[Item], Future[Done]], items: Iterable[Item], progress: Progress, ahead: int = AHEAD
) -> Generator[tuple[Item, Future[Done]], None, None]:
    """Each item with its finished future, in order. Closing the generator cancels those that have not started."""
    waiting, pending = iter(items), deque[tuple[Item, Future[Done]]]()
    try:
        while True:
            pending.extend((item, submit(item)) for item in islice(waiting, ahead - len(pending)))
            if not pending:
                return
            progress(0)
            while not pending[0][1].done():
                wait([pending[0][1]], _POLL_SECONDS)
                progress(0)
            yield pending.popleft()
    finally:
        for _, future in pending:
            future.cancel()


def _in_processes(
    task: Callable[[Item, Progress], Done], items: Iterable[Item], workers: int, progress: Progress, uses_torch: bool
) -> Generator[Done, None, None]:
    context = multiprocessing.get_context("spawn")  # Forking is not safe once torch or OpenCV has started threads.
    stopping = context.RawValue(c_bool)
    pool = ProcessPoolExecutor(workers, context, _start_worker, (stopping, max(cores() // workers, 1), uses_torch))
    try:
        if workers == 1 and pool.submit(callable, task).exception():  # It died before it was given any item.
            raise QrError(_CANNOT_START)
        for _, future in as_submitted(lambda item: pool.submit(task, item, _stop_if_asked), items, progress, AHEAD):
            yield future.result()
    finally:
        # Workers stop by raising, as the task does in one process, so they remove their half-written files.
        stopping.value = True
        pool.shutdown(cancel_futures=True)


def _start_worker(stopping: c_bool, share: int, uses_torch: bool) -> None:
    global _stopping
    _stopping = stopping
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches every process, and the parent deals with it.
    threading.Thread(target=_exit_with, args=(multiprocessing.parent_process(),), daemon=True).start()
    if uses_torch:
        with lasting_imports():
            import torch

        torch.set_num_threads(share)
    limit_cores(share)


def _exit_with(parent: BaseProcess) -> None:
    """A pool's workers would wait for ever if their parent were killed."""
    parent.join()
    os._exit(1)


def _stop_if_asked(done: float) -> None:
    if _stopping is not None and _stopping.value:
        raise CancelledError

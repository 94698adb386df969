"""Runs a task on many items, in this process or in several, and yields the results in order.

This module imports nothing heavy, so a worker can limit its threads before NumPy and torch start theirs.
"""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from ctypes import c_bool
from multiprocessing.process import BaseProcess
from typing import TypeVar

from .progress import Progress, part
from .threads import cores

Item = TypeVar("Item")
Done = TypeVar("Done")

_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OPENCV_FOR_THREADS_NUM")
_POLL_SECONDS = 0.2  # How often `progress` is called while waiting, which is its chance to cancel.

_stopping = c_bool()  # In a worker, this is replaced by a flag that the parent can set.


def in_order(
    task: Callable[[Item, Progress], Done], items: Sequence[Item], workers: int, progress: Progress
) -> Generator[Done, None, None]:
    """The result of `task` for each item. With several `workers`, the task, items and results must be picklable."""
    finished = 0
    if workers > 1:
        # The system kills a worker when memory runs out. The remaining items are then taken one at a time.
        with suppress(BrokenProcessPool):
            for result in _in_processes(task, items, workers, progress):
                finished += 1
                yield result
    for index in range(finished, len(items)):
        yield task(items[index], part(progress, index / len(items), (index + 1) / len(items)))
    progress(1)


def _in_processes(
    task: Callable[[Item, Progress], Done], items: Sequence[Item], workers: int, progress: Progress
) -> Generator[Done, None, None]:
    context = multiprocessing.get_context("spawn")  # Forking is not safe once torch or OpenCV has started threads.
    stopping = context.RawValue(c_bool)
    pool = ProcessPoolExecutor(workers, context, _start_worker, (stopping, max(cores() // workers, 1)))
    try:
        futures = deque(pool.submit(task, item, _stop_if_asked) for item in items)
        while futures:
            progress(1 - len(futures) / len(items))
            if wait([futures[0]], _POLL_SECONDS).done:
                yield futures.popleft().result()
    finally:
        # Workers stop by raising, as the task does in one process, so they remove their half-written files.
        stopping.value = True
        pool.shutdown(cancel_futures=True)


def _start_worker(stopping: c_bool, threads: int) -> None:
    global _stopping
    _stopping = stopping
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches every process, and the parent deals with it.
    os.environ.update(dict.fromkeys(_THREAD_LIMITS, str(threads)))
    os.environ["CUDA_VISIBLE_DEVICES"] = "-1"  # Each worker would take hundreds of megabytes of the GPU's memory.
    threading.Thread(target=_exit_with, args=(multiprocessing.parent_process(),), daemon=True).start()


def _exit_with(parent: BaseProcess) -> None:
    """A pool's workers would wait for ever if their parent were killed."""
    parent.join()
    os._exit(1)


def _stop_if_asked(done: float) -> None:
    if _stopping.value:
        raise CancelledError

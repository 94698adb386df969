"""Using threads without disturbing the host process."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_BLAS_LOCK, _OPENCV_LOG_LOCK = threading.RLock(), threading.RLock()

_most_cores: int | None = None


def cores() -> int:
    """The number of cores that this process may use. `OMP_NUM_THREADS` lowers it, by way of NumPy's threads."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with _BLAS_LOCK:
        return _most_cores or min(usable, max((pool["num_threads"] for pool in _blas().info()), default=usable))


def limit_cores(count: int) -> None:
    """Hold NumPy, OpenCV and our own threads to `count` cores from now on. This is for a process of our own."""
    import cv2

    global _most_cores
    _most_cores = count
    cv2.setNumThreads(count)
    ThreadpoolController().limit(limits=count)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Use this around small matrix products. Idle BLAS threads keep spinning, and halve the speed of torch.

    The limit is process-wide, so callers take turns. Otherwise one would mistake another's limit for the host's own
    setting, and restore that.
    """
    with _BLAS_LOCK, _blas().select(internal_api="openblas").limit(limits=1):
        yield


@contextmanager
def opencv_silenced() -> Iterator[None]:
    """Hide OpenCV's warnings. Its log level is process-wide too, so callers take turns."""
    import cv2

    log = getattr(cv2.utils, "logging", cv2)  # OpenCV 4 has setLogLevel at the top level.
    with _OPENCV_LOG_LOCK:
        level = log.setLogLevel(0)
        try:
            yield
        finally:
            log.setLogLevel(level)


@cache
def _blas() -> ThreadpoolController:
    import numpy  # noqa: F401, because only libraries that are loaded are found.

    return ThreadpoolController().select(user_api="blas")

"""Using threads without disturbing the host process."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_BLAS_LOCK, _OPENCV_LOG_LOCK = threading.RLock(), threading.RLock()


def cores() -> int:
    """The number of cores that this process may use. `OMP_NUM_THREADS` lowers it, as it does for NumPy and torch."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return max(min(int(limit), usable), 1) if limit.isdecimal() else usable


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Use this around small matrix products. Idle BLAS threads keep spinning, and halve the speed of torch.

    The limit is process-wide, so callers take turns. Otherwise one would mistake another's limit for the host's own
    setting, and restore that.
    """
    with _BLAS_LOCK, _openblas().limit(limits=1):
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
def _openblas() -> ThreadpoolController:
    return ThreadpoolController().select(internal_api="openblas")

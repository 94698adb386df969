"""Using threads without disturbing the host process."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController


def cores() -> int:
    """The number of cores that this process may use. `OMP_NUM_THREADS` lowers it, as it does for NumPy and torch."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return max(min(int(limit), usable), 1) if limit.isdecimal() else usable


def shared_setting(setting: Callable[[], AbstractContextManager]) -> Callable:
    """Make a context manager that changes a process-wide setting safe to enter from several threads.

    The first thread to enter changes the setting and the last to leave restores it. Otherwise a thread would take
    another's temporary value for the original, and restore that.
    """
    lock, stack, users = threading.Lock(), ExitStack(), 0

    @contextmanager
    def shared() -> Iterator[None]:
        nonlocal users
        with lock:
            if users == 0:
                stack.enter_context(setting())
            users += 1
        try:
            yield
        finally:
            with lock:
                users -= 1
                if users == 0:
                    stack.close()

    return shared


@shared_setting
def one_blas_thread() -> AbstractContextManager:
    """Use this around small matrix products. Idle BLAS threads keep spinning, and halve the speed of torch."""
    return _openblas().limit(limits=1)


@cache
def _openblas() -> ThreadpoolController:
    return ThreadpoolController().select(internal_api="openblas")

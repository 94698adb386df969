"""Reporting the progress of long work, and cancelling it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

Progress = Callable[[float], None]
"""Called with the share of the work that is done, 0..1. It cancels the work by raising."""


def silent(done: float) -> None:
    """The default, which shows nothing."""


def part(progress: Progress, start: float, end: float) -> Progress:
    """The progress of one stage, which fills `start`..`end` of the whole."""
    return lambda done: progress(start + done * (end - start))


class _Cancelled(BaseException):
    """Carries what a progress function raised. `except Exception` does not catch it."""


@contextmanager
def cancellable(progress: Progress) -> Iterator[Progress]:
    """For work that carries on after errors. What `progress` raises passes its handlers, and is raised here."""

    def report(done: float) -> None:
        try:
            progress(done)
        except Exception as error:
            raise _Cancelled(error) from None

    try:
        yield report
    except _Cancelled as cancelled:
        raise cancelled.args[0] from None

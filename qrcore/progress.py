"""How long work reports on itself."""

from collections.abc import Callable

Progress = Callable[[float], None]
"""Called with the share of the work that is done, 0..1. It cancels the work by raising."""


def silent(done: float) -> None:
    """The progress of a caller that shows none."""


def part(progress: Progress, start: float, end: float) -> Progress:
    """The progress of one stage, which fills `start`..`end` of the whole."""
    return lambda done: progress(start + done * (end - start))

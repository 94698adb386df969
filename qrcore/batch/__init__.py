"""Many pictures in one run, where one bad job stops nothing else and no output overwrites an input or an output."""

from .jobs import Job, Outcome, Work, run

__all__ = ["Job", "Outcome", "Work", "run"]

"""Many pictures in one run. A failed job stops no other, and no output overwrites an input or another output."""

from .jobs import Job, Outcome, Outcomes
from .running import run
from .table import read_jobs
from .task import Work

__all__ = ["Job", "Outcome", "Outcomes", "Work", "read_jobs", "run"]

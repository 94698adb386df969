"""A job, and what became of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from ..errors import QrError
from ..options.export import Prepress

MOST_JOBS = 1_000_000


@dataclass(frozen=True)
class Job:
    picture: Path | None  # None if the work paints its own.
    text: str | None = None
    output: Path | None = None  # Relative to the batch's folder. None names it after the picture.
    row: int | None = None  # Its row, if it came from a table.
    problem: str | None = None  # Why it cannot be run, if that is already known.
    caption: str | None = None
    comparison: Path | None = None  # Where its before-and-after picture goes. `run` fills this in.
    overwrite: bool = False  # Whether its outputs may replace any file. `run` fills this in.

    @property
    def outputs(self) -> list[Path]:
        return [path for path in (self.output, self.comparison) if path]

    def __reduce__(self) -> tuple[Any, ...]:
        """A `Path` is slow to unpickle and many rows share their picture, so that is made once."""
        picture, *others = (getattr(self, name) for name in self.__dataclass_fields__)
        return _unpickled, (type(self), picture and str(picture), *others)


_shared_path = lru_cache(Path)


def _unpickled(kind: type[Job], picture: str | None, *others: Any) -> Job:
    return kind(_shared_path(picture) if picture else None, *others)


@dataclass(frozen=True)
class Printing:
    """How all the results of a batch are to be printed."""

    width: str | float | None
    distance: str | float | None
    prepress: Prepress
    makes_page: bool  # Whether each goes into one PDF.
    sheet: str | None  # The paper that this PDF is laid out on.


@dataclass(frozen=True)
class Done:
    """What a worker answers for a job."""

    facts: dict[str, Any] = field(default_factory=dict)
    page: bytes | None = None  # Of the batch's PDF.
    error: Exception | None = None


@dataclass(frozen=True)
class Outcome:
    """What became of a job. It keeps no pixels, so that memory does not grow with the batch."""

    job: Job
    facts: dict[str, Any] = field(default_factory=dict)
    error: Exception | None = None
    resumed: bool = False  # Whether its files were kept from an earlier run.

    @property
    def ok(self) -> bool:
        """Whether the file was written and passes its check, in print too if that was asked about."""
        return not self.error and all(check["ok"] for check in (self.facts["report"], self.facts["print"]) if check)


@dataclass(frozen=True)
class Outcomes(Sequence[Outcome]):
    """What became of each job of a batch, in order."""

    _each: Sequence[Outcome]
    leftovers: Sequence[Path]  # The files of earlier runs that belong to no finished job of this one.

    def __len__(self) -> int:
        return len(self._each)

    def __getitem__(self, index: int | slice) -> Any:
        return self._each[index]


def require_count(count: int) -> None:
    if count > MOST_JOBS:
        raise QrError(f"The batch has more than {MOST_JOBS:,} jobs, which is the limit. Split it into several runs.")

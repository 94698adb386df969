"""Gives every job the path of its output."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from itertools import groupby
from pathlib import Path, PureWindowsPath

from ..errors import QrError
from ..export.formats import SUFFIXES, output_format
from ..picture.files import is_animated, is_cmyk, is_picture_name
from .jobs import Job
from .outputs import Outputs
from .store import Spool, Store

_LONGEST_STEM = 200  # In bytes. With a tag, a number and an extension, it fits the 255 that file systems allow.
_ANIMATION_SUFFIXES = (".gif", ".webp", ".apng")  # An animation in one of these keeps its format.
_CMYK_SUFFIXES = (".tif", ".tiff", ".jpg", ".jpeg")  # These may be in CMYK, which PNG cannot hold.


@dataclass(frozen=True)
class Naming:
    folder: Path
    tag: str  # Follows the picture's name in an output that is named after it.
    format: str | None  # The extension of outputs that were not given one.
    compare: bool  # Whether each output has a before-and-after picture beside it.

    @cached_property
    def extension(self) -> Callable[[Path | None], str]:
        """The extension of a picture's output. Many rows share a picture, so the answer is remembered."""
        return lru_cache(partial(_extension, self.format))


def with_outputs(jobs: Sequence[Job], naming: Naming, outputs: Outputs) -> Iterable[Job]:
    """The jobs in the same order, each with an output that is safe to write or with a problem.

    Naming is slow, so as far as possible a job is named only when it is asked for.
    """
    sharing: Store[int] = Store()
    unnamed = 0
    for picture, rows in groupby(job.picture for job in jobs if job.output is None):
        stem, count = _stem(picture).casefold(), sum(1 for _ in rows)
        sharing[stem] = (sharing.get(stem) or 0) + count
        unnamed += count

    def given(job: Job) -> Job:
        return replace(job, output=outputs.claim(_given_path(job, job.output, naming))) if job.output else job

    def generated(job: Job) -> Job:
        if job.output:
            return job
        is_shared = sharing.get(_stem(job.picture).casefold()) != 1
        return replace(job, output=_claim_generated(job, naming, outputs, is_shared))

    def compared(job: Job) -> Job:
        assert job.output
        return replace(job, comparison=outputs.claim_like(job.output.parent, f"{job.output.stem}-compare", ".png"))

    # Outputs that were given a name come first, so that a generated name never takes one of theirs.
    needs = {given: unnamed < len(jobs), generated: unnamed > 0, compared: naming.compare}
    steps = [step for step, is_needed in needs.items() if is_needed]
    for step in steps[:-1]:
        jobs = Spool(_tried(step, job) for job in jobs)
    return (_tried(steps[-1], job) for job in jobs)


def has_extension(name: Path) -> bool:
    """Whether the name ends in a format that is read or written here. The .doe of john.doe is not one."""
    return is_picture_name(name) or name.suffix.lower() in SUFFIXES


def _tried(step: Callable[[Job], Job], job: Job) -> Job:
    try:
        return job if job.problem else step(job)
    except QrError as error:
        return replace(job, problem=str(error))


def _given_path(job: Job, name: Path, naming: Naming) -> Path:
    if job.row is not None:
        if not has_extension(name):
            name = Path(f"{name}{naming.extension(job.picture)}")
        _require_inside(name, naming.folder)
    output_format(name)
    return naming.folder / name


def _require_inside(name: Path, folder: Path) -> None:
    """A table often comes from someone else, so its cells may not choose files elsewhere on the disk."""
    is_relative = not PureWindowsPath(name).anchor and not str(name).startswith("~/") and "\0" not in str(name)
    if not (is_relative and Path(os.path.realpath(folder)) in Path(os.path.realpath(folder / name)).parents):
        raise QrError(
            f"The output {str(name)!r} is not a file inside the output folder, {str(folder)!r}. "
            "Put only a name in the cell, and choose the folder with -o."
        )


def _claim_generated(job: Job, naming: Naming, outputs: Outputs, is_shared: bool) -> Path:
    """Rows that share a picture's name are told apart by their row numbers, which stay when another row is emptied."""
    stem, extension = _stem(job.picture) + naming.tag, naming.extension(job.picture)
    if job.row is not None:
        numbered = f"{stem}-{job.row}"
        earlier, plain = (naming.folder / f"{name}{extension}" for name in (numbered, stem))
        if is_shared or (os.path.lexists(earlier) and not outputs.is_taken(earlier)) or outputs.is_taken(plain):
            stem = numbered
    return outputs.claim_like(naming.folder, stem, extension)


def _stem(picture: Path | None) -> str:
    return os.fsencode(picture.stem)[:_LONGEST_STEM].decode(errors="ignore") if picture else "code"


def _extension(format: str | None, picture: Path | None) -> str:
    if format:
        return f".{format}"
    own = picture.suffix.lower() if picture else ""
    if picture and own in _CMYK_SUFFIXES and os.path.lexists(picture) and is_cmyk(picture):
        return ".tif"
    return own if picture and own in _ANIMATION_SUFFIXES and is_animated(picture) else ".png"

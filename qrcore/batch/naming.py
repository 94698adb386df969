"""Gives every job the path of its output, before any work is done."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath

from ..errors import QrError
from ..export.formats import SUFFIXES, output_format
from ..picture.files import is_animated, is_cmyk, is_picture_name
from .jobs import Job
from .outputs import Outputs

_LONGEST_STEM = 200  # In bytes. With a tag, a number and an extension, it fits the 255 that file systems allow.
_ANIMATION_SUFFIXES = (".gif", ".webp", ".apng")  # An animation in one of these keeps its format.
_CMYK_SUFFIXES = (".tif", ".tiff", ".jpg", ".jpeg")  # These may be in CMYK, which PNG cannot hold.


@dataclass(frozen=True)
class Naming:
    folder: Path
    tag: str  # Follows the picture's name in an output that is named after it.
    format: str | None  # The extension of outputs that were not given one.
    compare: bool  # Whether each output has a before-and-after picture beside it.


def with_outputs(jobs: Sequence[Job], naming: Naming, outputs: Outputs) -> list[Job]:
    """The jobs in the same order, each with an output that is safe to write or with a problem."""
    sharing = Counter(_stem(job).casefold() for job in jobs if job.output is None)
    planned = list(jobs)
    # Outputs that were given a name come first, so that a generated name never takes one of theirs.
    for index, job in sorted(enumerate(jobs), key=lambda entry: entry[1].output is None):
        if job.problem:
            continue
        try:
            if job.output:
                path = outputs.claim(_given_path(job, job.output, naming))
            else:
                path = _claim_generated(job, naming, outputs, is_shared=sharing[_stem(job).casefold()] > 1)
            planned[index] = replace(job, output=path)
        except QrError as error:
            planned[index] = replace(job, problem=str(error))
    return [_with_comparison(job, outputs) for job in planned] if naming.compare else planned


def has_extension(name: Path) -> bool:
    """Whether the name ends in a format that is read or written here. The .doe of john.doe is not one."""
    return is_picture_name(name) or name.suffix.lower() in SUFFIXES


def _with_comparison(job: Job, outputs: Outputs) -> Job:
    if job.problem or job.output is None:
        return job
    try:
        return replace(job, comparison=outputs.claim_like(job.output.parent, f"{job.output.stem}-compare", ".png"))
    except QrError as error:
        return replace(job, problem=str(error))


def _given_path(job: Job, name: Path, naming: Naming) -> Path:
    if job.row is not None:
        if not has_extension(name):
            name = Path(f"{name}{_extension(job, naming)}")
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
    stem, extension = _stem(job) + naming.tag, _extension(job, naming)
    if job.row is not None:
        numbered = f"{stem}-{job.row}"
        was_numbered = os.path.lexists(naming.folder / f"{numbered}{extension}")
        if is_shared or was_numbered or outputs.is_taken(naming.folder / f"{stem}{extension}"):
            stem = numbered
    return outputs.claim_like(naming.folder, stem, extension)


def _stem(job: Job) -> str:
    return os.fsencode(job.picture.stem)[:_LONGEST_STEM].decode(errors="ignore") if job.picture else "code"


def _extension(job: Job, naming: Naming) -> str:
    if naming.format:
        return f".{naming.format}"
    own = job.picture.suffix.lower() if job.picture else ""
    if job.picture and own in _CMYK_SUFFIXES and os.path.lexists(job.picture) and is_cmyk(job.picture):
        return ".tif"
    return own if job.picture and own in _ANIMATION_SUFFIXES and is_animated(job.picture) else ".png"

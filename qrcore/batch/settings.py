"""Looks into a task for what all its jobs share: the files that it reads, and its options."""

import inspect
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields
from functools import lru_cache, partial
from hashlib import sha256
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

from ..options.declare import Options
from .jobs import Printing
from .task import Task

_RECORDS = (Task, Printing, Options)  # The dataclasses that are looked into.
_PLAIN = (str, int, float, tuple, dict, Path, Options)  # An outer variable of these types counts as an option.


def with_files(value: Any, change: Callable[[Path], Path]) -> Any:
    """A copy of a task or a part of one, with `change` applied to each `Path`."""
    if isinstance(value, Path):
        return change(value)
    if isinstance(value, partial):
        arguments = (with_files(one, change) for one in value.args)
        return partial(value.func, *arguments, **with_files(value.keywords, change))
    if isinstance(value, _RECORDS):
        return type(value)(**with_files(_fields(value), change))
    return {key: with_files(one, change) for key, one in value.items()} if type(value) is dict else value


def files_of(task: Task) -> list[Path]:
    found = []

    def note(path: Path) -> Path:
        found.append(path)
        return path

    with_files(task, note)
    return list(filter(os.path.isfile, found))


def fingerprint(value: Any) -> str:
    """A hash that is the same in another run, unless the value has changed. A file counts by its content."""
    return sha256(ascii(_described(value)).encode()).hexdigest()


def _described(value: Any) -> Any:
    if isinstance(value, Path) and os.path.isfile(value):  # noqa: PTH113 (Path.is_file raises on a long name.)
        with suppress(OSError):  # The job itself will report this.
            status = value.stat()
            return _content_hash(value, (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    if isinstance(value, list | tuple):
        return [_described(one) for one in value]
    if isinstance(value, dict):
        return _described(frozenset((key, fingerprint(one)) for key, one in value.items()))
    if isinstance(value, set | frozenset):
        return sorted(map(fingerprint, value))
    if isinstance(value, _RECORDS):
        return _described(_fields(value))
    if isinstance(value, partial):
        return _described((value.func, value.args, value.keywords))
    if isinstance(value, FunctionType):
        return _described((value.__code__, value.__defaults__, value.__kwdefaults__, _outer_options(value)))
    if isinstance(value, CodeType):
        return _described((value.co_code, value.co_names, value.co_consts))
    if inspect.ismethod(value):
        return _described((value.__func__, value.__self__))
    # The repr of a picture or an array leaves its content out.
    return sha256(value.tobytes()).hexdigest() if hasattr(type(value), "tobytes") else value


def _fields(record: Any) -> dict[str, Any]:
    return {field.name: getattr(record, field.name) for field in fields(record)}


def _outer_options(function: FunctionType) -> dict[str, Any]:
    try:
        outer = inspect.getclosurevars(function)
    except ValueError:  # One of them has no value yet.
        return {}
    variables = {**outer.globals, **outer.nonlocals}
    plain = {name: value for name, value in variables.items() if isinstance(value, _PLAIN)}
    return {name: value if isinstance(value, Path) else ascii(value) for name, value in plain.items()}


@lru_cache
def _content_hash(path: Path, version: tuple[int, ...]) -> str:
    """`version` tells the cache when the file has changed."""
    content = sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            content.update(block)
    return content.hexdigest()

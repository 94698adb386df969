"""What a command shows: its reply, as text or JSON, and a progress bar."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from textwrap import indent
from typing import Any, TextIO

from ..progress import Progress, silent

SUCCESS, DOES_NOT_SCAN, BAD_INPUT, INTERRUPTED = 0, 1, 2, 130

_BAR_AFTER = 1.0  # Seconds. Shorter work shows no progress bar.


@dataclass(frozen=True)
class Reply:
    text: str  # Printed on standard output.
    data: dict[str, Any]  # Printed instead, with --json.
    status: int = SUCCESS
    complaint: str = ""  # Printed on standard error.
    verbatim: bool = False  # If set, a pipe or a file gets `text` byte for byte.

    @classmethod
    def refusal(cls, message: str, status: int) -> "Reply":
        return cls("", {"error": message}, status, f"qr-atelier: {message}")


def show(reply: Reply, as_json: bool) -> None:
    try:
        if as_json:
            sys.stdout.writelines(_json({**reply.data, "ok": reply.status == SUCCESS}))
            sys.stdout.flush()
        elif reply.verbatim and not sys.stdout.isatty():
            sys.stdout.buffer.write(reply.text.encode())
            sys.stdout.flush()
        else:
            _write(reply.text, sys.stdout)
            _write(reply.complaint, sys.stderr)
    except BrokenPipeError:  # A reader such as `head` has closed the pipe. This stops Python flushing to it at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def announce(text: str) -> None:
    """Say at once what is going on, on standard error, so that the reply stays the only output."""
    _write(text, sys.stderr)


def _json(data: dict[str, Any]) -> Iterator[str]:
    """The object's text in pieces. A value that is an iterator becomes a list, which is never all in memory."""
    for position, (key, value) in enumerate(data.items()):
        yield f"{',' if position else '{'}\n  {json.dumps(key)}: "
        if isinstance(value, Iterator):
            yield "["
            for index, item in enumerate(value):
                yield "," * bool(index) + "\n" + indent(json.dumps(item, indent=2), "    ")
            yield "\n  ]"
        else:
            yield indent(json.dumps(value, indent=2), "  ").lstrip()
    yield "\n}\n"


def _write(text: str, stream: TextIO) -> None:
    """Escapes control characters, which a decoded text may contain, and whatever the terminal cannot encode."""
    if text:
        from ..scanner.report.wording import visible

        shown = "\n".join(map(visible, text.replace("\r\n", "\n").split("\n")))
        encoding = stream.encoding or "utf-8"
        print(shown.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Shows a bar on standard error if that is a terminal and the work takes long."""
    if not sys.stderr.isatty():
        yield silent
        return
    from tqdm import tqdm

    with tqdm(total=1, delay=_BAR_AFTER, leave=False, miniters=0, bar_format="{l_bar}{bar}| {elapsed}") as bar:
        yield lambda done: bar.update(min(max(done, bar.n), 1) - bar.n)

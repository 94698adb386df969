"""What a command shows: its reply, as text or JSON, and a progress bar."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TextIO

from ..progress import Progress, silent

SUCCESS, DOES_NOT_SCAN, BAD_INPUT, INTERRUPTED = 0, 1, 2, 130

_BAR_AFTER = 1.0  # seconds of work before a bar is worth its flicker


@dataclass(frozen=True)
class Reply:
    text: str  # for a person, on standard output
    data: dict[str, Any]  # for --json
    status: int = SUCCESS
    complaint: str = ""  # for a person, on standard error
    verbatim: bool = False  # a pipe or file gets `text` byte for byte

    @classmethod
    def refusal(cls, message: str, status: int) -> "Reply":
        return cls("", {"error": message}, status, f"qr-atelier: {message}")


def show(reply: Reply, as_json: bool) -> None:
    try:
        if as_json:
            print(json.dumps({**reply.data, "ok": reply.status == SUCCESS}, indent=2), flush=True)
        elif reply.verbatim and not sys.stdout.isatty():
            sys.stdout.buffer.write(reply.text.encode())
            sys.stdout.flush()
        else:
            _write(reply.text, sys.stdout)
            _write(reply.complaint, sys.stderr)
    except BrokenPipeError:  # the reader has what it wanted, as `head` does; Python would flush again on exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _write(text: str, stream: TextIO) -> None:
    """Decoded texts and file names are shown, never obeyed, whatever the terminal can encode."""
    if text:
        from ..scanner.report.wording import visible

        shown = "\n".join(map(visible, text.replace("\r\n", "\n").split("\n")))
        encoding = stream.encoding or "utf-8"
        print(shown.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on standard error, only on a terminal and only once the work has proved long."""
    if not sys.stderr.isatty():
        yield silent
        return
    from tqdm import tqdm

    with tqdm(total=1, delay=_BAR_AFTER, leave=False, miniters=0, bar_format="{l_bar}{bar}| {elapsed}") as bar:
        yield lambda done: bar.update(min(max(done, bar.n), 1) - bar.n)

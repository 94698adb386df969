"""Files from the Hugging Face hub, fetched so that the user can cancel while the connection is stalled."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from pathlib import Path
from threading import Thread
from typing import TypeVar

from ..progress import Progress, silent

_POLL_SECONDS = 0.1
_ANSWER_SECONDS = 5  # How long `require_on_hub` waits for the hub to answer.

_Value = TypeVar("_Value")


class DownloadError(Exception):
    """The hub could not supply a file. Its cause is the hub's own error."""


def hub_file(repository: str, name: str, progress: Progress = silent) -> Path:
    """A file from the hub's local cache, downloaded first if it is missing.

    `progress` is called with 0 while the download runs. If it raises, the download is left to end in the background.
    """
    from huggingface_hub import hf_hub_download

    return Path(_cached(repository, name) or _in_background(lambda: hf_hub_download(repository, name), progress))


def require_on_hub(repository: str, name: str) -> None:
    """Raise DownloadError if a file is neither in the local cache nor offered by the hub."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    if not _cached(repository, name):
        _in_background(lambda: get_hf_file_metadata(hf_hub_url(repository, name), timeout=_ANSWER_SECONDS), silent)


def _cached(repository: str, name: str) -> str | None:
    from huggingface_hub import try_to_load_from_cache

    path = try_to_load_from_cache(repository, name)
    return path if isinstance(path, str) else None


def _in_background(request: Callable[[], _Value], progress: Progress) -> _Value:
    outcome: Future[_Value] = Future()

    def run() -> None:
        try:
            outcome.set_result(request())
        except Exception as error:  # The hub's errors have no common base class across its versions.
            outcome.set_exception(error)

    # An executor's thread would keep the process alive until a stalled download ended.
    Thread(target=run, daemon=True).start()
    while not wait([outcome], _POLL_SECONDS).done:
        progress(0)
    if failure := outcome.exception():
        raise DownloadError from failure
    return outcome.result()

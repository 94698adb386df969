"""Chooses how many processes a batch runs in."""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from ..errors import QrError
from ..picture.files import pixel_count
from ..threads import cores

_MOST_WORKERS = 16  # Each needs about 400 MB before it opens a picture.
_LEAST_JOBS_EACH = 2  # With fewer, starting a worker takes longer than it saves.
_MOST_PIXELS_AT_ONCE = 50_000_000  # In all workers together. It keeps a batch within the memory of one large picture.


def worker_count(pictures: Iterable[Path], jobs: int) -> int:
    """One for each core, or fewer if there are few jobs or their pictures are large."""
    count = min(cores(), _MOST_WORKERS, jobs // _LEAST_JOBS_EACH)
    if count <= 1:
        return 1
    pixels = lru_cache(_pixels)
    return max(min(count, _MOST_PIXELS_AT_ONCE // max(map(pixels, pictures), default=1)), 1)


def _pixels(picture: Path) -> int:
    try:
        return pixel_count(picture)
    except QrError:  # The job itself will report this.
        return 1

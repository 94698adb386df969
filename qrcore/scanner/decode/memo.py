"""Remembering work on the last few pictures, so that a report does not repeat what the verdict has done."""

import hashlib
from functools import lru_cache
from typing import Any

import numpy as np


def memo_of(grey: np.ndarray) -> dict[Any, Any]:
    """A dictionary that pictures with the same pixels share. It does not keep the picture alive."""
    return _memo(hashlib.sha256(np.ascontiguousarray(grey).data).digest(), grey.shape)


@lru_cache(maxsize=8)
def _memo(digest: bytes, shape: tuple[int, ...]) -> dict[Any, Any]:
    return {}

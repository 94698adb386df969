"""Remembering work on the last few pictures, by their pixels. No picture is kept alive by this.

So a picture is analysed once for many texts, and a report does not repeat what the verdict has done.
"""

import hashlib
from collections.abc import Callable
from copy import deepcopy
from functools import lru_cache, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np

_Others = ParamSpec("_Others")
_Found = TypeVar("_Found")


def memos(count: int) -> Callable[..., dict[Any, Any]]:
    """A function that gives the same dictionary for the same pixels and masks, among the last `count` pictures."""
    by_key: Callable[..., dict[Any, Any]] = lru_cache(maxsize=count)(lambda *key: {})
    return lambda *arrays: by_key(*(None if array is None else _key(array) for array in arrays))


def _key(array: np.ndarray) -> tuple[bytes, tuple[int, ...]]:
    return hashlib.sha256(np.ascontiguousarray(array).data).digest(), array.shape


def remembered(
    find: Callable[Concatenate[np.ndarray, _Others], _Found],
) -> Callable[Concatenate[np.ndarray, _Others], _Found]:
    """A decorator for a function of a picture, which then runs once for the same pixels and other arguments."""
    memo_of = memos(3)

    @wraps(find)
    def recall(pixels: np.ndarray, /, *others: _Others.args, **named: _Others.kwargs) -> _Found:
        memo, key = memo_of(pixels), (*others, *named.items())
        if key not in memo:
            memo[key] = find(pixels, *others, **named)
        return deepcopy(memo[key])

    return recall

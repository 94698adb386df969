"""Shortens the time that importing torch adds to a command."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def lasting_imports() -> Iterator[None]:
    """For importing modules that stay until the process ends.

    Importing torch creates several hundred thousand objects. The garbage collector would search them again and again
    during the import, and once more at exit, though nearly all of them are in use.
    """
    loaded, was_enabled = len(sys.modules), gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if len(sys.modules) > loaded:
            gc.collect()  # Garbage from the import refers to the callers' frames, and would keep their pictures alive.
            gc.freeze()
        if was_enabled:
            gc.enable()

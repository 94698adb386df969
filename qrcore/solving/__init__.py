"""Choosing the symbol for a picture: its version, level, mask and rotation, and what it leaves untouched."""

from .costs import preference
from .fallbacks import fallbacks_of
from .fixed import LEAST_AUTO_VERSION
from .pictures import solve, solve_sources
from .protecting import protect
from .request import Request, Source, require_solvable

__all__ = [
    "LEAST_AUTO_VERSION",
    "Request",
    "Source",
    "fallbacks_of",
    "preference",
    "protect",
    "require_solvable",
    "solve",
    "solve_sources",
]

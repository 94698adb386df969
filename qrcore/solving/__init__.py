"""Choosing the symbol for a picture: its version, level, mask and rotation, and what it leaves untouched."""

from .costs import preference
from .fallbacks import fallbacks_of
from .fixed import LEAST_AUTO_VERSION
from .pictures import require_solvable, solve, solve_frames
from .protecting import protect

__all__ = ["LEAST_AUTO_VERSION", "fallbacks_of", "preference", "protect", "require_solvable", "solve", "solve_frames"]

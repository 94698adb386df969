"""Choosing the symbol for a picture: its version, level, mask and rotation, and what it leaves untouched."""

from .costs import preference
from .pictures import protect, require_solvable, solve, solve_frames

__all__ = ["preference", "protect", "require_solvable", "solve", "solve_frames"]

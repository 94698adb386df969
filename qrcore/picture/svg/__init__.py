"""Rasterising SVG with resvg. A user's file draws only what it contains: it reads no other file and fetches nothing."""

from .resvg import DEFAULT_FONT, rasterise

__all__ = ["DEFAULT_FONT", "rasterise"]

"""`qrcore.repair`: a picture code from any tool, changed as little as it takes to scan."""

from .call import repair

__all__ = ["repair"]

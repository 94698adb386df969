"""The error that bad input raises, and the checks that many calls share."""

from collections.abc import Collection
from numbers import Integral, Real


class QrError(ValueError):
    """Input that cannot be used. The message names the cause and the remedy."""


class Rejected(QrError):
    """One drawing of a code does not scan as it would be handed over. A stronger one may."""

    def __init__(self, message: str, found: bool = True) -> None:
        super().__init__(message)
        self.found = found  # False if the decoder missed the finders, which then need strengthening more than the data


def require_choice(name: str, value: object, choices: Collection[object]) -> None:
    if value not in tuple(choices):
        raise QrError(f"{name} cannot be {value!r}. Choose one of: {', '.join(map(str, choices))}.")


def require_range(name: str, value: object, low: float, high: float, *, whole: bool = False) -> None:
    is_number = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
    if not (is_number and low <= value <= high):  # type: ignore[operator]
        kind = "whole number" if whole else "number"
        raise QrError(f"{name} cannot be {value!r}. Give a {kind} from {as_typed(low)} to {as_typed(high)}.")


def as_typed(number: float) -> str:
    """A whole number in full, however large, and any other without needless zeros."""
    return str(number) if isinstance(number, int) else f"{number:g}"


def message_of(error: Exception) -> str:
    """What to tell the user about an error. One that is not a `QrError` is named by its type."""
    return str(error) if isinstance(error, QrError) else f"{type(error).__name__}: {error}"

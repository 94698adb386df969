"""How an option is declared: a dataclass field that carries its help and the values that it allows."""

from collections.abc import Collection
from dataclasses import dataclass, field, fields
from typing import Any

from ..errors import require_choice, require_range


@dataclass(frozen=True)
class Option:
    """One keyword of a call. Its command-line flag and its node widget are both built from this."""

    name: str
    default: Any  # With choices or limits, None is shown as "auto".
    help: str
    choices: Collection[Any] | None = None
    limits: tuple[float, float] | None = None  # If both are ints, only whole numbers are allowed.
    step: float | None = None  # How far one click moves a widget.
    metavar: str | None = None  # What --help calls the value. A FILE or a FOLDER is an input, never overwritten.
    multiline: bool = False  # Whether its widget takes line breaks.

    @property
    def is_whole(self) -> bool:
        return self.limits is not None and all(isinstance(end, int) for end in self.limits)

    def check(self, value: object) -> None:
        if value is None and self.default is None:
            return
        if self.choices is not None:
            require_choice(self.name, value, self.choices)
        elif self.limits is not None:
            require_range(self.name, value, *self.limits, whole=self.is_whole)


def option(default: Any, help: str, **details: Any) -> Any:
    """A dataclass field. `details` are the remaining fields of `Option`."""
    return field(default=default, metadata={"help": help, **details})


def options_of(group: Any) -> dict[str, Option]:
    """The options that a dataclass declares, in order."""
    return {one.name: Option(one.name, one.default, **one.metadata) for one in fields(group) if one.metadata}


class Options:
    """The base of a dataclass of options. It refuses a value that its option does not allow."""

    def __post_init__(self) -> None:
        for name, declared in options_of(self).items():
            declared.check(getattr(self, name))

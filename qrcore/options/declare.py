"""How an option is declared: a dataclass field that carries its help and the values that it allows."""

from collections.abc import Collection
from dataclasses import dataclass, field, fields
from typing import Any

from ..errors import require_choice, require_range


@dataclass(frozen=True)
class Option:
    name: str
    default: Any  # None is shown as "auto"
    help: str
    choices: Collection[Any] | None = None
    limits: tuple[float, float] | None = None  # whole numbers only, if both are ints
    step: float | None = None  # of a widget

    def check(self, value: object) -> None:
        if value is None and self.default is None:
            return
        if self.choices is not None:
            require_choice(self.name, value, self.choices)
        elif self.limits is not None:
            require_range(self.name, value, *self.limits, whole=all(isinstance(end, int) for end in self.limits))


def option(default: Any, help: str, **allowed: Any) -> Any:
    """A dataclass field. `allowed` are the remaining fields of `Option`."""
    return field(default=default, metadata={"help": help, **allowed})


def options_of(group: Any) -> dict[str, Option]:
    """The options that a dataclass declares, in order."""
    return {one.name: Option(one.name, one.default, **one.metadata) for one in fields(group) if one.metadata}


class Options:
    """The base of a dataclass of options. It refuses a value that its option does not allow."""

    def __post_init__(self) -> None:
        for name, declared in options_of(self).items():
            declared.check(getattr(self, name))

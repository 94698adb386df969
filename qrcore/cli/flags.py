"""Turns a declared option into a command-line flag."""

from argparse import SUPPRESS, ArgumentTypeError, _ActionsContainer
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from ..errors import QrError, as_typed
from ..options.declare import Option

_PATHS = ("FILE", "FOLDER")


def add_flag(parser: _ActionsContainer, option: Option, *aliases: str, **overrides: Any) -> None:
    """Add `--name`, or `--no-name` for a switch that is on by default. A flag that is not given stores nothing."""
    name = option.name.replace("_", "-")
    settings: dict[str, Any] = {"dest": option.name, "default": SUPPRESS, "help": _help(option).replace("%", "%%")}
    if isinstance(option.default, bool):
        name = f"no-{name}" if option.default else name
        settings |= {"action": "store_const", "const": not option.default}
    else:
        settings |= {"type": partial(parse, option), "metavar": _metavar(option)}
    parser.add_argument(*aliases, f"--{name}", **settings | overrides)


def parse(option: Option, word: str) -> Any:
    """The value that `word` stands for, if the option allows it."""
    value = _value(option, word)
    try:
        option.check(value)
    except QrError as error:
        reason = str(error).removeprefix(f"{option.name} ").removesuffix(".")
        raise ArgumentTypeError(reason + ", or auto" * _has_auto(option)) from None
    return value


def _value(option: Option, word: str) -> Any:
    if _has_auto(option) and word.lower() == "auto":
        return None
    if option.choices is not None:
        return next((choice for choice in option.choices if str(choice).lower() == word.lower()), word)
    if option.limits is not None:
        with suppress(ValueError):  # The option's own check refuses a word that is not a number.
            return int(word) if option.is_whole else float(word)
    return Path(word) if option.metavar in _PATHS else word


def _has_auto(option: Option) -> bool:
    return option.default is None and (option.choices is not None or option.limits is not None)


def _metavar(option: Option) -> str:
    if option.metavar:
        return option.metavar
    if option.choices is not None:
        return "|".join(map(str, option.choices))
    return "..".join(map(as_typed, option.limits)) if option.limits else option.name.upper()


def _help(option: Option) -> str:
    if option.default is True:
        return f"Turns {option.name} off. {option.help}"
    if _has_auto(option):
        return f"{option.help} Default: auto."
    if option.default is False or option.default in (None, ""):
        return option.help
    return f"{option.help} Default: {option.default}."

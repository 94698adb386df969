"""Widgets derived from the options that qrcore declares, and the way back from their values."""

from collections.abc import Mapping
from typing import Any, TypeVar

from comfy_api.latest import io

from ..qrcore.options.declare import Option, options_of

_AUTO = "auto"
_LONGEST_MENU = 40  # A longer range of numbers is typed, not picked.
# Saved workflows hold the label, so an entry here must never change.
_LABELS = {"digits": "digits (changes the text)"}

_Group = TypeVar("_Group")


def widget(option: Option, *, optional: bool = False) -> io.Input:
    """The widget for one option. An option that defaults to None shows "auto", 0 or an empty text field."""
    common = {"id": option.name, "tooltip": option.help, "optional": optional}
    if isinstance(option.default, bool):
        return io.Boolean.Input(**common, default=option.default)
    if entries := _menu(option):
        return io.Combo.Input(**common, options=list(entries), default=_label(option.default))
    if option.limits is None:
        lines = {"multiline": True, "dynamic_prompts": False} if option.multiline else {}
        return io.String.Input(**common, **lines, default=option.default or "")
    low, high = option.limits
    numeric = {**common, "default": option.default, "min": low, "max": high, "step": option.step}
    if option.default is None:
        numeric |= {"default": 0, "min": 0, "tooltip": f"{option.help} 0 is auto."}
    # Unless it is told not to, the editor changes a widget named `seed` after every run.
    return io.Int.Input(**numeric, control_after_generate=False) if option.is_whole else io.Float.Input(**numeric)


def widgets(group: type, *names: str, optional: bool = False) -> list[io.Input]:
    """The widgets for the named options of a dataclass.

    Saved workflows hold widget values by position. The node therefore fixes the order, not the dataclass.
    """
    return [widget(options_of(group)[name], optional=optional) for name in names]


def from_widgets(group: type[_Group], values: Mapping[str, Any]) -> _Group:
    """The dataclass, filled from a node's inputs. Options that `values` lacks keep their defaults."""
    return group(**{name: from_widget(one, values[name]) for name, one in options_of(group).items() if name in values})


def from_widget(option: Option, shown: Any) -> Any:
    """The value that a widget stands for."""
    if entries := _menu(option):
        return entries.get(shown, shown)
    if option.default is None:
        return (shown.strip() if isinstance(shown, str) else shown) or None
    return shown


def _menu(option: Option) -> dict[str, Any]:
    """The labels and values of an option that is shown as a drop-down menu. Empty for any other option."""
    if isinstance(option.default, bool):
        return {}
    values = list(option.choices or ())
    if option.default is None and option.is_whole and option.limits and option.limits[1] <= _LONGEST_MENU:
        values = list(range(int(option.limits[0]), int(option.limits[1]) + 1))
    if option.default is None and values:
        values.insert(0, None)
    return {_label(value): value for value in values}


def _label(value: object) -> str:
    return _AUTO if value is None else _LABELS.get(str(value), str(value))

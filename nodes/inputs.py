"""Inputs, outputs and display rules that several nodes' schemas share."""

from collections.abc import Iterable
from typing import Any, TypeVar

from comfy_api.latest import io

from ..qrcore.options.making import ROBUSTNESS
from ..qrcore.options.sources import ERASE
from .widgets import widget

CATEGORY = "QR Atelier"

QrCode = io.Custom("QR_CODE")
"""Its value is a `Codes`: see codes.py."""

QrSource = io.Custom("QR_SOURCE")
"""Its value is an `Opened`: see qrcore/stages.py."""

_Input = TypeVar("_Input", bound=io.Input)


def advanced(field: _Input) -> _Input:
    """Mark a rarely used widget. Older hosts refuse the keyword `advanced=True`, but they ignore this form."""
    return _with_options(field, advanced=True)


def only_for(choice: str, values: Iterable[str], field: _Input) -> _Input:
    """Show a widget only while the menu named `choice` has one of `values` (web/choices.js)."""
    return _with_options(field, qr_shown={"choice": choice, "values": list(values)})


def private(field: _Input) -> _Input:
    """Keep the value of an `only_for` widget out of workflows and pictures while the widget is hidden."""
    return _with_options(field, qr_private=True)


def unless_wired(socket: str, field: _Input) -> _Input:
    """Hide an empty widget while the input named `socket`, which replaces it, is wired (web/choices.js)."""
    return _with_options(field, qr_shown={"socket": socket})


def code_input(tooltip: str = "The code from QArt Solver.", optional: bool = False) -> io.Input:
    return QrCode.Input("code", optional=optional, tooltip=tooltip)


def robustness_input() -> io.Input:
    return widget(ROBUSTNESS)


def transparency_input() -> io.Input:
    return io.Mask.Input("transparency", optional=True, tooltip="The picture's transparency, from its loader.")


def keep_input() -> io.Input:
    return io.Mask.Input(
        "keep",
        optional=True,
        tooltip="A mask, such as QR Load Picture's `painted`. Where it is white, no pixel changes.",
    )


def erase_input() -> io.Input:
    return io.Mask.Input("erase", optional=True, tooltip=ERASE.help)


def text_input(tooltip: str, placeholder: str, default: str = "", optional: bool = False) -> io.Input:
    """A text that arrives as typed. Dynamic prompts would rewrite `{a|b}` and drop everything after `//`."""
    return io.String.Input(
        "text",
        default=default,
        placeholder=placeholder,
        optional=optional,
        multiline=True,
        dynamic_prompts=False,
        tooltip=tooltip,
    )


def prefix_input(default: str) -> io.Input:
    return io.String.Input(
        "filename_prefix",
        default=default,
        tooltip="The start of the file's name in the output folder. As in Save Image, it may hold %date:yyyy-MM-dd%.",
    )


def output(kind: Any, name: str, **details: Any) -> io.Output:
    """An output that older hosts accept too.

    They refuse an output whose id is also an input's, and they show its type unless it has a display name.
    """
    return kind.Output(f"{name}_out", display_name=name, **details)


def _with_options(field: _Input, **options: object) -> _Input:
    field.extra_dict = {**field.extra_dict, **options}
    return field

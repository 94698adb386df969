"""What the nodes' schemas share."""

from collections.abc import Iterable
from typing import Any, TypeVar

from comfy_api.latest import io

CATEGORY = "QR Atelier"

QrCode = io.Custom("QR_CODE")
"""Its value is a list of `Code`, one per picture."""

_Input = TypeVar("_Input", bound=io.Input)


def advanced(widget: _Input) -> _Input:
    """Mark a rarely used widget. Older hosts refuse `advanced=True`, and pass this on unread."""
    return _with_options(widget, advanced=True)


def only_for(choice: str, values: Iterable[str], widget: _Input) -> _Input:
    """Have web/choices.js show a widget only while the combo named `choice` has one of `values`."""
    return _with_options(widget, qr_shown={"choice": choice, "values": list(values)})


def unless_wired(socket: str, widget: _Input) -> _Input:
    """Have web/choices.js hide an empty widget while the input named `socket`, which takes its place, is wired."""
    return _with_options(widget, qr_shown={"socket": socket})


def code_input(tooltip: str = "The code from QArt Solver.", optional: bool = False) -> io.Input:
    return QrCode.Input("code", optional=optional, tooltip=tooltip)


def robustness_input() -> io.Input:
    return io.Float.Input(
        "robustness",
        default=0.5,
        min=0,
        max=1,
        step=0.05,
        round=0.01,
        tooltip="Higher scans more easily and shows more of the code: 0.2 for a screen at arm's length, "
        "0.5 for general use, 0.9 for print and distance.",
    )


def text_input(tooltip: str, placeholder: str, default: str = "", optional: bool = False) -> io.Input:
    """A text that arrives as typed: dynamic prompts would rewrite `{a|b}` and drop all that follows `//`."""
    return io.String.Input(
        "text",
        default=default,
        placeholder=placeholder,
        optional=optional,
        multiline=True,
        dynamic_prompts=False,
        tooltip=tooltip,
    )


def named_as_input(kind: Any, name: str, **details: Any) -> io.Output:
    """An output that is shown under the same name as one of its node's inputs.

    Older hosts refuse a node whose input and output share an id, so the id differs from the shown name.
    """
    return kind.Output(f"{name}_out", display_name=name, **details)


def _with_options(widget: _Input, **options: object) -> _Input:
    widget.extra_dict = {**widget.extra_dict, **options}
    return widget

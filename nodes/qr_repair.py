"""The QrRepair node."""

from dataclasses import replace
from inspect import signature
from itertools import groupby
from typing import Any

import numpy as np
from comfy_api.latest import io
from PIL import Image

from ..qrcore import Code, Result, before_and_after, repair
from ..qrcore.options.declare import options_of
from ..qrcore.options.making import Colours, Look
from ..qrcore.options.sources import EXTEND
from ..qrcore.picture import Mask
from ..qrcore.picture.files import open_picture, quantise
from ..qrcore.progress import Progress
from ..qrcore.repairing.call import UNCHANGED
from ..qrcore.scanner.report.wording import visible
from .codes import Codes
from .host import each_picture, expected_text, host_device, status, symbol_in_words
from .inputs import (
    CATEGORY,
    QrCode,
    advanced,
    code_input,
    keep_input,
    output,
    robustness_input,
    text_input,
    transparency_input,
)
from .prompts import PROMPT_ACCESS, is_used, on_demand
from .tensors import channels_of, from_mask, list_items, matched, to_image, to_image_list, with_alpha
from .widgets import from_widgets, widget, widgets

_COMPARISON_OUTPUT = 2
_FINDERS = replace(options_of(Look)["finders"], default=signature(repair).parameters["finders"].default)


class QrRepair(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="QrRepair",
            display_name="QR Repair",
            category=CATEGORY,
            description="Makes a picture QR code from any tool scan, with the least visible change.",
            inputs=[
                io.Image.Input("image", tooltip="A picture QR code that scans badly or not at all."),
                robustness_input(),
                text_input(
                    "What the code should read as. If it is empty, the text is recovered from the picture.",
                    "The link or text. Leave it empty to recover it.",
                    optional=True,
                ),
                code_input("The code that the picture was made from. It replaces `text`.", optional=True),
                transparency_input(),
                keep_input(),
                *widgets(Look, "dots", optional=True),
                widget(_FINDERS, optional=True),
                *map(advanced, [*widgets(Colours, "ink", "paper", optional=True), widget(EXTEND, optional=True)]),
            ],
            # The outputs are lists, because only some pictures of a batch may need to be extended.
            outputs=[
                output(io.Image, "image", is_output_list=True, tooltip="The pictures that were repaired."),
                output(QrCode, "code", is_output_list=True, tooltip="Their codes, for QR Save."),
                on_demand(
                    output(
                        io.Image, "comparison", is_output_list=True, tooltip="Before, after and a map of what moved."
                    )
                ),
                output(
                    io.Image,
                    "failed",
                    is_output_list=True,
                    tooltip="The pictures of a batch that could not be repaired.",
                ),
            ],
            hidden=[*PROMPT_ACCESS],
            # It takes the whole list at once, so that an item with no code does not discard the others.
            is_input_list=True,
        )

    @classmethod
    def execute(cls, **inputs: list[Any]) -> io.NodeOutput:
        rows = [
            (with_alpha(channels, clear), keep, code, expected_text(item.get("text", ""), code), item)
            for item in list_items(inputs)
            for channels, clear, keep, code in matched(
                image=channels_of(item["image"]),
                transparency=from_mask(item.get("transparency"), "transparency"),
                keep=from_mask(item.get("keep"), "keep"),
                code=list(item.get("code", [None])),
            )
        ]
        outcomes, report = each_picture("repaired", rows, _repair, _outcome)
        paired = [(picture, result) for (picture, *_), result in zip(rows, outcomes, strict=True)]
        # Pictures stay in the item of the list that they came in, unless their sizes now differ.
        repaired = [(result, id(item)) for (*_, item), result in zip(rows, outcomes, strict=True) if result]
        runs = groupby(repaired, lambda entry: (entry[0].pixels.shape, entry[1]))
        batches = [[result for result, _ in run] for _, run in runs]
        compared = paired if is_used(cls, _COMPARISON_OUTPUT) else []
        return io.NodeOutput(
            [to_image([result.pixels for result in batch]) for batch in batches],
            [Codes(batch) for batch in batches],
            to_image_list([np.asarray(before_and_after(picture, result)) for picture, result in compared if result]),
            to_image_list([open_picture(picture) for picture, result in paired if not result]),
            ui=status(report),
        )


def _repair(
    picture: Image.Image, keep: Mask | None, code: Code | None, text: str | None, item: dict[str, Any], step: Progress
) -> tuple[Result, str]:
    result = repair(
        picture,
        text,
        item["robustness"],
        code=code,
        keep=None if keep is None else Image.fromarray(quantise(keep)),
        device=host_device(),
        progress=step,
        **{name: getattr(from_widgets(Colours, item), name) for name in ("ink", "paper")},
        **{name: item[name] for name in ("dots", "finders", "extend") if name in item},
    )
    said = f"{'Text' if text else 'Recovered text'}: {visible(result.code.text)}"
    return result, "\n".join([said, *result.notes, f"Symbol: {symbol_in_words(result.code)}."])


def _outcome(result: Result) -> str:
    return "needed no repair" if UNCHANGED in result.notes else "repaired"

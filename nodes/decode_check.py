"""The DecodeCheck node."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import numpy as np
from comfy_api.latest import io
from comfy_execution.graph_utils import ExecutionBlocker
from PIL import Image

from ..qrcore import Result, check
from ..qrcore.picture import Pixels
from ..qrcore.progress import Progress
from ..qrcore.scanner.report.report import examine
from ..qrcore.scanner.report.wording import describe
from ..qrcore.stages import Solved, placed_on
from .codes import Codes
from .host import batch_report, expected_text, status, with_progress
from .inputs import CATEGORY, QrCode, code_input, output, transparency_input, unless_wired
from .prompts import PROMPT_ACCESS, is_used, on_demand
from .tensors import channels_of, from_mask, list_items, matched, to_image_list, with_alpha

_OVERLAY_OUTPUT = 4
_NO_CODE = "QR Decode Check has no `code` to pass on. Wire one into it, or take the code from an earlier node."


@dataclass(frozen=True, eq=False)
class _Checked:
    number: int  # counted from 1, across the whole list
    batch: int  # the item of the host's list that it came in
    pixels: Pixels  # with alpha, if it came with transparency
    made: Solved | Result | None  # from the wired `code`
    overlay: Pixels
    ok: bool
    score: float
    report: str


class DecodeCheck(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="DecodeCheck",
            display_name="QR Decode Check",
            category=CATEGORY,
            description="Reads any picture with real decoders and in simulated photographs, and shows why it fails.",
            inputs=[
                io.Image.Input("image", tooltip="Any picture QR code, from this pack or another tool."),
                io.Float.Input(
                    "min_score",
                    default=0,
                    min=0,
                    max=1,
                    step=0.05,
                    tooltip="Also fails a picture that scans but scores less than this. A plain code scores 1.",
                ),
                io.Boolean.Input("best_first", default=False, tooltip="Orders every output by score, best first."),
                code_input("The code that the picture should hold. It replaces `text`.", optional=True),
                unless_wired(
                    "code",
                    io.String.Input(
                        "text",
                        default="",
                        optional=True,
                        tooltip="What the picture should read as. With no text and no code, any text passes.",
                    ),
                ),
                transparency_input(),
            ],
            outputs=[
                output(
                    io.Image,
                    "passed",
                    is_output_list=True,
                    tooltip="The pictures that scan. With none, later nodes are skipped.",
                ),
                output(
                    io.Image, "failed", is_output_list=True, tooltip="The rest. With none, later nodes are skipped."
                ),
                output(io.Float, "score", is_output_list=True, tooltip="For each picture, from 0 to a plain code's 1."),
                output(io.String, "report", tooltip="The verdict, the text and the decoders, for each code."),
                on_demand(
                    output(
                        io.Image,
                        "overlay",
                        is_output_list=True,
                        tooltip="Each picture, with its wrong and weak modules marked.",
                    )
                ),
                output(QrCode, "code", is_output_list=True, tooltip="The wired codes of `passed`, in the same order."),
            ],
            hidden=[*PROMPT_ACCESS],
            # It takes the whole list at once, in order to rank it as one and to know when an output is empty.
            is_input_list=True,
            is_output_node=True,
        )

    @classmethod
    def execute(cls, **inputs: list[Any]) -> io.NodeOutput:
        rows = [
            (batch, with_alpha(channels, clear), made, item)
            for batch, item in enumerate(list_items(inputs))
            for channels, clear, made in matched(
                image=channels_of(item["image"]),
                transparency=from_mask(item.get("transparency"), "transparency"),
                code=item["code"].made if "code" in item else [None],
            )
        ]
        wants_overlay = is_used(cls, _OVERLAY_OUTPUT)
        checked = [_check(number, wants_overlay, *row) for number, row in enumerate(with_progress(rows), 1)]
        if inputs["best_first"][0]:
            checked.sort(key=lambda one: (not one.ok, -one.score))
        report = batch_report("pass", [(one.number, "pass" if one.ok else None, one.report) for one in checked])
        passed = [one for one in checked if one.ok]
        return io.NodeOutput(
            _output(passed, lambda one: one.pixels),
            _output([one for one in checked if not one.ok], lambda one: one.pixels),
            [one.score for one in checked],
            report,
            _output(checked if wants_overlay else [], lambda one: one.overlay),
            _codes(passed) if "code" in inputs else [ExecutionBlocker(_NO_CODE)],
            ui=status(report),
        )


def _check(
    number: int,
    wants_overlay: bool,
    batch: int,
    picture: Image.Image,
    made: Solved | Result | None,
    item: dict[str, Any],
    progress: Progress,
) -> _Checked:
    pixels, code, min_score = np.asarray(picture), made.code if made else None, item["min_score"]
    text = expected_text(item.get("text", ""), code)
    if picture.has_transparency_data:
        report = check(picture, text, progress=progress)
    else:
        report = examine(pixels, text, code and placed_on(pixels, code), progress)
    if report.ok and report.score < min_score:
        report = replace(report, ok=False, problem=f"It scans, but min_score is {min_score:g}.")
    diagnosis = report.diagnosis if wants_overlay or not report.ok else None
    overlay, details = (diagnosis.overlay, [diagnosis.summary]) if diagnosis else (pixels, [])
    said = "\n".join([describe(report), *details])
    return _Checked(number, batch, pixels, made, overlay, report.ok, report.score, said)


def _codes(checked: list[_Checked]) -> list[Codes | ExecutionBlocker]:
    """A list output whose items match those of `_output`."""
    runs = groupby(checked, lambda one: (one.pixels.shape, one.batch))
    return [Codes([one.made for one in run if one.made]) for _, run in runs] or [ExecutionBlocker(None)]


def _output(checked: list[_Checked], picture: Callable[[_Checked], Pixels]) -> list[Any]:
    return to_image_list([picture(one) for one in checked], [one.batch for one in checked])

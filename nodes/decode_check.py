"""The DecodeCheck node."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby

from comfy_api.latest import io
from comfy_execution.graph_utils import ExecutionBlocker
from torch import Tensor

from ..qrcore.errors import QrError
from ..qrcore.picture import Pixels
from ..qrcore.picture.canvas import align
from ..qrcore.progress import Progress
from ..qrcore.scanner.report.report import PASS_SCORE, examine
from ..qrcore.scanner.report.wording import describe
from ..qrcore.symbol.code import Code
from ..qrcore.symbol.stream import clean_text
from .host import from_image, matched, status, to_image, with_progress
from .inputs import CATEGORY, code_input, unless_wired


@dataclass(frozen=True, eq=False)
class _Checked:
    number: int  # among all the pictures, from 1
    batch: int  # which item of the host's list it came in
    pixels: Pixels
    overlay: Pixels
    ok: bool
    score: float
    words: str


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
                    default=PASS_SCORE,
                    min=PASS_SCORE,
                    max=1,
                    step=0.05,
                    round=0.01,
                    tooltip="The least score that passes. At 1 a picture must scan as well as a plain code.",
                ),
                io.Boolean.Input("best_first", default=False, tooltip="Order every output by score, best first."),
                code_input("The code that the picture should hold. It takes the place of text.", optional=True),
                unless_wired(
                    "code",
                    io.String.Input(
                        "text",
                        default="",
                        optional=True,
                        tooltip="What the picture should read as, when no code is wired. Left empty, any text passes.",
                    ),
                ),
            ],
            outputs=[
                io.Image.Output(
                    "passed", is_output_list=True, tooltip="The pictures that scan. With none, later nodes are skipped."
                ),
                io.Image.Output("failed", is_output_list=True, tooltip="The rest. With none, later nodes are skipped."),
                io.Float.Output(
                    "score", is_output_list=True, tooltip="For each picture, 0..1: reads as a share of a plain code's."
                ),
                io.String.Output("report", tooltip="The verdict, the text and the decoders, for each picture."),
                io.Image.Output("overlay", is_output_list=True, tooltip="Each picture, wrong and weak modules marked."),
            ],
            # The whole list at once, so that it is ranked as one and an empty side is known to be empty.
            is_input_list=True,
            is_output_node=True,
        )

    @classmethod
    def execute(
        cls,
        image: list[Tensor],
        min_score: list[float],
        best_first: list[bool],
        code: Sequence[Sequence[Code | None]] = ([None],),
        text: Sequence[str] = ("",),
    ) -> io.NodeOutput:
        rows = [
            (batch, pixels, one, typed, least)
            for batch, (pictures, codes, typed, least) in enumerate(
                matched(image=image, code=code, text=text, min_score=min_score)
            )
            for pixels, one in matched(image=from_image(pictures), code=codes)
        ]
        checked = [_check(number, *row) for number, row in enumerate(with_progress(rows), 1)]
        if best_first[0]:
            checked.sort(key=lambda one: (not one.ok, -one.score))
        passed, failed = ([one for one in checked if one.ok == side] for side in (True, False))
        report = checked[0].words
        if len(checked) > 1:
            each = (f"Picture {one.number}: {one.words}" for one in checked)
            report = "\n\n".join([f"{len(passed)} of {len(checked)} pass.", *each])
        return io.NodeOutput(
            _batches(passed, lambda one: one.pixels),
            _batches(failed, lambda one: one.pixels),
            [one.score for one in checked],
            report,
            _batches(checked, lambda one: one.overlay),
            ui=status(report),
        )


def _check(
    number: int, batch: int, pixels: Pixels, code: Code | None, text: str, min_score: float, progress: Progress
) -> _Checked:
    expected = code.text if code else clean_text(text) if text else None
    report = examine(pixels, expected, code and _on_this_canvas(pixels, code), progress)
    overlay, why = (report.diagnosis.overlay, [report.diagnosis.summary]) if report.diagnosis else (pixels, [])
    if report.ok and report.score < min_score:
        report = replace(report, ok=False, problem=f"It scans, but min_score is {min_score:g}.")
    return _Checked(number, batch, pixels, overlay, report.ok, report.score, "\n".join([describe(report), *why]))


def _on_this_canvas(pixels: Pixels, code: Code) -> Code | None:
    """None for a picture that was cropped or pasted into another since: of its code, only the text still holds."""
    with suppress(QrError):
        canvas, placed = align(pixels, code)
        if canvas.shape == pixels.shape:
            return placed
    return None


def _batches(checked: list[_Checked], picture: Callable[[_Checked], Pixels]) -> list[Tensor | ExecutionBlocker]:
    """Neighbours that came in one batch leave in one. An empty batch or list would crash the nodes after it."""
    runs = groupby(checked, lambda one: one.batch)
    return [to_image([picture(one) for one in run]) for _, run in runs] or [ExecutionBlocker(None)]

"""The QrRepair node."""

from collections.abc import Sequence
from itertools import groupby

from comfy_api.latest import io
from PIL import Image
from torch import Tensor

from ..qrcore.errors import QrError
from ..qrcore.repairing import repair
from ..qrcore.result import Result
from ..qrcore.scanner.report.wording import visible
from ..qrcore.symbol.code import Code
from .host import from_image, from_mask, host_device, matched, on_white, status, to_image, with_progress
from .inputs import CATEGORY, code_input, named_as_input, robustness_input, text_input


class QrRepair(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="QrRepair",
            display_name="QR Repair",
            category=CATEGORY,
            description="Makes a picture QR code from any tool scan, with the least visible change.",
            inputs=[
                io.Image.Input(
                    "image", tooltip="A picture QR code that scans badly or not at all. Not a photo of one."
                ),
                robustness_input(),
                text_input(
                    "What the code should read as. Left empty, it is recovered from the picture and shown here.",
                    "The link or text. Leave it empty to recover it.",
                    optional=True,
                ),
                code_input("The code that the picture was made from, in place of text.", optional=True),
                io.Mask.Input(
                    "transparency", optional=True, tooltip="Load Image's MASK: what is transparent turns white."
                ),
            ],
            # A list, because only some pictures of a batch may need extending.
            outputs=[
                named_as_input(io.Image, "image", is_output_list=True, tooltip="The picture, read by real decoders.")
            ],
        )

    @classmethod
    def execute(
        cls,
        image: Tensor,
        robustness: float,
        text: str = "",
        code: Sequence[Code | None] = (None,),
        transparency: Tensor | None = None,
    ) -> io.NodeOutput:
        rows = matched(image=from_image(image), code=code, transparency=from_mask(transparency, "transparency"))
        labels = [f"Picture {number}: " * (len(rows) > 1) for number in range(1, len(rows) + 1)]
        results = []
        for label, (pixels, one, clear, step) in zip(labels, with_progress(rows), strict=True):
            picture = Image.fromarray(on_white(pixels, clear))
            try:
                results.append(repair(picture, text or None, robustness, code=one, device=host_device(), progress=step))
            except QrError as error:
                raise QrError(f"{label}{error}") from None
        runs = groupby((result.pixels for result in results), lambda pixels: pixels.shape)
        told = (label + _told(result, bool(text or code[0])) for label, result in zip(labels, results, strict=True))
        return io.NodeOutput([to_image(list(run)) for _, run in runs], ui=status(*told))


def _told(result: Result, was_given: bool) -> str:
    return "\n".join([f"{'Text' if was_given else 'Recovered text'}: {visible(result.code.text)}", *result.notes])

"""The LabRenderer node."""

from typing import Any

from comfy_api.latest import io
from torch import Tensor

from ..qrcore.options.making import Blend, Look
from ..qrcore.stages import draw
from .codes import Codes
from .host import drawn_status, host_device, status, with_progress
from .inputs import CATEGORY, QrCode, code_input, erase_input, only_for, output
from .tensors import from_mask, matched, to_image
from .widgets import from_widgets, widgets


class LabRenderer(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        blend = widgets(Blend, "beta", "gamma", "light_threshold", "dark_threshold", optional=True)
        return io.Schema(
            node_id="LabRenderer",
            display_name="QR Lab Renderer",
            category=CATEGORY,
            description="Draws the code into the picture, and checks the result with real decoders.",
            inputs=[
                io.Image.Input("image", tooltip="The fitted picture from QArt Solver, as it is, edited or upscaled."),
                code_input(),
                *widgets(Look, "dots", "finders"),
                *widgets(Look, "method", optional=True),
                io.Image.Input(
                    "stylized",
                    optional=True,
                    tooltip="From QR Style Transfer. It is rendered in place of `image`, except that wu takes only "
                    "the modules' shapes from it.",
                ),
                *widgets(Look, "contrast", "equalise", optional=True),
                *(only_for("method", ["wu"], field) for field in blend),
                *widgets(Look, "detail", "seed", optional=True),
                erase_input(),
            ],
            outputs=[
                output(io.Image, "image", tooltip="The picture QR code, quiet zone included."),
                output(QrCode, "code", tooltip="The code as it was drawn, with its outlines for QR Save."),
            ],
        )

    @classmethod
    def execute(cls, image: Tensor, code: Codes, stylized: Tensor | None = None, **options: Any) -> io.NodeOutput:
        look, blend = from_widgets(Look, options), from_widgets(Blend, options)
        if code.is_animation:
            batch = [code.on_frames(image if stylized is None else stylized)]
        else:
            batch = code.on_pictures(image, stylized)
        rows = matched(picture=batch, erase=from_mask(options.get("erase"), "erase"))
        results = [
            draw(one, look, blend, host_device(), step).with_erased(mask) for one, mask, step in with_progress(rows)
        ]
        return io.NodeOutput(
            to_image([frame for result in results for frame in result.frames]),
            Codes(results),
            ui=status(*drawn_status(code, results)),
        )

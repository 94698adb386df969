"""The LabRenderer node."""

from typing import Any

from comfy_api.latest import io
from torch import Tensor

from ..qrcore import Code, Result
from ..qrcore.options.making import Blend, Look
from ..qrcore.stages import render, render_frames
from .codes import Codes
from .host import host_device, host_progress, status, with_progress
from .inputs import CATEGORY, QrCode, code_input, named_as_input, only_for
from .tensors import from_image, matched, to_image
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
                    "the modules' shapes from one that was made with no style picture.",
                ),
                *widgets(Look, "contrast", "equalise", optional=True),
                *(only_for("method", ["wu"], field) for field in blend),
            ],
            outputs=[
                named_as_input(io.Image, "image", tooltip="The picture QR code, quiet zone included."),
                named_as_input(QrCode, "code", tooltip="The code as it was drawn, with its outlines for QR Save."),
            ],
        )

    @classmethod
    def execute(cls, image: Tensor, code: list[Code], stylized: Tensor | None = None, **options: Any) -> io.NodeOutput:
        look, blend, codes = from_widgets(Look, options), from_widgets(Blend, options), Codes.of(code)
        if stylized is not None and getattr(stylized, "has_style_picture", False):  # StyleTransferQR sets this.
            image = stylized
        rows = matched(
            image=from_image(image),
            stylized=[None] if stylized is None else from_image(stylized, "stylized"),
            code=codes[:1] if codes.is_animation else codes,
        )
        if codes.is_animation:
            frames = [pixels if styled is None else styled for pixels, styled, _ in rows]
            frames, drawn = render_frames(frames, codes[0], look, host_device(), host_progress())
            result = Result(frames[0], drawn, original=codes.originals[0])
            return io.NodeOutput(to_image(frames), Codes([drawn], is_animation=True, results=[result]))
        renderings = [
            render(pixels, one, look, styled, host_device(), step, blend=blend)
            for pixels, styled, one, step in with_progress(rows)
        ]
        results = [Result.of(*row) for row in matched(rendering=renderings, code=codes.originals)]
        return io.NodeOutput(
            to_image([result.pixels for result in results]),
            Codes((result.code for result in results), results=results),
            ui=status(*dict.fromkeys(note for rendering in renderings for note in rendering.notes)),
        )

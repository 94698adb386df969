"""The LabRenderer node."""

from comfy_api.latest import io
from torch import Tensor

from ..qrcore.render.lab import render
from ..qrcore.render.shapes import DOTS, FINDERS, Shapes
from ..qrcore.symbol.code import Code
from .host import from_image, host_device, matched, to_image, with_progress
from .inputs import CATEGORY, code_input


class LabRenderer(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="LabRenderer",
            display_name="QR Lab Renderer",
            category=CATEGORY,
            description="Works the code into the picture's lightness, and checks the result with real decoders.",
            inputs=[
                io.Image.Input("image", tooltip="The fitted picture from QArt Solver, as it is, edited or upscaled."),
                code_input(),
                io.Combo.Input(
                    "dots", options=list(DOTS), tooltip="The shape of each module's mark. auto shows the least."
                ),
                io.Combo.Input("finders", options=list(FINDERS), tooltip="The shape of the three corner patterns."),
            ],
            outputs=[io.Image.Output("image", tooltip="The picture QR code, quiet zone included.")],
        )

    @classmethod
    def execute(cls, image: Tensor, code: list[Code], dots: str, finders: str) -> io.NodeOutput:
        shapes, rows = Shapes(dots, finders), matched(image=from_image(image), code=code)
        rendered = [render(pixels, one, shapes, host_device(), step) for pixels, one, step in with_progress(rows)]
        return io.NodeOutput(to_image(rendered))

"""The QrControlImage node."""

from comfy_api.latest import io

from ..qrcore.render.bare import bare_symbol
from .codes import Codes
from .inputs import CATEGORY, code_input, output
from .tensors import to_image

_SURROUNDS = {"grey": 128, "white": 255}


class QrControlImage(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="QrControlImage",
            display_name="QR Control Image",
            category=CATEGORY,
            description="Draws the solved symbol for a QR or brightness ControlNet, aligned with the fitted picture.",
            inputs=[
                code_input(),
                io.Combo.Input(
                    "surround",
                    options=list(_SURROUNDS),
                    tooltip="The colour outside the quiet zone. grey lets the model paint light or dark there.",
                ),
            ],
            outputs=[output(io.Image, "image", tooltip="For Apply ControlNet. It has the fitted picture's size.")],
        )

    @classmethod
    def execute(cls, code: Codes, surround: str) -> io.NodeOutput:
        return io.NodeOutput(to_image([bare_symbol(one, _SURROUNDS[surround]) for one in code]))

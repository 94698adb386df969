"""The StyleTransferQR node."""

from dataclasses import replace

import comfy.model_management
from comfy_api.latest import io
from torch import Tensor

from ..qrcore.options.declare import options_of
from ..qrcore.options.style import Styling, Weights
from ..qrcore.stages import restyle
from .codes import Codes
from .host import host_device, model_folder, offering_folder, with_progress
from .inputs import CATEGORY, advanced, code_input, output
from .tensors import from_image, matched, to_image
from .widgets import widget, widgets

_BYTES_PER_PIXEL = 4096  # The memory that VGG-16's activations and gradients need for each pixel of the working size.


class StyleTransferQR(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="StyleTransferQR",
            display_name="QR Style Transfer",
            category=CATEGORY,
            description="Paints the symbol in the picture's own style, or the picture in another's. "
            "The output is not verified: send it through QR Lab Renderer.",
            inputs=[
                io.Image.Input("image", tooltip="The fitted picture from QArt Solver."),
                code_input(),
                io.Image.Input(
                    "style",
                    optional=True,
                    tooltip="A picture whose colours and strokes the whole image takes. "
                    "Without it, the symbol takes the image's own style, as in Wu et al.",
                ),
                *widgets(Styling, "steps", "size", optional=True),
                *(
                    advanced(widget(replace(option, name=f"{name}_weight"), optional=True))
                    for name, option in options_of(Weights).items()
                ),
                advanced(
                    io.String.Input(
                        "vgg",
                        default="",
                        optional=True,
                        tooltip="A folder in ComfyUI's models folder, or a full path, that holds model.safetensors of "
                        "timm/vgg16.tv_in1k. If it is empty, the model is downloaded on first use (550 MB).",
                    )
                ),
            ],
            outputs=[
                output(io.Image, "stylized", tooltip="It may not scan yet. Wire it to QR Lab Renderer's `stylized`."),
                output(
                    io.Image,
                    "image",
                    tooltip="For QR Lab Renderer's `image`: the picture in its new style, or as it was if there is "
                    "no `style`.",
                ),
            ],
        )

    @classmethod
    def execute(
        cls,
        image: Tensor,
        code: Codes,
        style: Tensor | None = None,
        steps: int = Styling.steps,
        size: int = Styling.size,
        content_weight: float = Weights.content,
        style_weight: float = Weights.style,
        accuracy_weight: float = Weights.accuracy,
        vgg: str = "",
    ) -> io.NodeOutput:
        styling = Styling(steps, size, Weights(content_weight, style_weight, accuracy_weight), model_folder(vgg))
        rows = matched(image=code.on_pictures(image), style=[None] if style is None else from_image(style, "style"))
        comfy.model_management.free_memory(_BYTES_PER_PIXEL * size**2, host_device())
        try:
            with offering_folder("vgg", "vgg16"):
                styled = [
                    restyle(one, example, styling, host_device(), step) for one, example, step in with_progress(rows)
                ]
        finally:
            comfy.model_management.soft_empty_cache()
        stylized = [one.stylized for one in styled if one.stylized is not None]
        return io.NodeOutput(to_image(stylized), to_image([one.pictures[0] for one in styled]))

"""The LabRenderer node."""

from comfy_api.latest import io
from torch import Tensor

from ..qrcore.options.making import Blend, Look
from ..qrcore.picture.tone import CONTRASTS, Tone
from ..qrcore.render.driver import render
from ..qrcore.render.shapes import DOTS, FINDERS
from ..qrcore.symbol.code import Code
from .host import from_image, host_device, matched, to_image, with_progress
from .inputs import CATEGORY, code_input, named_as_input, only_for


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
                io.Combo.Input(
                    "method",
                    options=["scanner", "wu"],
                    optional=True,
                    tooltip="scanner: photographic, the least change that scans. "
                    "wu: Wu et al.'s painterly black and white blend, best with `stylized`.",
                ),
                io.Image.Input(
                    "stylized",
                    optional=True,
                    tooltip="From QR Style Transfer. wu takes the modules' shapes from it; "
                    "scanner renders it in place of `image`.",
                ),
                io.Float.Input(
                    "contrast",
                    default=Tone.contrast,
                    min=CONTRASTS[0],
                    max=CONTRASTS[1],
                    step=0.05,
                    optional=True,
                    tooltip="Scales lightness about its mean, under the code. 1 leaves it alone.",
                ),
                io.Boolean.Input(
                    "equalise",
                    default=Tone.equalise,
                    optional=True,
                    tooltip="Spreads lightness evenly, under the code. For very dark, pale or flat pictures.",
                ),
                _for_wu("beta", Blend.beta, 5.0, 0.05, "how much of the stylised symbol is used. 0 leaves dots."),
                _for_wu("gamma", Blend.gamma, 1, 0.05, "1 uses it off the subject, 0 where the picture disagrees."),
                _for_wu(
                    "light_threshold",
                    Blend.light_threshold,
                    255,
                    1,
                    "what a light centre must pass.",
                ),
                _for_wu("dark_threshold", Blend.dark_threshold, 255, 1, "what a dark one must stay under."),
            ],
            outputs=[named_as_input(io.Image, "image", tooltip="The picture QR code, quiet zone included.")],
        )

    @classmethod
    def execute(
        cls,
        image: Tensor,
        code: list[Code],
        dots: str,
        finders: str,
        method: str = Look.method,
        stylized: Tensor | None = None,
        contrast: float = Tone.contrast,
        equalise: bool = Tone.equalise,
        beta: float = Blend.beta,
        gamma: float = Blend.gamma,
        light_threshold: float = Blend.light_threshold,
        dark_threshold: float = Blend.dark_threshold,
    ) -> io.NodeOutput:
        blend = Blend(beta, gamma, light_threshold, dark_threshold)
        look = Look(method, dots, finders, contrast, equalise)
        rows = matched(
            image=from_image(image),
            code=code,
            stylized=[None] if stylized is None else from_image(stylized, "stylized"),
        )
        rendered = [
            render(pixels, one, look, styled, host_device(), step, blend=blend).pixels
            for pixels, one, styled, step in with_progress(rows)
        ]
        return io.NodeOutput(to_image(rendered))


def _for_wu(name: str, default: float, most: float, step: float, tooltip: str) -> io.Input:
    widget = io.Float.Input(
        name, default=default, min=0, max=most, step=step, optional=True, tooltip=f"For wu: {tooltip}"
    )
    return only_for("method", ["wu"], widget)

"""The LabRenderer node."""

from typing import Any

from comfy_api.latest import io
from torch import Tensor

from ..qrcore import Code, Result
from ..qrcore.options.making import Blend, Look
from ..qrcore.stages import Candidate, first_that_scans
from .codes import Codes
from .host import host_device, status, with_progress
from .inputs import CATEGORY, QrCode, code_input, only_for, output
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
                *widgets(Look, "detail", "seed", optional=True),
            ],
            outputs=[
                output(io.Image, "image", tooltip="The picture QR code, quiet zone included."),
                output(QrCode, "code", tooltip="The code as it was drawn, with its outlines for QR Save."),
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
            transparency=codes.originals[:1] if codes.is_animation else codes.originals,
        )
        device = host_device()
        if codes.is_animation:
            frames = [pixels if styled is None else styled for pixels, styled, _, _ in rows]
            work = [(Candidate(frames, codes[0], look, device=device), codes.originals[0])]
        else:
            work = [
                (Candidate([pixels], one, look, styled, blend, device), original)
                for pixels, styled, one, original in rows
            ]
        results = [
            Result.of(first_that_scans(candidate, step), original) for candidate, original, step in with_progress(work)
        ]
        pictures = [
            frame for result in results for frame in (result.animation.frames if result.animation else [result.pixels])
        ]
        shown_by_solver = {note for one in codes for note in one.notes}
        notes = [note for result in results for note in result.code.notes if note not in shown_by_solver]
        return io.NodeOutput(
            to_image(pictures),
            Codes((result.code for result in results), is_animation=codes.is_animation, results=results),
            ui=status(*dict.fromkeys(notes)),
        )

"""The QrScanGuidance node."""

from collections.abc import Sequence
from dataclasses import replace

from comfy.model_patcher import ModelPatcher
from comfy.sd import VAE
from comfy_api.latest import io
from torch import Tensor

from ..qrcore import Code, QrError
from ..qrcore.diffusion import CodeRequest, Guide, NoiseLevel, OnePassGuide, make_guide, on_latent, picture_size
from ..qrcore.options.diffusion import Guidance
from ..qrcore.options.making import ROBUSTNESS
from .guided import model_input, vae_input, with_guide
from .host import expected_text
from .host_vae import HostVae
from .inputs import CATEGORY, code_input, output, text_input, unless_wired
from .widgets import widget, widgets


class QrScanGuidance(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="QrScanGuidance",
            display_name="QR Scan Guidance",
            category=CATEGORY,
            description="Makes any sampler paint a QR code into its picture. Follow the sampler with QR Repair.",
            inputs=[
                model_input(),
                vae_input(),
                code_input(
                    "A code from QArt Solver, in place of text. Sample at the size of its fitted picture.",
                    optional=True,
                ),
                *widgets(Guidance, "strength", optional=True),
                unless_wired(
                    "code",
                    text_input(
                        "What the code holds. It is solved during sampling, on a latent of any size.",
                        "The link or text that the code holds",
                        optional=True,
                    ),
                ),
                widget(replace(ROBUSTNESS, help=f"{ROBUSTNESS.help} A wired code has its own."), optional=True),
            ],
            outputs=[
                output(io.Model, "model", tooltip="For any sampler. Nothing checks what the sampler paints."),
                output(io.String, "text", tooltip="The text as it was typed, for QR Repair and Decode Check."),
            ],
        )

    @classmethod
    def execute(
        cls,
        model: ModelPatcher,
        vae: VAE,
        code: Sequence[Code] = (),
        strength: float = Guidance.strength,
        text: str = "",
        robustness: float = ROBUSTNESS.default,
    ) -> io.NodeOutput:
        guidance, host_vae = Guidance(strength=strength), HostVae(model, vae)
        codec = host_vae.codec()
        for one in code:
            expected_text(text, one)  # This refuses a text that the code does not hold.
        if not code and expected_text(text, None) is None:
            raise QrError("There is nothing to encode. Type a link or text, or wire a code from QArt Solver.")
        request = None if code else CodeRequest(text, robustness)

        def guide_for(levels: Sequence[NoiseLevel], latents: Tensor) -> Guide:
            if request is None:
                placed = [on_latent(one, latents, codec.compression) for one in _one_each(code, len(latents))]
                return make_guide(guidance, levels, codec, placed)
            request.require_room(picture_size(latents, codec.compression))
            return OnePassGuide(levels, codec, request, strength) if levels and strength else Guide(levels)

        return io.NodeOutput(with_guide(model, host_vae, guide_for), text)


def _one_each(codes: Sequence[Code], latents: int) -> list[Code]:
    if len(codes) not in (1, latents):
        raise QrError(
            f"`code` is a batch of {len(codes)} and the latent a batch of {latents}. "
            "Give one code for each latent, or one for all."
        )
    return list(codes) * (latents // len(codes))

"""The QrScanGuidance node."""

from collections.abc import Sequence

from comfy.model_patcher import ModelPatcher
from comfy.sd import VAE
from comfy_api.latest import io
from torch import Tensor

from ..qrcore.diffusion.guide import Guide, Level
from ..qrcore.diffusion.sampling import Guidance
from ..qrcore.diffusion.window import on_latent
from ..qrcore.errors import QrError
from ..qrcore.symbol.code import Code
from .guided import host_codec, strength_input, vae_input, with_guide
from .inputs import CATEGORY, code_input


class QrScanGuidance(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="QrScanGuidance",
            display_name="QR Scan Guidance",
            category=CATEGORY,
            description="Makes any sampler steer towards a picture that scans. Follow the sampler with QR Repair.",
            inputs=[
                io.Model.Input("model", tooltip="The diffusion model, with any LoRAs."),
                vae_input(),
                code_input("The code from QArt Solver. Sample at the size of its fitted picture, or a multiple."),
                strength_input(),
            ],
            outputs=[io.Model.Output("model", tooltip="For any sampler. No decoder checks what that paints.")],
        )

    @classmethod
    def execute(cls, model: ModelPatcher, vae: VAE, code: list[Code], strength: float = 1.0) -> io.NodeOutput:
        guidance, codec = Guidance(strength=strength), host_codec(model, vae)

        def guide_for(levels: Sequence[Level], latents: Tensor) -> Guide:
            if len(code) not in (1, len(latents)):
                raise QrError(
                    f"`code` is a batch of {len(code)} and the latent a batch of {len(latents)}. "
                    "Give one code for each latent, or one for all."
                )
            placed = [on_latent(one, latents, codec.compression) for one in code]
            return guidance.guide(levels, codec, placed * (len(latents) // len(code)))

        return io.NodeOutput(with_guide(model, guide_for))

"""The DepthPriority node."""

import asyncio
from functools import lru_cache

import comfy.model_management
import comfy.model_patcher
from comfy_api.latest import io
from torch import Tensor

from ..qrcore import QrError
from ..qrcore.picture import Mask, Pixels
from ..qrcore.progress import Progress
from ..qrcore.subject.depth import DepthNetwork, depth_network, estimate_depth, require_depth_model
from ..qrcore.subject.priority import ESTIMATORS, estimate_priority, needs_depth_model
from .host import host_device, model_folder, with_progress
from .inputs import CATEGORY, only_for, output
from .tensors import from_image, from_mask, matched, to_mask

_WORKING_MEMORY = 512 << 20  # The bytes that the network needs in addition to its weights.


class DepthPriority(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="DepthPriority",
            display_name="QR Depth Priority",
            category=CATEGORY,
            description="Finds the parts of a picture that the code should disturb least.",
            inputs=[
                io.Image.Input("image", tooltip="The picture."),
                io.Combo.Input(
                    "estimator",
                    options=list(ESTIMATORS),
                    default="saliency",
                    tooltip="How to find the subject when no depth or mask is wired. saliency: what stands out, "
                    "and skin. centre: the middle of the picture. depth: what is near, by Depth Anything V2 Small "
                    "(100 MB, downloaded on first use).",
                ),
                io.Image.Input("depth", optional=True, tooltip="A depth map of any size, near = white."),
                io.Mask.Input("mask", optional=True, tooltip="White where to protect, at any size. It outranks depth."),
                only_for(
                    "estimator",
                    ["depth"],
                    io.String.Input(
                        "depth_model",
                        default="",
                        optional=True,
                        tooltip="For the depth estimator: a folder in ComfyUI's models folder, or a full path, that "
                        "holds config.json and model.safetensors. Empty: from the Hugging Face hub.",
                    ),
                ),
            ],
            outputs=[output(io.Mask, "priority", tooltip="White = protect. It has the picture's size.")],
        )

    @classmethod
    async def validate_inputs(
        cls, estimator: str | None, depth_model: str | None = "", depth: object = False, mask: object = False
    ) -> bool | str:
        """Report a missing model when the workflow is queued, before a sampler has spent its time on the picture.

        The host passes None for an input that is wired, since its value is not known yet.
        """
        if estimator != "depth" or None in (depth_model, depth, mask):
            return True
        try:
            await asyncio.to_thread(require_depth_model, model_folder(depth_model or ""))
        except QrError as error:
            return str(error)
        return True

    @classmethod
    def execute(
        cls,
        image: Tensor,
        estimator: str,
        depth: Tensor | None = None,
        mask: Tensor | None = None,
        depth_model: str = "",
    ) -> io.NodeOutput:
        depths = from_mask(None if depth is None else depth[..., :3].mean(-1), "depth")
        rows = matched(image=from_image(image), depth=depths, mask=from_mask(mask))
        priorities = []
        for pixels, near, painted, progress in with_progress(rows):
            if needs_depth_model(estimator, near, painted):
                near = _depth(pixels, depth_model, progress)
            priorities.append(estimate_priority(pixels, estimator, near, painted))
        return io.NodeOutput(to_mask(priorities, (image.shape[2], image.shape[1])))


def _depth(pixels: Pixels, folder: str, progress: Progress) -> Mask:
    network = depth_network(model_folder(folder), progress)
    # Load it in full, because only the host's own layers can run while a model is partly offloaded.
    comfy.model_management.load_models_gpu([_managed(network)], _WORKING_MEMORY, force_full_load=True)
    return estimate_depth(pixels, network)


@lru_cache(maxsize=1)
def _managed(network: DepthNetwork) -> comfy.model_patcher.ModelPatcher:
    """Wrap the network so that the host can move it to its device, and off it when another model needs the room."""
    return comfy.model_patcher.ModelPatcher(network, host_device(), comfy.model_management.unet_offload_device())

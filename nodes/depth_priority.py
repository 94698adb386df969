"""The DepthPriority node."""

import asyncio
from functools import lru_cache

import comfy.model_management
import comfy.model_patcher
import numpy as np
from comfy_api.latest import io
from torch import Tensor

from ..qrcore.progress import Progress
from ..qrcore.subject.depth import DEPTH, estimate_depth
from ..qrcore.subject.models import HubModel, Network
from ..qrcore.subject.priority import ESTIMATORS, estimate_priority, model_needed
from ..qrcore.subject.sam import SAM, find_subject
from .host import host_device, model_folder, offering_folder, refusal_of, with_progress
from .inputs import CATEGORY, only_for, output
from .tensors import from_image, from_mask, matched, to_mask

_WORKING_MEMORY = 1 << 30  # The bytes that the network needs in addition to its weights.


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
                    "(100 MB). sam: the subject's outline, by SAM 2.1 (160 MB). A model is downloaded on first use.",
                ),
                io.Image.Input("depth", optional=True, tooltip="A depth map of any size, near = white."),
                io.Mask.Input("mask", optional=True, tooltip="White where to protect, at any size. It outranks depth."),
                only_for(
                    "estimator",
                    ["depth", "sam"],
                    io.String.Input(
                        "depth_model",
                        default="",
                        optional=True,
                        tooltip="The estimator's model: a folder in ComfyUI's models folder, or a full path, that "
                        "holds config.json and model.safetensors. Empty: from the Hugging Face hub.",
                    ),
                ),
            ],
            outputs=[
                output(io.Mask, "priority", tooltip="White = protect. It has the picture's size."),
                output(io.Mask, "subject", tooltip="The outline that sam found, or else the mask that was wired."),
            ],
        )

    @classmethod
    async def validate_inputs(
        cls, estimator: str | None, depth_model: str | None = "", depth: object = False, mask: object = False
    ) -> bool | str:
        """Report a missing model when the workflow is queued, before a sampler has spent its time on the picture.

        The host passes None for an input that is wired, since its value is not known yet.
        """
        model = model_needed(estimator or "")
        if model is None or None in (depth_model, depth, mask):
            return True
        return await asyncio.to_thread(refusal_of, lambda: _require(model, depth_model or ""))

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
        priorities, subjects = [], []
        for pixels, near, painted, progress in with_progress(rows):
            model = model_needed(estimator, near, painted)
            if model is DEPTH:
                near = estimate_depth(pixels, _loaded(model, depth_model, progress))
            elif model is SAM:
                painted = find_subject(pixels, _loaded(model, depth_model, progress))
            priorities.append(estimate_priority(pixels, estimator, near, painted))
            subjects.append(np.zeros((1, 1), np.float32) if painted is None else painted)
        size = image.shape[2], image.shape[1]
        return io.NodeOutput(to_mask(priorities, size), to_mask(subjects, size))


def _require(model: HubModel, folder: str) -> None:
    with offering_folder("depth_model", f"qr_{model.role}"):
        model.require(model_folder(folder))


def _loaded(model: HubModel, folder: str, progress: Progress) -> Network:
    with offering_folder("depth_model", f"qr_{model.role}"):
        network = model.load(model_folder(folder), progress)
    # Load it in full, because only the host's own layers can run while a model is partly offloaded.
    comfy.model_management.load_models_gpu([_managed(network)], _WORKING_MEMORY, force_full_load=True)
    return network


@lru_cache(maxsize=2)
def _managed(network: Network) -> comfy.model_patcher.ModelPatcher:
    """Wrap the network so that the host can move it to its device, and off it when another model needs the room."""
    return comfy.model_patcher.ModelPatcher(network, host_device(), comfy.model_management.unet_offload_device())

"""The DepthPriority node."""

from comfy_api.latest import io
from torch import Tensor

from ..qrcore.picture.priority import ESTIMATORS, estimate_priority
from .host import from_image, from_mask, matched, to_mask, with_progress
from .inputs import CATEGORY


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
                    "and skin. centre: the middle of the picture.",
                ),
                io.Image.Input("depth", optional=True, tooltip="A depth map of any size, near = white."),
                io.Mask.Input("mask", optional=True, tooltip="White where to protect, at any size. It outranks depth."),
            ],
            outputs=[io.Mask.Output("priority", tooltip="White = protect. It has the picture's size.")],
        )

    @classmethod
    def execute(
        cls, image: Tensor, estimator: str, depth: Tensor | None = None, mask: Tensor | None = None
    ) -> io.NodeOutput:
        depths = from_mask(None if depth is None else depth[..., :3].mean(-1), "depth")
        rows = matched(image=from_image(image), depth=depths, mask=from_mask(mask))
        priorities = [
            estimate_priority(pixels, estimator, near, painted) for pixels, near, painted, _ in with_progress(rows)
        ]
        return io.NodeOutput(to_mask(priorities, (image.shape[2], image.shape[1])))

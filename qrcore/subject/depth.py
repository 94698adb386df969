"""How near each part of a picture is, by Depth Anything V2 Small (GladCoder, section 3.2)."""

import torch

from ..picture import Mask, Pixels
from ..picture.colour import to_tensor
from ..picture.memo import remembered
from ..picture.resize import resize
from .models import HubModel, Network

DEPTH = HubModel(
    "depth",
    "Depth Anything V2 Small",
    "depth-anything/Depth-Anything-V2-Small-hf",
    "DepthAnythingForDepthEstimation",
    # A metric model gives distance, so it would protect what is far.
    {"model_type": ("depth_anything",), "depth_estimation_type": (None, "relative")},
)

_SIDE = 518  # The size that the network was trained at. Any picture is scaled to the area of this square.


@remembered
@torch.no_grad()
def estimate_depth(pixels: Pixels, network: Network) -> Mask:
    """A depth map at the network's own resolution, in which larger is nearer. It runs on the network's device."""
    (height, width), patch = pixels.shape[:2], network.model.config.patch_size
    patches = _SIDE / patch / (width * height) ** 0.5
    across, down = (patch * max(round(side * patches), 1) for side in (width, height))
    return network(to_tensor(resize(pixels, (across, down)))).predicted_depth[0].cpu().numpy()

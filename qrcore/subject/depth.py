"""How near each part of a picture is, by Depth Anything V2 Small (GladCoder, section 3.2)."""

import os
from functools import lru_cache
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from ..errors import QrError
from ..picture import Mask, Pixels
from ..picture.colour import to_tensor
from ..picture.resize import resize

REPOSITORY = "depth-anything/Depth-Anything-V2-Small-hf"

_FILES = ("config.json", "model.safetensors")
_WHERE = f"{' and '.join(_FILES)} from huggingface.co/{REPOSITORY}"
_SIDE = 518  # what the network was trained at; kept as an area, so that a panorama costs no more than a square


class DepthNetwork(nn.Module):
    """The model with its input scaling. A host may set `device` on this, which transformers' own classes refuse."""

    def __init__(self, model: nn.Module, patch: int) -> None:
        super().__init__()
        self.model, self.patch = model, patch

    def forward(self, rgb: Tensor) -> Tensor:
        mean, deviation = rgb.new_tensor([(0.485, 0.456, 0.406), (0.229, 0.224, 0.225)])[..., None, None]  # ImageNet's
        return self.model(pixel_values=((rgb - mean) / deviation)[None]).predicted_depth[0]


@torch.no_grad()
def estimate_depth(pixels: Pixels, network: DepthNetwork) -> Mask:
    """Larger is nearer, on no fixed scale and at the network's own resolution. It runs where `network` is."""
    height, width = pixels.shape[:2]
    patches = _SIDE / network.patch / (width * height) ** 0.5
    across, down = (network.patch * max(round(side * patches), 1) for side in (width, height))
    return network(to_tensor(resize(pixels, (across, down)), next(network.parameters()).device)).cpu().numpy()


def depth_network(folder: str | os.PathLike[str] | None = None) -> DepthNetwork:
    """The model in `folder`, or else the hub's. It is loaded once, on the CPU."""
    path = _from_hub() if folder is None else Path(folder).expanduser().resolve()
    if not all((path / name).is_file() for name in _FILES):
        raise QrError(f"There is no depth model in {str(path)!r}. Put {_WHERE} in that folder.")
    return _load(path, (path / _FILES[1]).stat().st_mtime_ns)


def _from_hub() -> Path:
    """The network is asked only for what the hub's cache lacks."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        for name in _FILES:
            cached = try_to_load_from_cache(REPOSITORY, name)
            path = cached if isinstance(cached, str) else hf_hub_download(REPOSITORY, name)
    except Exception as error:  # the hub's errors share no base across its versions and HTTP clients
        raise QrError(
            f"The depth estimator needs Depth Anything V2 Small, which could not be downloaded "
            f"({type(error).__name__}). Put {_WHERE} in a folder and name it as the depth model, "
            "or use the saliency estimator, which needs no model."
        ) from error
    return Path(path).parent


@lru_cache(maxsize=1)
def _load(path: Path, modified: int) -> DepthNetwork:
    from transformers import DepthAnythingConfig, DepthAnythingForDepthEstimation

    refusal = f"{str(path)!r} does not hold a whole Depth Anything model of relative depth. Put {_WHERE} there."
    try:
        settings, _ = DepthAnythingConfig.get_config_dict(path, local_files_only=True)
        if settings["model_type"] != "depth_anything" or settings.get("depth_estimation_type") == "metric":
            raise ValueError("another kind of model")  # a metric one gives distance, which would protect what is far
        with torch.inference_mode(False):  # the weights outlive the caller's mode
            loaded: Any = DepthAnythingForDepthEstimation.from_pretrained(
                path, local_files_only=True, use_safetensors=True, output_loading_info=True
            )
            model, loading = loaded[0].float().eval().requires_grad_(False), loaded[1]
    except Exception as error:  # JSON, safetensors and transformers each have their own
        raise QrError(refusal) from error
    if loading["missing_keys"]:  # transformers would fill them at random
        raise QrError(refusal)
    return DepthNetwork(model, model.config.patch_size)

"""How near each part of a picture is, by Depth Anything V2 Small (GladCoder, section 3.2)."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from ..errors import QrError
from ..picture import Mask, Pixels
from ..picture.colour import to_tensor
from ..picture.resize import resize
from ..progress import Progress, silent
from .download import DownloadError, hub_file, require_on_hub

REPOSITORY = "depth-anything/Depth-Anything-V2-Small-hf"

Folder = str | os.PathLike[str]

_FILES = ("config.json", "model.safetensors")
_WHERE = f"{' and '.join(_FILES)} from huggingface.co/{REPOSITORY}"
_SIDE = 518  # The size that the network was trained at. Any picture is scaled to the area of this square.
_MEAN, _DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)  # ImageNet's, which the weights expect.


class DepthNetwork(nn.Module):
    """The model with its input scaling. ComfyUI sets `device` on a model, which transformers' classes do not allow."""

    def __init__(self, model: nn.Module, patch: int) -> None:
        super().__init__()
        self.model, self.patch = model, patch

    def forward(self, rgb: Tensor) -> Tensor:
        mean, deviation = rgb.new_tensor([_MEAN, _DEVIATION])[..., None, None]
        return self.model(pixel_values=((rgb - mean) / deviation)[None]).predicted_depth[0]


@torch.no_grad()
def estimate_depth(pixels: Pixels, network: DepthNetwork) -> Mask:
    """A depth map at the network's own resolution, in which larger is nearer. It runs on the network's device."""
    height, width = pixels.shape[:2]
    patches = _SIDE / network.patch / (width * height) ** 0.5
    across, down = (network.patch * max(round(side * patches), 1) for side in (width, height))
    return network(to_tensor(resize(pixels, (across, down)), next(network.parameters()).device)).cpu().numpy()


def depth_network(folder: Folder | None = None, progress: Progress = silent) -> DepthNetwork:
    """The model in `folder`, or else the hub's, loaded once on the CPU. Raising from `progress` abandons a download."""
    if folder is None:
        with _explained_hub_errors():
            folder = [hub_file(REPOSITORY, name, progress) for name in _FILES][-1].parent
    path = _model_folder(folder)
    return _load(path, (path / _FILES[1]).stat().st_mtime_ns)


def require_depth_model(folder: Folder | None = None) -> None:
    """Refuse quickly if the model is neither on disk nor downloadable. Nothing is downloaded or loaded."""
    if folder is not None:
        _model_folder(folder)
        return
    with _explained_hub_errors():
        require_on_hub(REPOSITORY, _FILES[1])


def _model_folder(folder: Folder) -> Path:
    path = Path(folder).expanduser().resolve()
    if not all((path / name).is_file() for name in _FILES):
        raise QrError(f"There is no depth model in {str(path)!r}. Put {_WHERE} in that folder.")
    return path


@contextmanager
def _explained_hub_errors() -> Iterator[None]:
    try:
        yield
    except DownloadError as error:
        raise QrError(
            f"The depth estimator needs Depth Anything V2 Small, which could not be downloaded ({error}). "
            f"Put {_WHERE} in a folder and name it as the depth model, "
            "or use the saliency estimator, which needs no model."
        ) from error


@lru_cache(maxsize=1)
def _load(path: Path, modified: int) -> DepthNetwork:
    from transformers import DepthAnythingConfig, DepthAnythingForDepthEstimation

    refusal = f"{str(path)!r} does not hold a whole Depth Anything model of relative depth. Put {_WHERE} there."
    try:
        settings, _ = DepthAnythingConfig.get_config_dict(path, local_files_only=True)
        if settings["model_type"] != "depth_anything" or settings.get("depth_estimation_type") == "metric":
            raise ValueError("another kind of model")  # A metric model gives distance, so it would protect what is far.
        with torch.inference_mode(False):  # The cached weights are also used outside inference mode.
            loaded: Any = DepthAnythingForDepthEstimation.from_pretrained(
                path, local_files_only=True, use_safetensors=True, output_loading_info=True
            )
            model, loading = loaded[0].float().eval().requires_grad_(False), loaded[1]
    except Exception as error:  # The errors of JSON, safetensors and transformers have no common base class.
        raise QrError(refusal) from error
    if loading["missing_keys"]:  # transformers would fill these weights with random values.
        raise QrError(refusal)
    return DepthNetwork(model, model.config.patch_size)

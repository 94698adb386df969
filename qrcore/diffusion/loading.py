"""Loads a model for `dream` through diffusers, or says why it cannot be used."""

import os
import re
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch

from ..errors import QrError
from ..picture.colour import default_device
from .pipeline import Model

ModelSource = str | os.PathLike[str]

_SD, _SDXL = "StableDiffusionPipeline", "StableDiffusionXLPipeline"
_USABLE = "Give a Stable Diffusion 1, 2 or XL model: a hub id, a diffusers folder, or a .safetensors or .ckpt file."
_HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_UNET_WEIGHTS = re.compile(r"diffusion_pytorch_model(?:\.(\w+))?(?:-\d+-of-\d+)?\.(?:safetensors|bin)")

# The names by which a checkpoint file's kind is recognised.
_FIRST_LAYER = "model.diffusion_model.input_blocks.0.0.weight"
_SD2_TEXT_ENCODER = "cond_stage_model.model."
_SDXL_TEXT_ENCODER = "conditioner.embedders.1."
_REFINER_TEXT_ENCODER = "conditioner.embedders.0.model."
_EDM_MARKERS = ("edm_mean", "edm_vpred.sigma_max")
# Trainers add these keys to a checkpoint whose noise schedule differs from its family's. diffusers ignores them.
_SCHEDULE_MARKERS: dict[str, dict[str, Any]] = {
    "v_pred": {"prediction_type": "v_prediction"},
    "ztsnr": {"rescale_betas_zero_snr": True, "timestep_spacing": "trailing"},
}


def load_model(source: ModelSource, config: ModelSource | None = None) -> Model:
    """Load a model, and keep the last one in memory. A checkpoint file's settings come from `config` or the hub."""
    if find_spec("diffusers") is None:
        raise QrError("Dreaming needs diffusers. Install it with: pip install diffusers accelerate")
    if not isinstance(source, str | os.PathLike):
        raise QrError(f"The model is a {type(source).__name__}. {_USABLE}")
    name, path = os.fspath(source), Path(source).expanduser()
    if name and os.path.lexists(path):
        name = str(path.resolve())
    elif not _HUB_ID.fullmatch(name) or path.suffix in (".safetensors", ".ckpt"):
        raise QrError(f"The model {name!r} does not exist. {_USABLE}")
    return _load(name, None if config is None else os.fspath(config))


@lru_cache(maxsize=1)
def _load(name: str, config: str | None) -> Model:
    import diffusers

    device = default_device()
    dtype = torch.float16 if device.type == "cuda" else torch.float32
    schedule_changes: dict[str, Any] = {}
    try:
        if Path(name).is_file():
            shapes = _weight_shapes(name)
            family = getattr(diffusers, _family(name, shapes, config))
            pipeline = family.from_single_file(name, config=config, torch_dtype=dtype)
            for marker in _SCHEDULE_MARKERS.keys() & shapes.keys():
                schedule_changes |= _SCHEDULE_MARKERS[marker]
        else:
            loader: Any = diffusers.AutoPipelineForText2Image
            pipeline = loader.from_pretrained(name, torch_dtype=dtype, variant=_variant(Path(name)))
    except QrError:
        raise
    except Exception as error:  # The errors of the hub, the file formats and diffusers have no common base class.
        reason = (str(error).strip() or type(error).__name__).splitlines()[0][:200]
        raise QrError(f"The model {name!r} could not be loaded ({reason}). {_USABLE}") from error
    if type(pipeline).__name__ not in (_SD, _SDXL):
        raise _unsupported(name, f"a {type(pipeline).__name__}")
    if pipeline.unet.config.in_channels != pipeline.vae.config.latent_channels:
        raise _unsupported(name, "an inpainting or editing model")
    if "EulerDiscreteScheduler" not in (kind.__name__ for kind in pipeline.scheduler.compatibles):
        raise _unsupported(name, f"a model for the {type(pipeline.scheduler).__name__}")
    pipeline.to(device).vae.float()  # SDXL's VAE overflows in half precision.
    return Model(pipeline, schedule_changes)


def _weight_shapes(file: str) -> dict[str, tuple[int, ...]]:
    """The names and shapes of a checkpoint's weights, without loading their values."""
    if file.endswith(".safetensors"):
        from safetensors import safe_open

        with safe_open(file, "pt") as weights:
            return {key: tuple(weights.get_slice(key).get_shape()) for key in weights.keys()}  # noqa: SIM118, not a dict
    saved = torch.load(file, map_location="meta", weights_only=True)
    return {key: getattr(value, "shape", ()) for key, value in saved.get("state_dict", saved).items()}


def _family(name: str, shapes: dict[str, tuple[int, ...]], config: str | None) -> str:
    """The name of the pipeline class that loads a checkpoint file."""

    def has(prefix: str) -> bool:
        return any(key.startswith(prefix) for key in shapes)

    if _FIRST_LAYER not in shapes:
        raise QrError(
            f"The model {name!r} has no Stable Diffusion UNet. Flux and other families need ComfyUI. {_USABLE}"
        )
    if shapes[_FIRST_LAYER][1] != 4:
        raise _unsupported(name, "an inpainting or editing model")
    if any(map(has, _EDM_MARKERS)):
        raise _unsupported(name, "a model with an EDM noise schedule")
    if has(_SDXL_TEXT_ENCODER):
        return _SDXL
    if has(_REFINER_TEXT_ENCODER) and config is None:
        raise _unsupported(name, "an SDXL refiner")
    if has(_SD2_TEXT_ENCODER) and config is None:
        raise QrError(
            f"The model {name!r} is a Stable Diffusion 2 file, and the hub no longer has the settings for those. "
            "Name a diffusers folder of the same Stable Diffusion 2 version as model_config."
        )
    return _SD


def _variant(folder: Path) -> str | None:
    """The variant, such as fp16, of a diffusers folder that has no weights under the plain names."""
    matches = (_UNET_WEIGHTS.fullmatch(file.name) for file in folder.glob("unet/*"))
    return min((match[1] or "" for match in matches if match), default="") or None


def _unsupported(name: str, kind: str) -> QrError:
    return QrError(f"The model {name!r} is {kind}, which can be guided only in ComfyUI. {_USABLE}")

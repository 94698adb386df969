"""Stable Diffusion 1, 2 and XL through diffusers, for use without ComfyUI."""

import os
import re
from dataclasses import dataclass
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from ..errors import QrError, require_range
from ..picture import Pixels
from ..picture.colour import default_device, to_tensor
from ..progress import Progress
from .codec import Codec, as_pixels
from .guide import Guide, Level, euler_step
from .sampling import DENOISE, MOST_SEED, GuideMaker, Sampler
from .window import Window

ModelSource = str | os.PathLike[str]

_FAMILIES = ("StableDiffusionPipeline", "StableDiffusionXLPipeline")
_KINDS = "Give a Stable Diffusion 1, 2 or XL model: a hub id, a diffusers folder, or a .safetensors or .ckpt file."
_MOST_STEPS = 1000  # the models' own count of noise levels


@dataclass(frozen=True)
class Request:
    """What to ask of the model. `steps` are run for the reference, and as many again under guidance."""

    prompt: str
    negative: str = ""
    seed: int = 0
    steps: int = 20
    cfg: float = 7.0
    denoise: float = DENOISE

    def __post_init__(self) -> None:
        if not isinstance(self.prompt, str) or not isinstance(self.negative, str) or not self.prompt.strip():
            raise QrError("There is no prompt. Describe the picture in words, such as: a lighthouse at dusk.")
        require_range("seed", self.seed, 0, MOST_SEED, whole=True)
        require_range("steps", self.steps, 1, _MOST_STEPS, whole=True)
        require_range("cfg", self.cfg, 1, 100)
        require_range("denoise", self.denoise, 0.01, 1)


class Model:
    """A loaded pipeline, on the GPU if there is one. It samples by Euler's method."""

    def __init__(self, pipeline: Any) -> None:
        self._pipeline, vae = pipeline, pipeline.vae.requires_grad_(False)
        self.codec = vae_codec(vae)
        self.side: int = pipeline.unet.config.sample_size * self.codec.compression  # what it was trained at

    def imagine(self, request: Request, size: tuple[int, int], progress: Progress) -> Pixels:
        """Text to image, unguided."""
        [latent] = self._run(
            self._pipeline, request, Guide, progress, num_inference_steps=request.steps, width=size[0], height=size[1]
        )
        return self.allowed(as_pixels(self.codec.decode(latent)))

    def sampler(self, request: Request, progress: Progress) -> Sampler:
        """Image to image. As in KSampler, `steps` are all run, however little noise `denoise` adds."""
        from diffusers import AutoPipelineForImage2Image

        whole = min(int(request.steps / request.denoise), _MOST_STEPS)
        strength = min((request.steps + 0.5) / whole, 1)  # diffusers rounds the share of the steps down

        def sample(start: Tensor, view: Window, guide_for: GuideMaker) -> Tensor:
            pipeline = AutoPipelineForImage2Image.from_pipe(self._pipeline)
            return self._run(
                pipeline, request, guide_for, progress, image=start, num_inference_steps=whole, strength=strength
            )

        return sample

    def allowed(self, pixels: Pixels) -> Pixels:
        """The pipelines give latents here, so the safety checker that a model comes with is asked separately."""
        if getattr(self._pipeline, "safety_checker", None) is not None:
            unet = self._pipeline.unet
            _, flagged = self._pipeline.run_safety_checker(2 * to_tensor(pixels)[None] - 1, unet.device, unet.dtype)
            if any(flagged):
                raise QrError("The model's safety checker refused the picture. Change the prompt or the seed.")
        return pixels

    def _run(self, pipeline: Any, request: Request, guide_for: GuideMaker, progress: Progress, **more: Any) -> Tensor:
        from diffusers import EulerDiscreteScheduler

        class Guided(EulerDiscreteScheduler):
            guide: Guide | None = None
            sigmas: Tensor

            def step(self, model_output: Tensor, timestep: Tensor, sample: Tensor, **_: Any) -> tuple[Tensor]:  # type: ignore[override]
                scheduler: Any = super()
                _, clean = scheduler.step(model_output.float(), timestep, sample, return_dict=False)
                sigmas = self.sigmas[scheduler.step_index - 1 :].tolist()
                self.guide = self.guide or guide_for([Level(sigma) for sigma in sigmas[:-1]])
                following = euler_step(self.guide, sample.float(), clean, *sigmas[:2])
                progress(1 - (len(sigmas) - 2) / len(self.guide.levels))
                return (following.to(sample.dtype),)

        # The spacing that ends on almost no noise, which leaves the model a free step.
        pipeline.scheduler = Guided.from_config(pipeline.scheduler.config, timestep_spacing="linspace")
        pipeline.set_progress_bar_config(disable=True)
        return pipeline(
            prompt=request.prompt,
            negative_prompt=request.negative or None,
            guidance_scale=request.cfg,
            generator=torch.Generator().manual_seed(request.seed),
            output_type="latent",
            **more,
        ).images.float()


def vae_codec(vae: Any) -> Codec:
    """For diffusers' `AutoencoderKL`."""
    scale = vae.config.scaling_factor

    def encode(rgb: Tensor) -> Tensor:
        return vae.encode(2 * rgb[None].to(vae.device, vae.dtype) - 1).latent_dist.mode()[0].float() * scale

    def decode(latent: Tensor) -> Tensor:
        return (vae.decode(latent[None].to(vae.device, vae.dtype) / scale).sample[0].float() / 2 + 0.5).clamp(0, 1)

    compression = 2 ** (len(vae.config.block_out_channels) - 1)
    return Codec(torch.no_grad()(encode), torch.no_grad()(decode), decode, compression, vae)


def load_model(source: ModelSource, config: ModelSource | None = None) -> Model:
    """The last model stays loaded. A single file's settings come from the diffusers folder `config`, or the hub."""
    if find_spec("diffusers") is None:
        raise QrError("Dreaming needs diffusers. Install it with: pip install 'comfyui-qr-atelier[dream]'")
    if not isinstance(source, str | os.PathLike):
        raise QrError(f"The model is a {type(source).__name__}. {_KINDS}")
    name, path = os.fspath(source), Path(source).expanduser()
    if name and os.path.lexists(path):
        name = str(path.resolve())
    elif not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name) or path.suffix in (".safetensors", ".ckpt"):
        raise QrError(f"The model {name!r} does not exist. {_KINDS}")
    return _load(name, None if config is None else os.fspath(config))


@lru_cache(maxsize=1)
def _load(name: str, config: str | None) -> Model:
    device = default_device()
    try:
        pipeline = _pipeline(name, config, torch.float16 if device.type == "cuda" else torch.float32)
    except Exception as error:  # the hub, the file formats and diffusers share no base
        reason = (str(error).strip() or type(error).__name__).splitlines()[0][:200]
        raise QrError(f"The model {name!r} could not be loaded ({reason}). {_KINDS}") from error
    if (
        type(pipeline).__name__ not in _FAMILIES
        or pipeline.unet.config.in_channels != pipeline.vae.config.latent_channels
        or "EulerDiscreteScheduler" not in (kind.__name__ for kind in pipeline.scheduler.compatibles)
    ):
        raise QrError(f"The model {name!r} is of a kind that can be guided only in ComfyUI. {_KINDS}")
    pipeline.to(device).vae.to(torch.float32)  # SDXL's VAE overflows in half precision
    return Model(pipeline)


def _pipeline(name: str, config: str | None, dtype: torch.dtype) -> Any:
    import diffusers

    if not Path(name).is_file():
        return diffusers.AutoPipelineForText2Image.from_pretrained(name, torch_dtype=dtype)
    is_xl = False
    if name.endswith(".safetensors"):
        from safetensors import safe_open

        with safe_open(name, "pt") as file:
            is_xl = any(key.startswith("conditioner.embedders.1.") for key in file.keys())  # noqa: SIM118, not a dict
    return getattr(diffusers, _FAMILIES[is_xl]).from_single_file(name, config=config, torch_dtype=dtype)

"""Between the host's models and qrcore's guidance: its VAE as a codec, and its samplers under a guide."""

import copy
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import comfy.model_management
import comfy.model_patcher
import torch
from comfy.model_patcher import ModelPatcher
from comfy.patcher_extension import WrappersMP, add_wrapper
from comfy.sd import VAE
from comfy_api.latest import io
from torch import Tensor

from ..qrcore.diffusion.codec import Codec
from ..qrcore.diffusion.guide import Guide, Level
from ..qrcore.errors import QrError

_KEY = "qr_atelier_guidance"


def vae_input() -> io.Input:
    return io.Vae.Input("vae", tooltip="The model's VAE, through which guidance sees what is being painted.")


def strength_input() -> io.Input:
    return io.Float.Input(
        "strength",
        default=1.0,
        min=0,
        max=1,
        step=0.05,
        optional=True,
        tooltip="The share of each correction that is made. Lower leaves the model freer, and more to the repair.",
    )


def host_codec(model: ModelPatcher, vae: VAE) -> Codec:
    channels = model.get_model_object("latent_format").latent_channels
    if vae.latent_channels != channels:
        raise QrError(
            f"The model's latents have {channels} channels and the VAE's have {vae.latent_channels}. "
            "Wire the VAE that belongs to this model."
        )

    def encode(rgb: Tensor) -> Tensor:
        latent = _beside_the_sampler(vae.encode, rgb.movedim(0, -1)[None])
        return _still(model.model.process_latent_in(latent.float()))[0]

    def decode(latent: Tensor) -> Tensor:
        image = _beside_the_sampler(vae.decode, to_latent(model, latent[None]))
        return image.flatten(0, -4)[0, ..., :3].movedim(-1, 0).float()

    @cache
    def differentiable() -> Any:
        """The host's own weights were made in inference mode, and cannot join a backward pass."""
        dtype = torch.float32 if vae.vae_dtype == torch.float16 else vae.vae_dtype  # gradients overflow in half
        return copy.deepcopy(vae.first_stage_model).requires_grad_(False).to(vae.device, dtype)

    def traced_decode(latent: Tensor) -> Tensor:
        comfy.model_management.throw_exception_if_processing_interrupted()
        network = differentiable()
        image = network.decode(to_latent(model, latent[None]).to(next(network.parameters())))
        return _still(vae.process_output(image.float().clone()))[0, :3]

    return Codec(encode, decode, traced_decode, vae.spacial_compression_encode(), vae)


def to_latent(model: ModelPatcher, latents: Tensor) -> Tensor:
    """A batch from qrcore as a LATENT's samples."""
    is_video = model.get_model_object("latent_format").latent_dimensions == 3
    return model.model.process_latent_out(latents[:, :, None] if is_video else latents)


def from_latent(model: ModelPatcher, samples: Tensor) -> Tensor:
    return _still(model.model.process_latent_in(samples.float()))


def with_guide(model: ModelPatcher, guide_for: Callable[[Sequence[Level], Tensor], Guide]) -> ModelPatcher:
    """A clone that any sampler runs under a new guide, made for that run's levels and a batch shaped as its own."""

    def sample(run: Any, guider: Any, sigmas: Tensor, extra: dict, callback: Any, noise: Tensor, *rest: Any) -> Tensor:
        sampling = guider.inner_model.model_sampling

        def level(sigma: Tensor) -> Level:
            shares = sampling.noise_scaling(sigma.flatten()[0].cpu(), torch.tensor([1.0, 0]), torch.tensor([0, 1.0]))
            return Level(*shares.tolist())

        def before_model(call: Any, inner: Any, conds: list, noisy: Tensor, sigma: Tensor, *more: Any) -> list[Tensor]:
            guide.before_model(_still(noisy), level(sigma))
            return call(inner, conds, noisy, sigma, *more)

        def after_model(args: dict[str, Any]) -> Tensor:
            clean = args["denoised"]
            guided = guide.after_model(_still(args["input"]), _still(clean), level(args["sigma"])).reshape(clean.shape)
            # CFG++ samplers take their noise from the unconditional prediction. Left behind, it would make them
            # add the whole correction again at every step.
            if args["uncond_denoised"] is not None:
                args["uncond_denoised"].add_(guided - clean)
            return guided

        guide = guide_for([level(sigma) for sigma in sigmas[:-1]], _still(noise))
        options = comfy.model_patcher.create_model_options_clone(extra["model_options"])
        add_wrapper(WrappersMP.CALC_COND_BATCH, before_model, options, is_model_options=True)
        comfy.model_patcher.set_model_options_post_cfg_function(options, after_model)
        samples = run(guider, sigmas, extra | {"model_options": options}, callback, noise, *rest)
        return guide.after_sampling(_still(samples)).reshape(samples.shape)

    model = model.clone()
    model.remove_wrappers_with_key(WrappersMP.SAMPLER_SAMPLE, _KEY)  # two guides would pull against each other
    model.add_wrapper_with_key(WrappersMP.SAMPLER_SAMPLE, _KEY, sample)
    return model


def _beside_the_sampler(vae_pass: Callable[[Tensor], Tensor], tensor: Tensor) -> Tensor:
    """Loading the VAE may push a sampler's models off the device, so they are asked for again."""
    comfy.model_management.throw_exception_if_processing_interrupted()
    in_use = comfy.model_management.loaded_models(only_currently_used=True)
    result = vae_pass(tensor)
    comfy.model_management.load_models_gpu(in_use)
    return result


def _still(batch: Tensor) -> Tensor:
    """A view [B, C, H, W]. Models that grew out of video ones keep a time axis, of one frame."""
    if batch.ndim == 5 and batch.shape[2] == 1:
        return batch[:, :, 0]
    if batch.ndim != 4:
        raise QrError(f"The latent has the shape {list(batch.shape)}. Guidance needs still pictures: give one frame.")
    return batch

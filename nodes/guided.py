"""Makes ComfyUI's samplers call a `Guide`."""

from collections.abc import Callable, Sequence
from typing import Any

import comfy.model_patcher
import torch
from comfy.model_patcher import ModelPatcher
from comfy.patcher_extension import WrappersMP, add_wrapper
from comfy_api.latest import io
from torch import Tensor

from ..qrcore.diffusion import Guide, NoiseLevel
from .host_vae import HostVae, still

_KEY = "qr_atelier_guidance"


def model_input() -> io.Input:
    return io.Model.Input("model", tooltip="The diffusion model, with any LoRAs.")


def vae_input() -> io.Input:
    return io.Vae.Input("vae", tooltip="The model's VAE. Guidance uses it to see what the model is painting.")


def with_guide(
    model: ModelPatcher, vae: HostVae, guide_for: Callable[[Sequence[NoiseLevel], Tensor], Guide]
) -> ModelPatcher:
    """A clone of the model that every sampler runs under guidance.

    `guide_for` is called at the start of each run, with its noise levels and a batch in the shape of its latents.
    """

    def sample(run: Any, guider: Any, sigmas: Tensor, extra: dict, callback: Any, noise: Tensor, *rest: Any) -> Tensor:
        with vae.sampling(noise.shape):
            schedule = _Schedule(guider.inner_model.model_sampling, sigmas)
            guide = guide_for(schedule.levels, still(noise))
            hooks = _Hooks(guide, schedule)
            options = comfy.model_patcher.create_model_options_clone(extra["model_options"])
            add_wrapper(WrappersMP.CALC_COND_BATCH, hooks.before_model, options, is_model_options=True)
            comfy.model_patcher.set_model_options_post_cfg_function(options, hooks.after_model)
            samples = run(guider, sigmas, extra | {"model_options": options}, callback, noise, *rest)
            return guide.after_sampling(still(samples)).reshape(samples.shape)

    model = model.clone()
    model.remove_wrappers_with_key(WrappersMP.SAMPLER_SAMPLE, _KEY)  # Two guides would pull against each other.
    model.add_wrapper_with_key(WrappersMP.SAMPLER_SAMPLE, _KEY, sample)
    model.set_additional_models(_KEY, vae.preloaded)
    return model


class _Schedule:
    """Converts the host's sigmas, whose meaning depends on the kind of model, to noise levels."""

    def __init__(self, model_sampling: Any, sigmas: Tensor) -> None:
        self._model_sampling = model_sampling
        starts = sigmas[:-1].float().tolist()
        self.levels = self._convert(starts)
        self._known = dict(zip(starts, self.levels, strict=True))

    def level(self, sigma: Tensor) -> NoiseLevel:
        """The level of one model call. This is the only value that guidance reads from the device in a step."""
        value = sigma.flatten()[0].item()
        return self._known.get(value) or self._convert([value])[0]

    def _convert(self, sigmas: list[float]) -> list[NoiseLevel]:
        # Mixing a noise of (1, 0) into a latent of (0, 1) shows the weight of each.
        noise, latent = torch.eye(2)[:, None].repeat(1, len(sigmas), 1)
        weights = self._model_sampling.noise_scaling(torch.tensor(sigmas), noise, latent)
        return [NoiseLevel(*pair) for pair in weights.tolist()]


class _Hooks:
    """The host's callbacks around each model call."""

    def __init__(self, guide: Guide, schedule: _Schedule) -> None:
        self._guide, self._schedule = guide, schedule
        self._sigma: Tensor | None = None
        self._level = NoiseLevel(0)

    def before_model(self, call: Any, model: Any, conds: list, noisy: Tensor, sigma: Tensor, *rest: Any) -> Any:
        # Patches such as perturbed-attention guidance run the model a second time on the same latent and sigma.
        if self._is_new_call(sigma):
            self._guide.before_model(still(noisy), self._level)
        return call(model, conds, noisy, sigma, *rest)

    def after_model(self, args: dict[str, Any]) -> Tensor:
        self._is_new_call(args["sigma"])
        self._sigma, clean = None, args["denoised"]
        guided = self._guide.after_model(still(args["input"]), still(clean), self._level).reshape(clean.shape)
        # CFG++ samplers take their noise from the unconditional prediction. If that were left unchanged, they would
        # add the whole correction again at every step.
        if args["uncond_denoised"] is not None:
            args["uncond_denoised"].add_(guided - clean)
        return guided

    def _is_new_call(self, sigma: Tensor) -> bool:
        """Whether this is the first hook of a model call. If it is, read the call's noise level."""
        if sigma is self._sigma:
            return False
        self._sigma, self._level = sigma, self._schedule.level(sigma)
        return True

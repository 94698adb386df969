"""Makes ComfyUI's samplers call a `Guide`."""

from collections.abc import Callable, Sequence
from typing import Any

import comfy.model_patcher
import torch
from comfy.model_patcher import ModelPatcher
from comfy.patcher_extension import WrappersMP
from comfy_api.latest import io
from torch import Tensor

from ..qrcore import QrError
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

    was_guided = False

    def sample(run: Any, guider: Any, sigmas: Tensor, extra: dict, callback: Any, noise: Tensor, *rest: Any) -> Tensor:
        nonlocal was_guided
        with vae.sampling(noise.shape):
            schedule = _Schedule(guider.inner_model.model_sampling, sigmas)
            guide = guide_for(schedule.levels, still(noise))
            hooks = _Hooks(guide, schedule, callback)
            # The guider's options are a copy for this run. Our wrapper goes first, so that no cache can skip it.
            wrappers = guider.model_options["transformer_options"]["wrappers"]
            others = wrappers.get(WrappersMP.PREDICT_NOISE, {})
            wrappers[WrappersMP.PREDICT_NOISE] = {_KEY: [hooks.predict], **others}
            options = comfy.model_patcher.create_model_options_clone(extra["model_options"])
            comfy.model_patcher.set_model_options_post_cfg_function(options, hooks.after_cfg)
            try:
                samples = run(guider, sigmas, extra | {"model_options": options}, hooks.after_step, noise, *rest)
            finally:
                wrappers[WrappersMP.PREDICT_NOISE] = others
            was_guided = hooks.has_run or not schedule.levels
            return guide.after_sampling(still(samples)).reshape(samples.shape)

    def require_guidance(run: Any, *args: Any, **kwargs: Any) -> Tensor:
        nonlocal was_guided
        was_guided = False
        samples = run(*args, **kwargs)
        if not was_guided:
            raise QrError(
                "Guidance never ran, so the picture has no code. This guider or sampler bypasses ComfyUI's hooks. "
                "Use one of ComfyUI's own, such as KSampler."
            )
        return samples

    model = model.clone()
    for kind, wrapper in ((WrappersMP.SAMPLER_SAMPLE, sample), (WrappersMP.OUTER_SAMPLE, require_guidance)):
        model.remove_wrappers_with_key(kind, _KEY)  # Two guides would pull against each other.
        model.add_wrapper_with_key(kind, _KEY, wrapper)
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
    """The host's callbacks in one run of a sampler.

    A guide changes the noisy latent in place. Some samplers, such as UniPC, pass the model only a copy of theirs. What
    `before_model` changed is then added to every later copy, and fades with the noise as it would have in the sampler.
    """

    def __init__(self, guide: Guide, schedule: _Schedule, callback: Callable[..., None] | None) -> None:
        self._guide, self._schedule, self._callback = guide, schedule, callback
        self._noisy: Tensor | None = None  # The latent of the last model call.
        self._unconditional: Tensor | None = None
        self._passes_copies: bool | None = None  # This is known after the first step.
        self._carried: Tensor | float = 0  # The changes that the sampler lacks, for a noise of 1.

    @property
    def has_run(self) -> bool:
        return self._noisy is not None

    def predict(self, call: Any, noisy: Tensor, sigma: Tensor, *rest: Any, **keywords: Any) -> Tensor:
        """Wraps the guider's whole prediction, however many models and prompts it combines."""
        level, self._noisy, self._unconditional = self._schedule.level(sigma), noisy, None
        shown = noisy + level.noise * self._carried if self._passes_copies else noisy
        self._guide.before_model(still(shown), level)
        if self._passes_copies and level.noise:
            self._carried = (shown - noisy) / level.noise
        clean = call(shown, sigma, *rest, **keywords)
        guided = self._guide.after_model(still(noisy), still(clean), level).reshape(clean.shape)
        # CFG++ samplers take their noise from the unconditional prediction. If that were left unchanged, they would
        # add the whole correction again at every step.
        if self._unconditional is not None:
            self._unconditional.add_(guided - clean)
        return guided

    def after_cfg(self, args: dict[str, Any]) -> Tensor:
        self._unconditional = args["uncond_denoised"]
        return args["denoised"]

    def after_step(self, step: int, clean: Tensor, latent: Tensor, steps: int) -> None:
        """`latent` is the sampler's own."""
        if self._passes_copies is None:
            self._passes_copies = latent is not self._noisy
        if self._callback:
            self._callback(step, clean, latent, steps)

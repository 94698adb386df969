"""Guided sampling with a diffusers pipeline of Stable Diffusion 1, 2 or XL, for use without ComfyUI."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor

from ..errors import QrError
from ..options.diffusion import MOST_STEPS, Sampling
from ..picture import Pixels
from ..picture.colour import to_tensor
from ..progress import Progress
from .codec import Codec
from .guide import Guide, NoiseLevel, euler_step
from .painting import GuideFactory, Sampler
from .window import Window


class Model:
    """A loaded pipeline. It samples by Euler's method, on the noise schedule that the pipeline came with."""

    def __init__(self, pipeline: Any, schedule_changes: Mapping[str, Any]) -> None:
        self._pipeline = pipeline
        # diffusers would replace the settings that a scheduler left at their defaults with Euler's own defaults.
        self._schedule = {**pipeline.scheduler.config, "_use_default_values": [], **schedule_changes}
        self.codec = vae_codec(pipeline.vae.requires_grad_(False))

    def size(self, sampling: Sampling) -> tuple[int, int]:
        """The width and height that were asked for, or else the size that the model was trained at."""
        trained_side = self._pipeline.unet.config.sample_size * self.codec.compression
        return sampling.width or trained_side, sampling.height or trained_side

    def text_to_latent(self, prompt: str, sampling: Sampling, guide_for: GuideFactory, progress: Progress) -> Tensor:
        """Sample one latent from pure noise."""
        width, height = self.size(sampling)
        arguments = {"num_inference_steps": sampling.steps, "width": width, "height": height}
        return self._run(self._pipeline, prompt, sampling, guide_for, progress, arguments)[0]

    def sampler(self, prompt: str, sampling: Sampling, progress: Progress) -> Sampler:
        """Image to image. As in ComfyUI's KSampler, all the steps are run, however little noise `denoise` adds."""
        from diffusers import AutoPipelineForImage2Image

        whole_run = min(round(sampling.steps / sampling.denoise), MOST_STEPS)
        strength = min((sampling.steps + 0.5) / whole_run, 1)  # diffusers rounds the number of steps down.

        def sample(start: Tensor, view: Window, guide_for: GuideFactory) -> Tensor:
            pipeline = AutoPipelineForImage2Image.from_pipe(self._pipeline)
            arguments = {"image": start, "num_inference_steps": whole_run, "strength": strength}
            return self._run(pipeline, prompt, sampling, guide_for, progress, arguments)

        return sample

    def require_safe(self, pixels: Pixels) -> None:
        """Run the model's safety checker, if it has one. diffusers skips it when it is asked for latents."""
        if getattr(self._pipeline, "safety_checker", None) is not None:
            unet = self._pipeline.unet
            _, flagged = self._pipeline.run_safety_checker(2 * to_tensor(pixels)[None] - 1, unet.device, unet.dtype)
            if any(flagged):
                raise QrError("The model's safety checker refused the picture. Change the prompt or the seed.")

    def _spacing(self, sampling: Sampling) -> str:
        # A single step with leading or linspace spacing is at the last timestep, where there is no noise to remove.
        if sampling.steps == 1:
            return "trailing"
        return sampling.spacing or self._schedule.get("timestep_spacing", "linspace")

    def _run(
        self,
        pipeline: Any,
        prompt: str,
        sampling: Sampling,
        guide_for: GuideFactory,
        progress: Progress,
        arguments: Mapping[str, Any],
    ) -> Tensor:
        from diffusers import EulerDiscreteScheduler

        class GuidedScheduler(EulerDiscreteScheduler):
            guide: Guide | None = None
            sigmas: Tensor

            def step(self, model_output: Tensor, timestep: Tensor, sample: Tensor, **_: Any) -> tuple[Tensor]:  # type: ignore[override]
                scheduler: Any = super()
                _, clean = scheduler.step(model_output.float(), timestep, sample, return_dict=False)
                sigmas = self.sigmas[scheduler.step_index - 1 :].tolist()
                self.guide = self.guide or guide_for([NoiseLevel(sigma) for sigma in sigmas[:-1]])
                next_sample = euler_step(self.guide, sample.float(), clean, *sigmas[:2])
                progress(1 - (len(sigmas) - 2) / len(self.guide.levels))
                return (next_sample.to(sample.dtype),)

        pipeline.scheduler = GuidedScheduler.from_config(self._schedule, timestep_spacing=self._spacing(sampling))
        pipeline.set_progress_bar_config(disable=True)
        return pipeline(
            prompt=prompt,
            negative_prompt=sampling.negative or None,
            guidance_scale=sampling.cfg,
            generator=torch.Generator().manual_seed(sampling.seed),
            output_type="latent",
            **arguments,
        ).images.float()


def vae_codec(vae: Any) -> Codec:
    """The codec of diffusers' `AutoencoderKL`."""
    scale = vae.config.scaling_factor

    def encode(rgb: Tensor) -> Tensor:
        return vae.encode(2 * rgb[None].to(vae.device, vae.dtype) - 1).latent_dist.mode()[0].float() * scale

    def decode(latent: Tensor) -> Tensor:
        return (vae.decode(latent[None].to(vae.device, vae.dtype) / scale).sample[0].float() / 2 + 0.5).clamp(0, 1)

    compression = 2 ** (len(vae.config.block_out_channels) - 1)
    return Codec(torch.no_grad()(encode), torch.no_grad()(decode), decode, compression, vae)

"""The GladDenoiseSampler node."""

from collections.abc import Sequence
from functools import cache, partial
from typing import Any

import comfy.sample
import comfy.samplers
import comfy.utils
import latent_preview
import torch
import torch.nn.functional as F
from comfy.model_patcher import ModelPatcher
from comfy.sd import VAE
from comfy_api.latest import io
from torch import Tensor

from ..qrcore.diffusion.paper import DELTA, RATE
from ..qrcore.diffusion.sampling import DENOISE, MODES, MOST_SEED, Guidance, GuideMaker, finish, paint
from ..qrcore.diffusion.window import Window
from ..qrcore.symbol.code import Code
from .guided import from_latent, host_codec, strength_input, to_latent, vae_input, with_guide
from .host import from_image, host_device, matched, status, to_image, with_progress
from .inputs import CATEGORY, advanced, code_input, only_for


class GladDenoiseSampler(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="GladDenoiseSampler",
            display_name="QR Glad Denoise Sampler",
            category=CATEGORY,
            description="Repaints a picture with your diffusion model, steered so that it scans, "
            "and checks the result with real decoders.",
            inputs=[
                io.Model.Input("model", tooltip="The diffusion model, with any LoRAs."),
                io.Conditioning.Input("positive", tooltip="What the picture shows, with any ControlNets."),
                io.Conditioning.Input("negative", tooltip="What it should not show."),
                vae_input(),
                io.Image.Input("image", tooltip="The fitted picture from QArt Solver, as it is, edited or upscaled."),
                code_input(),
                io.Int.Input(
                    "seed", default=0, min=0, max=MOST_SEED, control_after_generate=True, tooltip="Of the noise."
                ),
                io.Int.Input("steps", default=20, min=1, max=10000, tooltip="Denoising steps, as in KSampler."),
                io.Float.Input(
                    "cfg",
                    default=7.0,
                    min=0,
                    max=100,
                    step=0.1,
                    round=0.01,
                    tooltip="How closely to follow the prompt.",
                ),
                io.Combo.Input("sampler_name", options=comfy.samplers.KSampler.SAMPLERS, tooltip="As in KSampler."),
                io.Combo.Input("scheduler", options=comfy.samplers.KSampler.SCHEDULERS, tooltip="As in KSampler."),
                io.Float.Input(
                    "denoise",
                    default=DENOISE,
                    min=0,
                    max=1,
                    step=0.01,
                    tooltip="Higher lets the model rebuild more of the scene around the code; lower keeps the picture.",
                ),
                io.Combo.Input(
                    "mode",
                    options=list(MODES),
                    tooltip="fast: steers by the scanner model. paper: GladCoder as published, which goes back "
                    "through the VAE at every step and needs several times the time and memory.",
                ),
                advanced(strength_input()),
                _for_paper(io.Int, "delta", DELTA, 127, 1, "how far from mid-grey a module must be, in levels of 255."),
                _for_paper(io.Float, "rate", RATE, 1, 0.001, "the size of each gradient step."),
            ],
            outputs=[
                io.Image.Output("image", tooltip="The picture QR code, read by real decoders."),
                io.Latent.Output("latent", tooltip="What the model painted, before the pixel repair. It may not scan."),
            ],
        )

    @classmethod
    def execute(
        cls,
        model: ModelPatcher,
        positive: list,
        negative: list,
        vae: VAE,
        image: Tensor,
        code: list[Code],
        seed: int,
        mode: str,
        strength: float = 1.0,
        delta: float = DELTA,
        rate: float = RATE,
        **widgets: Any,
    ) -> io.NodeOutput:
        guidance, codec = Guidance(mode, strength, delta, rate), host_codec(model, vae)
        rows = matched(image=from_image(image), code=code)
        preview = latent_preview.prepare_callback(model, widgets["steps"] * len(rows))

        def sample(index: int, start: Tensor, view: Window, guide_for: GuideMaker) -> Tensor:
            latent = to_latent(model, start)
            samples = comfy.sample.sample(
                with_guide(model, lambda levels, _: guide_for(levels)),
                comfy.sample.prepare_noise(latent, seed, [index]),
                **_for_window(view, index, positive=positive, negative=negative),
                latent_image=latent,
                callback=lambda step, clean, noisy, steps: preview(
                    index * steps + step, clean, noisy, steps * len(rows)
                ),
                disable_pbar=not comfy.utils.PROGRESS_BAR_ENABLED,
                seed=(seed + index) % (MOST_SEED + 1),
                **widgets,
            )
            return from_latent(model, samples)

        paintings = [
            (paint(pixels, one, codec, partial(sample, index), guidance),) for index, (pixels, one) in enumerate(rows)
        ]
        pictures, notes = zip(
            *(finish(one, host_device(), step) for one, step in with_progress(paintings)), strict=True
        )
        latents = _stacked([one.latent for (one,) in paintings])
        return io.NodeOutput(to_image(pictures), {"samples": to_latent(model, latents)}, ui=status(*notes))


def _for_paper(kind: Any, name: str, default: float, most: float, step: float, tooltip: str) -> io.Input:
    return only_for(
        "mode",
        ["paper"],
        kind.Input(
            name, default=default, min=0, max=most, step=step, optional=True, tooltip=f"In paper mode: {tooltip}"
        ),
    )


def _for_window(view: Window, index: int, **conditionings: list) -> dict[str, list]:
    """One picture's conditioning. The host would stretch a hint or a mask of the canvas over the window."""

    def pick(batch: Tensor) -> Tensor:
        return batch[index % len(batch)][None]

    def cut(maps: Tensor) -> Tensor:
        channels = pick(maps)[0].float().cpu().numpy()
        return torch.stack([torch.from_numpy(view.cut(channel)) for channel in channels])[None]

    @cache  # the host batches the two prompts only while they share one object
    def control(original: Any) -> Any:
        if original is None:
            return None
        moved = original.copy()
        moved.cond_hint_original = cut(original.cond_hint_original)
        return moved.set_previous_controlnet(control(original.previous_controlnet))

    def changed(extras: dict[str, Any]) -> dict[str, Any]:
        changes: dict[str, Any] = {
            "control": control,
            "mask": lambda mask: cut(mask[:, None])[:, 0],
            "pooled_output": pick,
        }
        return extras | {key: change(extras[key]) for key, change in changes.items() if extras.get(key) is not None}

    return {
        name: [[pick(prompt), changed(extras)] for prompt, extras in parts] for name, parts in conditionings.items()
    }


def _stacked(latents: Sequence[Tensor]) -> Tensor:
    """The windows of posters may differ in size."""
    height, width = (max(latent.shape[axis] for latent in latents) for axis in (1, 2))
    return torch.stack([F.pad(one, (0, width - one.shape[2], 0, height - one.shape[1])) for one in latents])

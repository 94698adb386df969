"""The GladDenoiseSampler node."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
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

from ..qrcore import Result
from ..qrcore.diffusion import GuideFactory, Window, finish, paint
from ..qrcore.options.declare import options_of
from ..qrcore.options.diffusion import MOST_SEED, PAINTED_LOOK, PAINTED_LOOK_OPTIONS, Guidance, Sampling
from .codes import Codes
from .guided import model_input, vae_input, with_guide
from .host import drawn_status, host_device, status, with_progress
from .host_vae import HostVae
from .inputs import CATEGORY, QrCode, advanced, code_input, only_for, output
from .tensors import from_image, matched, to_image
from .widgets import from_widgets, widget, widgets
from .windowed import WindowCropper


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
                model_input(),
                io.Conditioning.Input("positive", tooltip="What the picture shows, with any ControlNets."),
                io.Conditioning.Input("negative", tooltip="What it should not show."),
                vae_input(),
                io.Image.Input("image", tooltip="The fitted picture from QArt Solver, as it is, edited or upscaled."),
                code_input(),
                *_ksampler_widgets(),
                *widgets(Guidance, "mode"),
                *map(advanced, widgets(Guidance, "strength", optional=True)),
                *(only_for("mode", ["paper"], one) for one in widgets(Guidance, "delta", "rate", optional=True)),
                *(advanced(widget(option, optional=True)) for option in PAINTED_LOOK_OPTIONS),
            ],
            outputs=[
                output(io.Image, "image", tooltip="The picture QR code, read by real decoders."),
                output(
                    io.Latent, "latent", tooltip="What the model painted, before the pixel repair. It may not scan."
                ),
                output(QrCode, "code", tooltip="The code as it was drawn, for QR Decode Check and QR Save."),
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
        code: Codes,
        seed: int,
        dots: str = PAINTED_LOOK.dots,
        finders: str = PAINTED_LOOK.finders,
        **values: Any,
    ) -> io.NodeOutput:
        guidance, look = from_widgets(Guidance, values), replace(PAINTED_LOOK, dots=dots, finders=finders)
        settings = {name: values[name] for name in ("steps", "cfg", "sampler_name", "scheduler", "denoise")}
        host_vae, rows = HostVae(model, vae), matched(image=from_image(image), code=list(code))
        codec, preview = host_vae.codec(), latent_preview.prepare_callback(model, settings["steps"] * len(rows))

        def sample(index: int, start: Tensor, view: Window, guide_for: GuideFactory) -> Tensor:
            cropper, latent = WindowCropper(view, index, vae), host_vae.to_samples(start)
            samples = comfy.sample.sample(
                with_guide(cropper.model(model), host_vae, lambda levels, _: guide_for(levels)),
                comfy.sample.prepare_noise(latent, seed, [index]),
                **cropper.conditionings(positive=positive, negative=negative),
                latent_image=latent,
                callback=lambda step, clean, noisy, steps: preview(
                    index * steps + step, clean, noisy, steps * len(rows)
                ),
                disable_pbar=not comfy.utils.PROGRESS_BAR_ENABLED,
                seed=(seed + index) % (MOST_SEED + 1),
                **settings,
            )
            return host_vae.from_samples(samples)

        paintings = [
            paint(pixels, one, codec, partial(sample, index), guidance) for index, (pixels, one) in enumerate(rows)
        ]
        results = [
            Result.of(finish(one, look, host_device(), step)) for one, step in with_progress(list(zip(paintings)))
        ]
        return io.NodeOutput(
            to_image([result.pixels for result in results]),
            {"samples": host_vae.to_samples(_stacked([one.latent for one in paintings]))},
            Codes(results),
            ui=status(*drawn_status(code, results)),
        )


def _ksampler_widgets() -> list[io.Input]:
    """These have KSampler's ranges, which are wider than those of `qrcore.dream`."""
    samplers, denoise = comfy.samplers.KSampler, options_of(Sampling)["denoise"]
    return [
        io.Int.Input("seed", default=0, min=0, max=MOST_SEED, control_after_generate=True, tooltip="As in KSampler."),
        io.Int.Input("steps", default=Sampling.steps, min=1, max=10000, tooltip="As in KSampler."),
        io.Float.Input("cfg", default=Sampling.cfg, min=0, max=100, step=0.1, round=0.01, tooltip="As in KSampler."),
        io.Combo.Input("sampler_name", options=samplers.SAMPLERS, tooltip="As in KSampler."),
        io.Combo.Input("scheduler", options=samplers.SCHEDULERS, tooltip="As in KSampler."),
        widget(replace(denoise, limits=(0.0, 1.0), step=0.01)),
    ]


def _stacked(latents: Sequence[Tensor]) -> Tensor:
    """One batch, padded right and below, because the windows of posters may differ in size."""
    height, width = (max(latent.shape[axis] for latent in latents) for axis in (1, 2))
    return torch.stack([F.pad(one, (0, width - one.shape[2], 0, height - one.shape[1])) for one in latents])

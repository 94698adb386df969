"""ComfyUI's VAE as a `Codec` that can run in the middle of sampling.

`VAE.decode` and `VAE.encode` ask the host to load the VAE on every call, which takes longer on a GPU than the pass
itself. A guided model therefore loads the VAE along with itself, and guidance calls the network directly. It goes
through the host only when memory is short, and reloads the sampler's models only if the host evicted one of them.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import folder_paths
import torch
from comfy import model_management
from comfy.model_patcher import ModelPatcher
from comfy.sd import VAE
from comfy.taesd.taesd import TAESD
from torch import Tensor

from ..qrcore import QrError
from ..qrcore.diffusion import Codec

_BACKWARD_MEMORY = 3  # A decode with its gradient needs about this many times the host's estimate for a decode.


@dataclass
class _Run:
    """One run of a sampler."""

    models: list[ModelPatcher]  # The denoiser, its ControlNets and whatever else the sampler needs loaded.
    memory: float  # The bytes that the denoiser needs to work in.
    network: Any = None  # The copy of the VAE that paper mode backpropagates through.


class HostVae:
    def __init__(self, model: ModelPatcher, vae: VAE) -> None:
        self._model, self._vae, self._format = model, vae, model.get_model_object("latent_format")
        self._run: _Run | None = None
        if vae.latent_channels != self._format.latent_channels:
            raise QrError(
                f"The model's latents have {self._format.latent_channels} channels and the VAE's have "
                f"{vae.latent_channels}. Wire the VAE that belongs to this model."
            )
        # Some video VAEs and those of other packs need steps that only their own `encode` and `decode` know.
        self._is_plain = (
            type(vae) is VAE
            and vae.device == model.load_device
            and vae.latent_dim == self._format.latent_dimensions
            and not vae.disable_offload
            and getattr(vae, "format_encoded", None) is None
        )

    @property
    def preloaded(self) -> list[ModelPatcher]:
        """What the host should load together with the denoiser."""
        return [self._vae.patcher] if self._is_plain else []

    def codec(self) -> Codec:
        compression = self._vae.spacial_compression_encode()
        preview = _preview_decoder(self._format, self._model.load_device)
        return Codec(self._encode, self._decode, self._differentiable_decode, compression, self._vae, preview)

    def to_samples(self, latents: Tensor) -> Tensor:
        """A batch of qrcore's latents as the samples of a LATENT."""
        return self._model.model.process_latent_out(self._with_frames(latents))

    def from_samples(self, samples: Tensor) -> Tensor:
        return still(self._model.model.process_latent_in(samples.float()))

    @contextmanager
    def sampling(self, latent_shape: Sequence[int]) -> Iterator[None]:
        """Enter this once the host has loaded the sampler's models, for the length of its run."""
        memory = self._model.memory_required([2 * latent_shape[0], *latent_shape[1:]])
        in_use = model_management.loaded_models(only_currently_used=True)
        self._run = _Run([one for one in in_use if not one.is_clone(self._vae.patcher)], memory)
        try:
            yield
        finally:
            had_copy, self._run = self._run.network is not None, None
            if had_copy:
                model_management.soft_empty_cache()

    def _with_frames(self, latents: Tensor) -> Tensor:
        return latents[:, :, None] if self._format.latent_dimensions == 3 else latents

    def _encode(self, rgb: Tensor) -> Tensor:
        vae = self._vae
        image = rgb[None, :, None] if vae.latent_dim == 3 else rgb[None]
        samples = self._pass(
            lambda: vae.first_stage_model.encode(vae.process_input(image).to(vae.device, vae.vae_dtype)),
            lambda: vae.encode(rgb.movedim(0, -1)[None]),
            vae.memory_used_encode(image.shape, vae.vae_dtype),
        )
        return self.from_samples(samples)[0]

    def _decode(self, latent: Tensor) -> Tensor:
        vae, samples = self._vae, self.to_samples(latent[None])
        image = self._pass(
            lambda: self._decode_with(vae.first_stage_model, samples.to(vae.device, vae.vae_dtype)),
            lambda: vae.decode(samples).flatten(0, -4)[0].movedim(-1, 0),
            vae.memory_used_decode(samples.shape, vae.vae_dtype),
        )
        return image[:3].float()

    def _decode_with(self, network: Any, samples: Tensor) -> Tensor:
        # `process_output` works in place, which autograd allows only on a copy.
        return still(self._vae.process_output(network.decode(samples).float().clone()))[0, :3]

    def _pass(self, directly: Callable[[], Tensor], through_host: Callable[[], Tensor], memory: float) -> Tensor:
        model_management.throw_exception_if_processing_interrupted()
        if self._run is None:
            return through_host()
        is_loaded = any(map(self._vae.patcher.is_clone, model_management.loaded_models()))
        if self._is_plain and is_loaded and self._free_memory() > memory:
            with suppress(model_management.OOM_EXCEPTION):
                return directly()
        with _kept_loaded(self._run):
            return through_host()  # The host makes room, and works in tiles if that is not enough.

    def _free_memory(self) -> float:
        """The patcher also counts what the host can free on demand. Hosts that cannot do so lack its method."""
        return getattr(self._vae.patcher, "get_free_memory", model_management.get_free_memory)(self._vae.device)

    def _differentiable_decode(self, latent: Tensor) -> Tensor:
        model_management.throw_exception_if_processing_interrupted()
        assert self._run is not None, "Gradients are taken only while sampling."
        # Some formats hold tensors that were made in inference mode. Autograd accepts only a copy of those.
        vae, samples = self._vae, deepcopy(self._format).process_out(self._with_frames(latent[None]))
        dtype = torch.float32 if vae.vae_dtype == torch.float16 else vae.vae_dtype  # Gradients overflow in float16.
        if self._run.network is None:
            # The host's weights were made in inference mode, so a backward pass needs a copy. It must be built from
            # the values: a deep copy would share the host's raw VRAM pointers, and crash the host by freeing them.
            weights = {name: value.detach().to("cpu", copy=True) for name, value in vae.get_sd().items()}
            needed = sum(value.numel() for value in weights.values()) * dtype.itemsize
            self._run.memory += needed + _BACKWARD_MEMORY * vae.memory_used_decode(samples.shape, dtype)
            model_management.load_models_gpu(self._run.models, memory_required=self._run.memory)
            copy = VAE(sd=weights, dtype=dtype)
            self._run.network = copy.first_stage_model.requires_grad_(False).to(vae.device, dtype)
        return self._decode_with(self._run.network, samples.to(vae.device, dtype))


def still(batch: Tensor) -> Tensor:
    """A view [B, C, H, W] of a batch. Image models that derive from video models have a time axis of one frame."""
    if batch.ndim == 5 and batch.shape[2] == 1:
        return batch[:, :, 0]
    if batch.ndim != 4:
        raise QrError(f"The latent has the shape {list(batch.shape)}. Guidance needs still pictures: give one frame.")
    return batch


@contextmanager
def _kept_loaded(run: _Run) -> Iterator[None]:
    """Restore the sampler's models after a call that may evict them."""
    sizes = [model.loaded_size() for model in run.models]
    yield
    loaded = model_management.loaded_models()
    if any(model not in loaded or model.loaded_size() < size for model, size in zip(run.models, sizes, strict=True)):
        # All are named so that the host evicts none of them to make room. It moves only the weights that are missing.
        model_management.load_models_gpu(run.models, memory_required=run.memory)
    # Loading the VAE clears these flags, and the host's ControlNets rely on them when they run a VAE themselves.
    for entry in model_management.current_loaded_models:
        entry.currently_used |= entry.model in run.models


def _preview_decoder(latent_format: Any, device: torch.device) -> Callable[[Tensor], Tensor] | None:
    """The TAESD decoder that the host uses for this model's previews, if it is installed in models/vae_approx."""
    prefix = latent_format.taesd_decoder_name or ""
    names = [name for name in folder_paths.get_filename_list("vae_approx") if name.startswith(f"{prefix}.")]
    if not prefix.endswith("_decoder") or not names:  # The other names are tiny video VAEs, of another architecture.
        return None
    path = folder_paths.get_full_path("vae_approx", names[0])
    network = TAESD(None, path, latent_channels=latent_format.latent_channels).to(device)
    return lambda latent: network.decode(latent[None].to(device))[0] / 2 + 0.5

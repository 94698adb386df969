"""Crops a sampler's spatial inputs to the window that the model is shown.

Hints, masks, references and inpainting pictures cover the whole canvas. The host would stretch them over the window.
"""

from functools import cache
from math import isclose
from typing import Any

import torch
from comfy.model_patcher import ModelPatcher
from comfy.sd import VAE
from torch import Tensor

from ..qrcore.diffusion import Window

_AREA_UNIT = 8  # The host measures a conditioning's area in units of this many pixels.
# A reference shows the canvas if their aspect ratios agree this closely. Edit models round it to a size that they know.
_SAME_SHAPE = 0.1
# These are matched by name, because the host does not load their module under a name that can be imported.
_CONTROL_PATCHES = ("DiffSynthCnetPatch", "ZImageControlPatch")


class WindowCropper:
    """Takes the picture `index` of each batch, and crops it to `view`."""

    def __init__(self, view: Window, index: int, vae: VAE) -> None:
        self._view, self._index, self._vae = view, index, vae

    def conditionings(self, **conditionings: list) -> dict[str, list]:
        @cache  # The host batches the two prompts only if they share one ControlNet object.
        def control(original: Any) -> Any:
            if original is None:
                return None
            cropped = original.copy()
            cropped.cond_hint_original = self._maps(original.cond_hint_original)
            cropped.extra_concat_orig = [self._maps(mask) for mask in original.extra_concat_orig]
            return cropped.set_previous_controlnet(control(original.previous_controlnet))

        reference = cache(self._reference)
        changes: dict[str, Any] = {
            "control": control,
            "mask": self._maps,
            "concat_mask": self._maps,
            "concat_latent_image": cache(self._latent),
            "reference_latents": lambda references: list(map(reference, references)),
            "pooled_output": self._pick,
        }

        def cropped(extras: dict[str, Any]) -> dict[str, Any]:
            extras = self._area_as_mask(extras)
            return extras | {key: crop(extras[key]) for key, crop in changes.items() if extras.get(key) is not None}

        return {
            name: [[self._pick(prompt), cropped(extras)] for prompt, extras in parts]
            for name, parts in conditionings.items()
        }

    def model(self, model: ModelPatcher) -> ModelPatcher:
        """A clone in which the ControlNets that patch the model itself (Qwen-Image, Z-Image) have cropped hints."""

        @cache  # Z-Image registers one patch, with its state, under two names.
        def cropped(patch: Any) -> Any:
            pictures = {
                name: None if image is None else self._maps(image.movedim(-1, 1)).movedim(1, -1)
                for name, image in vars(patch).items()
                if name in ("image", "inpaint_image")
            }
            mask = None if patch.mask is None else self._maps(patch.mask)
            return type(patch)(patch.model_patch, patch.vae, strength=patch.strength, mask=mask, **pictures)

        model = model.clone()
        for patches in model.model_options["transformer_options"].get("patches", {}).values():
            patches[:] = [cropped(patch) if type(patch).__name__ in _CONTROL_PATCHES else patch for patch in patches]
        return model

    def _pick(self, batch: Tensor) -> Tensor:
        return batch[self._index % len(batch)][None]

    def _maps(self, batch: Tensor) -> Tensor:
        """Crop a batch of any shape whose last two axes are height and width."""
        maps = self._pick(batch if batch.ndim > 2 else batch[None])
        if self._view.is_whole_canvas:
            return maps
        planes = maps.flatten(0, -3).float().cpu().numpy()
        cropped = torch.stack([torch.from_numpy(self._view.cut(plane)) for plane in planes])
        return cropped.reshape(*maps.shape[:-2], *cropped.shape[-2:])

    def _latent(self, samples: Tensor) -> Tensor:
        """Crop in pixels, because the window need not start on a latent cell, and latents do not rescale well."""
        if self._view.is_whole_canvas:
            return self._pick(samples)
        image = self._vae.decode(self._pick(samples)).flatten(0, -4)
        return self._vae.encode(self._maps(image[:1].movedim(-1, 1)).movedim(1, -1))

    def _reference(self, samples: Tensor) -> Tensor:
        """An edit model's reference. One of another shape shows something else, such as a style, and stays whole."""
        (rows, columns), (width, height) = samples.shape[-2:], self._view.code.frame.size
        shows_canvas = isclose(columns / rows, width / height, rel_tol=_SAME_SHAPE)
        return self._latent(samples) if shows_canvas else self._pick(samples)

    def _area_as_mask(self, extras: dict[str, Any]) -> dict[str, Any]:
        """Replace a conditioning's rectangle, which may lie partly or wholly outside the window, by a mask."""
        if "area" not in extras or self._view.is_whole_canvas:
            return extras
        area, (width, height) = extras["area"], self._view.code.frame.size
        mask = self._pick(extras["mask"]) if "mask" in extras else torch.ones(1, height, width)
        rows, columns = mask.shape[-2:]
        units = (
            (rows, columns) if area[0] == "percentage" else (_AREA_UNIT * rows / height, _AREA_UNIT * columns / width)
        )
        down, across, top, left = (round(value * unit) for value, unit in zip(area[-4:], units * 2, strict=True))
        inside = torch.zeros_like(mask)
        inside[..., top : top + down, left : left + across] = 1
        return {key: value for key, value in extras.items() if key != "area"} | {"mask": mask * inside}

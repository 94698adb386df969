"""The hooks through which a sampler is guided. They are scheduled by noise level, so any sampler can call them."""

from collections.abc import Sequence
from dataclasses import dataclass

from torch import Tensor

_TOLERANCE = 1e-3  # Samplers convert sigma to a logarithm and back, so equal levels differ by rounding errors.


@dataclass(frozen=True)
class NoiseLevel:
    """A noisy latent is `signal` times the clean latent plus `noise` times unit noise."""

    noise: float
    signal: float = 1

    @property
    def ratio(self) -> float:
        """The noise-to-signal ratio. Unlike sigma, it means the same for diffusion models and flow models."""
        return self.noise / max(self.signal, 1e-6)


class Guide:
    """Guides one run of a sampler, whose steps start at `levels`. This base class changes nothing.

    A guide may change the `noisy` latent in place, because that is the only way to reach a sampler's own state.
    """

    def __init__(self, levels: Sequence[NoiseLevel]) -> None:
        self.levels = levels

    def before_model(self, noisy: Tensor, level: NoiseLevel) -> None:
        """Called with each batch of latents that the model is about to denoise."""

    def after_model(self, noisy: Tensor, clean: Tensor, level: NoiseLevel) -> Tensor:
        """Return the prediction that the sampler should use in place of the model's `clean`."""
        return clean

    def after_sampling(self, latent: Tensor) -> Tensor:
        """Return the latent that the run should end on."""
        return latent

    def step_at(self, level: NoiseLevel) -> int:
        """The step that a model call belongs to. Some samplers call the model more than once in a step."""
        return max(sum(start.ratio >= level.ratio * (1 - _TOLERANCE) for start in self.levels) - 1, 0)

    def starts_step(self, level: NoiseLevel) -> bool:
        """Whether a model call is at the start of its step, and not part-way through it."""
        return level.ratio >= self.levels[self.step_at(level)].ratio * (1 - _TOLERANCE)


def euler_step(guide: Guide, noisy: Tensor, clean: Tensor, sigma: float, next_sigma: float) -> Tensor:
    """One guided Euler step from the model's prediction `clean`, for a caller that runs its own sampling loop."""
    noisy = noisy.clone()
    clean = guide.after_model(noisy, clean, NoiseLevel(sigma))
    noisy = clean.lerp(noisy, next_sigma / sigma)
    if not next_sigma:
        return guide.after_sampling(noisy)
    guide.before_model(noisy, NoiseLevel(next_sigma))
    return noisy

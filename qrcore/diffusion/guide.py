"""What a sampler calls to be guided. Any sampler can, whatever its steps, since all is scheduled by noise level."""

from collections.abc import Sequence
from dataclasses import dataclass

from torch import Tensor

_SAME_LEVEL = 1e-3  # samplers pass a level through a logarithm and back


@dataclass(frozen=True)
class Level:
    """A noisy latent is `signal` x the clean one + `noise` x unit noise."""

    noise: float
    signal: float = 1

    @property
    def ratio(self) -> float:
        """Noise to signal, which means the same for every family of model."""
        return self.noise / max(self.signal, 1e-6)


class Guide:
    """One run of a sampler over a batch, whose steps start at `levels`. This one changes nothing.

    A guide may move the `noisy` latent in place, which is the only way to move a sampler's own state.
    """

    def __init__(self, levels: Sequence[Level]) -> None:
        self.levels = levels

    def before_model(self, noisy: Tensor, level: Level) -> None:
        """Called with each latent that the model is about to see."""

    def after_model(self, noisy: Tensor, clean: Tensor, level: Level) -> Tensor:
        """The prediction that the sampler should use in place of the model's `clean`."""
        return clean

    def after_sampling(self, latent: Tensor) -> Tensor:
        return latent

    def step_at(self, level: Level) -> int:
        """The step that a call falls in: some samplers call the model again within a step, or at its end."""
        return max(sum(start.ratio >= level.ratio * (1 - _SAME_LEVEL) for start in self.levels) - 1, 0)

    def starts_step(self, level: Level) -> bool:
        return level.ratio >= self.levels[self.step_at(level)].ratio * (1 - _SAME_LEVEL)


def euler_step(guide: Guide, noisy: Tensor, clean: Tensor, sigma: float, following: float) -> Tensor:
    """For a caller that owns its loop: from the model's prediction at `sigma` to the latent that it sees next."""
    noisy = noisy.clone()
    clean = guide.after_model(noisy, clean, Level(sigma))
    noisy = clean.lerp(noisy, following / sigma)
    if following:
        guide.before_model(noisy, Level(following))
    return noisy if following else guide.after_sampling(noisy)

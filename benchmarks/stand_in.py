"""A stand-in for a trained denoiser. It resists guidance, and uses Stable Diffusion 1.5's noise schedule.

It is the ideal denoiser for latents that lie within about `spread` of the starting latent, and it knows the noise that
was added. Without guidance it returns the starting latent exactly. At noise `sigma` it keeps only
spread^2 / (spread^2 + sigma^2) of what guidance has added. It never makes a change look natural, as a trained one can.
"""

from itertools import pairwise

import numpy as np
import torch

from qrcore.diffusion.guide import NoiseLevel, euler_step
from qrcore.diffusion.painting import Sampler
from qrcore.options.diffusion import Sampling


def sigmas(steps: int, denoise: float = Sampling.denoise) -> list[float]:
    """The sigmas of KSampler's `normal` scheduler."""
    kept = np.cumprod(1 - np.linspace(0.00085**0.5, 0.012**0.5, 1000) ** 2)
    times = np.linspace(999, 0, int(steps / denoise))[-steps:]
    return [*np.interp(times, np.arange(1000), np.sqrt(1 / kept - 1)).tolist(), 0.0]


def resisting(steps: int, denoise: float = Sampling.denoise, spread: float = 0.3) -> Sampler:
    schedule = sigmas(steps, denoise)

    def sample(start, view, guide_for):
        guide = guide_for([NoiseLevel(sigma) for sigma in schedule[:-1]])
        noise = torch.randn(start.shape, generator=torch.Generator().manual_seed(0)).to(start)
        noisy = start + schedule[0] * noise
        for sigma, next_sigma in pairwise(schedule):
            clean = start + spread**2 / (spread**2 + sigma**2) * (noisy - sigma * noise - start)
            noisy = euler_step(guide, noisy, clean, sigma, next_sigma)
        return noisy

    return sample

"""A stand-in for a trained denoiser, which resists guidance, on Stable Diffusion 1.5's noise schedule.

It is the ideal denoiser for latents that are the starting one give or take `spread`, and it knows the noise that was
added. Unguided, it gives back the starting latent exactly. Whatever guidance adds, it pulls back: at noise `sigma` it
keeps spread^2 / (spread^2 + sigma^2) of it. Unlike a trained model it never makes a change look natural.
"""

from itertools import pairwise

import numpy as np
import torch

from qrcore.diffusion.guide import Level, euler_step
from qrcore.diffusion.sampling import DENOISE, Sampler


def sigmas(steps: int, denoise: float = DENOISE) -> list[float]:
    """As KSampler's `normal` scheduler."""
    kept = np.cumprod(1 - np.linspace(0.00085**0.5, 0.012**0.5, 1000) ** 2)
    times = np.linspace(999, 0, int(steps / denoise))[-steps:]
    return [*np.interp(times, np.arange(1000), np.sqrt(1 / kept - 1)).tolist(), 0.0]


def resisting(steps: int, denoise: float = DENOISE, spread: float = 0.3) -> Sampler:
    schedule = sigmas(steps, denoise)

    def sample(start, view, guide_for):
        guide = guide_for([Level(sigma) for sigma in schedule[:-1]])
        noise = torch.randn(start.shape, generator=torch.Generator().manual_seed(0)).to(start)
        noisy = start + schedule[0] * noise
        for sigma, following in pairwise(schedule):
            clean = start + spread**2 / (spread**2 + sigma**2) * (noisy - sigma * noise - start)
            noisy = euler_step(guide, noisy, clean, sigma, following)
        return noisy

    return sample

"""Guiding a diffusion model towards a code that scans (GladCoder, section 3.3), whoever owns the model.

A latent here is [channels, h, w], or a batch of them, in the space that the denoiser works in.
"""

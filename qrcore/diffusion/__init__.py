"""Guides a diffusion model towards a code that scans (GladCoder, section 3.3). The caller owns the model.

A latent here is [channels, h, w], or a batch of them, in the space that the denoiser works in.
The names below are all that a host needs.
"""

from .codec import Codec
from .guide import Guide, NoiseLevel
from .one_pass import CodeRequest, OnePassGuide
from .painting import GuideFactory, finish, make_guide, paint
from .window import Window, on_latent, picture_size

__all__ = [
    "CodeRequest",
    "Codec",
    "Guide",
    "GuideFactory",
    "NoiseLevel",
    "OnePassGuide",
    "Window",
    "finish",
    "make_guide",
    "on_latent",
    "paint",
    "picture_size",
]

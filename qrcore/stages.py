"""The stages of the pipeline, for a host that runs them one at a time, as the ComfyUI nodes do.

The nodes import only this module, `qrcore` itself, `qrcore.options` and `qrcore.diffusion`.
"""

from .picture import Mask, Pixels
from .progress import Progress, part

__all__ = ["Mask", "Pixels", "Progress", "part"]

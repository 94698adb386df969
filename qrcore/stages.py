"""The stages of the pipeline, for a host that runs them one at a time, as the ComfyUI nodes do.

The nodes import only this module, `qrcore` itself, `qrcore.options` and `qrcore.diffusion`.
"""

from .picture import Mask, Pixels
from .progress import Progress, part
from .render.bare import bare_symbol
from .subject.depth import DepthNetwork, depth_network, estimate_depth, require_depth_model
from .subject.priority import ESTIMATORS, estimate_priority, needs_depth_model
from .symbol.code import Code

__all__ = [
    "ESTIMATORS",
    "Code",
    "DepthNetwork",
    "Mask",
    "Pixels",
    "Progress",
    "bare_symbol",
    "depth_network",
    "estimate_depth",
    "estimate_priority",
    "needs_depth_model",
    "part",
    "require_depth_model",
]

"""Pictures: opening and saving, the canvas, colour and priority.

Between stages a picture is `Pixels`: a uint8 sRGB array [height, width, 3], so that what the decoders verify is what
gets saved. A mask is a float32 array [height, width] in 0..1. Inside a stage that uses torch, a picture is a float
tensor [3, height, width] in 0..1, and luma is [height, width].
"""

from typing import TypeAlias

import numpy as np

Pixels: TypeAlias = np.ndarray
Mask: TypeAlias = np.ndarray

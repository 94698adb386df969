"""Pictures: opening and saving, the canvas, colour and placement.

Between stages a picture is `Pixels`: a uint8 sRGB array [height, width, 3], so that what the decoders verify is what
gets saved. A mask is a float32 array [height, width] in 0..1. Inside a stage that uses torch, a picture is a float
tensor [3, height, width] in 0..1, and luma is [height, width].
"""

from typing import TypeAlias

import numpy as np

Pixels: TypeAlias = np.ndarray
Mask: TypeAlias = np.ndarray

LUMA = (0.299, 0.587, 0.114)
"""The weights of red, green and blue in the grey that a camera hands to a decoder (ITU-R BT.601)."""

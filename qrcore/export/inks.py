"""The values that a flat colour takes in a file's colour space."""

import os
from pathlib import Path

import numpy as np

from ..errors import QrError
from ..picture.raster import ColourSpace
from ..symbol.code import Palette
from ..symbol.frame import Colour

BLACK, WHITE = (0, 0, 0), (255, 255, 255)

# Black in four inks would blur a small code at the least misregistration.
_ONE_PLATE = {BLACK: (0, 0, 0, 100), WHITE: (0, 0, 0, 0)}
_MOST_PROFILE_BYTES = 32_000_000


def ink_values(colour: Colour, space: ColourSpace, palette: Palette) -> np.ndarray:
    """Each channel from 0 to 1. In CMYK, black is one plate, white is no ink, and inks that were named are exact."""
    if space.mode == "CMYK" and (inks := dict(palette.process).get(colour, _ONE_PLATE.get(colour))):
        return np.divide(inks, 100)
    return space.from_srgb(np.array([[colour]], np.uint8))[0, 0] / 255


def open_press(profile: str | os.PathLike[str]) -> ColourSpace:
    """The colour space of a press, from the file of its ICC profile."""
    name = repr(os.fspath(profile))
    try:
        with Path(profile).open("rb") as file:
            space = ColourSpace.of("CMYK", file.read(_MOST_PROFILE_BYTES))
    except OSError as error:
        raise QrError(f"The profile {name} cannot be opened ({error.strerror}). Check the path.") from None
    if space.profile is None:
        raise QrError(f"{name} is not the ICC profile of a CMYK press. Ask your printer for theirs.")
    return space

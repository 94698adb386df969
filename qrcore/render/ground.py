"""What the picture is like under each module, and where it is too calm to hide a code."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..picture import Pixels
from ..picture.masks import grown
from ..picture.palette import as_colour
from ..picture.resize import resize
from ..scanner.model.grid import CELLS
from ..symbol.frame import QUIET_ZONE, Colour
from .weaver import PER_CELL, PITCH

_DETAIL = 0.4  # Texture is the detail that is finer than this many modules.
_NEIGHBOURS = 0.8  # A module's texture is mixed with that of its neighbours within about this many modules.
_LEAST_TEXTURE = 0.001  # In luma. It keeps the logarithm of flat ground finite.
_HIDING = 18.0  # Texture hides a change of this many times its own amplitude.
_SMOOTH = 0.006  # An amplitude up to this is only noise, and hides nothing.
_PLAIN, _WHITE = 6, (250, 250, 250)  # A plain ground stays within this many levels of one colour.
_WHITE_SHARE, _PLAIN_SHARE = 0.04, 0.25  # It covers this share of the symbol if it is white or paper, and else this.
_MOSTLY_PLAIN = 0.3  # A module hides nothing if this share of it and its neighbours is such ground.


@dataclass(frozen=True, eq=False)
class Ground:
    """Each field has a value for every module of the symbol and its quiet zone."""

    colours: np.ndarray  # [m, m, 3] in 0..255
    texture: np.ndarray  # its amplitude in luma
    priority: np.ndarray
    plain: np.ndarray  # bool, on the working grid: the picture's plain ground, if it has one

    @classmethod
    def of(cls, working: Pixels, priority: np.ndarray, paper: Colour) -> "Ground":
        """`working` is the picture at the Weaver's pitch."""
        size = (len(working) // PITCH,) * 2
        zone = QUIET_ZONE * PITCH  # It is left out, or the border's edge would count as texture.
        grey = cv2.cvtColor(working[zone:-zone, zone:-zone], cv2.COLOR_RGB2GRAY).astype(np.float32) / 255
        detail = cv2.blur(np.abs(grey - cv2.GaussianBlur(grey, (0, 0), _DETAIL * PITCH)), (PITCH // 2,) * 2)
        # One sharp edge must not pass for texture, so means are geometric and a module's calmest neighbour counts too.
        own = resize(np.log(detail + _LEAST_TEXTURE), (len(grey) // PITCH,) * 2)
        around = cv2.GaussianBlur(cv2.erode(own, np.ones((3, 3), np.uint8)), (0, 0), _NEIGHBOURS)
        texture = np.pad(np.exp((own + around) / 2), QUIET_ZONE, "edge")
        plain = _plain_ground(resize(working[zone:-zone, zone:-zone], (len(grey) // PER_CELL,) * 2), paper)
        plain_share = cv2.blur(resize(np.pad(plain, QUIET_ZONE * CELLS).astype(np.float32), size), (3, 3))
        hiding = texture * (plain_share < _MOSTLY_PLAIN)
        return cls(resize(working, size), hiding, resize(priority, size), np.pad(plain, QUIET_ZONE * CELLS, "edge"))

    @property
    def hidden_depth(self) -> np.ndarray:
        """The change of luma that each module's texture can hide."""
        return _HIDING * (self.texture - _SMOOTH).clip(0)


def _plain_ground(cells: Pixels, paper: Colour) -> np.ndarray:
    """Where the symbol's square is bare white or `paper`, or has one even colour that covers much of it."""
    usual = as_colour(np.median(cells, (0, 1)))
    plain = np.zeros(cells.shape[:2], bool)
    for colour, least in ((_WHITE, _WHITE_SHARE), (paper, _WHITE_SHARE), (usual, _PLAIN_SHARE)):
        alike = cv2.inRange(cells, np.subtract(colour, _PLAIN), np.add(colour, _PLAIN))
        wide = cv2.morphologyEx(alike, cv2.MORPH_OPEN, np.ones((CELLS, CELLS), np.uint8)) > 0
        plain |= wide & (wide.mean() >= least)
    return grown(plain, 1)

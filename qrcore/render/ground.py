"""What the picture is like under each module, and where it is too calm to hide a code."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..picture import Pixels
from ..picture.resize import resize
from ..symbol.frame import QUIET_ZONE
from .weaver import PITCH

_DETAIL = 0.4  # Texture is the detail that is finer than this many modules.
_NEIGHBOURS = 0.8  # A module's texture is mixed with that of its neighbours within about this many modules.
_LEAST_TEXTURE = 0.001  # In luma. Even flat ground hides a change of a few levels.
_HIDING = 18.0  # Texture hides a change of this many times its own amplitude.
# Marks thin out towards the subject over this range of priority, and none is drawn above it.
_NEAR_SUBJECT = 0.4, 0.95
_DEPTH_NEAR_SUBJECT = 0.16  # Over that range, the change that is left to the Weaver grows by this much luma.
_BARE_SHARE, _SAME_COLOUR = 0.95, 12  # An area is bare if this share of it is within this many levels of one colour.


@dataclass(frozen=True, eq=False)
class Ground:
    """Each field has a value for every module of the symbol and its quiet zone."""

    colours: np.ndarray  # [m, m, 3] in 0..255
    texture: np.ndarray  # its amplitude in luma
    priority: np.ndarray

    @classmethod
    def of(cls, working: Pixels, priority: np.ndarray) -> "Ground":
        """`working` is the picture at the Weaver's pitch."""
        size = (len(working) // PITCH,) * 2
        zone = QUIET_ZONE * PITCH  # It is left out, or the border's edge would count as texture.
        grey = cv2.cvtColor(working[zone:-zone, zone:-zone], cv2.COLOR_RGB2GRAY).astype(np.float32) / 255
        detail = cv2.blur(np.abs(grey - cv2.GaussianBlur(grey, (0, 0), _DETAIL * PITCH)), (PITCH // 2,) * 2)
        # One sharp edge must not pass for texture, so means are geometric and a module's calmest neighbour counts too.
        own = resize(np.log(detail + _LEAST_TEXTURE), (len(grey) // PITCH,) * 2)
        around = cv2.GaussianBlur(cv2.erode(own, np.ones((3, 3), np.uint8)), (0, 0), _NEIGHBOURS)
        texture = np.pad(np.exp((own + around) / 2), QUIET_ZONE, "edge")
        return cls(resize(working, size), texture, resize(priority, size))

    @property
    def hidden_depth(self) -> np.ndarray:
        """The change of luma that each module's texture can hide."""
        return _HIDING * self.texture + np.interp(self.priority, _NEAR_SUBJECT, (0, _DEPTH_NEAR_SUBJECT))

    @property
    def off_subject(self) -> np.ndarray:
        return self.priority < _NEAR_SUBJECT[1]

    def bare_colour(self, area: np.ndarray) -> np.ndarray | None:
        """The colour that nearly every module of `area` has, if there is one."""
        colours = self.colours[area].astype(int)
        usual = np.median(colours, 0)
        return usual if np.mean(np.abs(colours - usual).max(1) < _SAME_COLOUR) > _BARE_SHARE else None

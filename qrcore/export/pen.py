"""Turning drawing commands into contours."""

from dataclasses import dataclass, field

import numpy as np

from ..render.outlines import Contour

Point = tuple[float, float]


@dataclass
class Pen:
    """Collects outlines as cubic contours. The methods' names are those of fontTools' pen protocol."""

    origin: np.ndarray = field(default_factory=lambda: np.zeros(2))
    contours: list[Contour] = field(default_factory=list)
    segments: list[list[np.ndarray]] = field(default_factory=list)
    at: np.ndarray = field(default_factory=lambda: np.zeros(2))

    def moveTo(self, point: Point) -> None:
        self.closePath()
        self.at = np.array(point)

    def lineTo(self, end: Point) -> None:
        self.curveTo(tuple(self.at), end, end)

    def qCurveTo(self, control: Point, end: Point) -> None:
        pull = 2 * np.array(control)
        self.curveTo(tuple((self.at + pull) / 3), tuple((end + pull) / 3), end)

    def curveTo(self, first: Point, second: Point, end: Point) -> None:
        self.segments.append([self.at, *map(np.array, (first, second, end))])
        self.at = np.array(end)

    def closePath(self) -> None:
        if self.segments:
            self.contours.append(np.array(self.segments) + self.origin)
        self.segments = []

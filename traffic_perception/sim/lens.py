"""A pinhole camera that looks down the road. Metres: x to the right, y up, z along the road."""

from collections.abc import Sequence

import cv2
import numpy as np

from traffic_perception.geometry import Box, Image

WIDTH, HEIGHT = 960, 540
FOCAL, HORIZON, EYE_HEIGHT = 900.0, 320.0, 1.4
NEAR = 1.0
HAZE_DISTANCE = 420.0

Paint = Sequence[float]
Range = tuple[float, float]


class Lens:
    """Draws onto one frame, from one place on the road."""

    def __init__(self, canvas: Image, position: float, ambient: Paint, haze: Paint) -> None:
        self.canvas, self.position, self._ambient, self._haze = canvas, position, ambient, haze

    def sees(self, z: float) -> bool:
        return z - self.position > NEAR

    def project(self, x: float, y: float, z: float) -> tuple[float, float]:
        scale = self.scale(z)
        return WIDTH / 2 + x * scale, HORIZON - (y - EYE_HEIGHT) * scale

    def scale(self, z: float) -> float:
        """Pixels per metre."""
        return FOCAL / max(z - self.position, NEAR)

    def box(self, x: float, y: float, z: float, width: float, height: float) -> Box:
        return Box.around(*self.project(x, y, z), width * self.scale(z), height * self.scale(z))

    def shade(self, paint: Paint, z: float) -> list[float]:
        clear = 1 / (1 + max(z - self.position, 0) / HAZE_DISTANCE)
        return [
            own * lit * clear + far * (1 - clear)
            for own, lit, far in zip(paint, self._ambient, self._haze, strict=True)
        ]

    def slab(self, xs: Range, ys: Range, zs: Range, paint: Paint, glowing: bool = False) -> None:
        """A rectangle that is flat along one axis."""
        if not self.sees(zs[1]):
            return
        (left, right), (low, high), (near, far) = xs, ys, zs
        if near == far:
            corners = [(left, low, near), (right, low, near), (right, high, near), (left, high, near)]
        else:
            corners = [(left, low, near), (right, high, near), (right, high, far), (left, low, far)]
        points = (np.array([self.project(*corner) for corner in corners]) * 16).astype(np.int32)
        cv2.fillConvexPoly(self.canvas, points, paint if glowing else self.shade(paint, near), cv2.LINE_AA, 4)

    def disc(self, x: float, y: float, z: float, radius: float, paint: Paint) -> None:
        if self.sees(z):
            center = [round(16 * value) for value in self.project(x, y, z)]
            cv2.circle(
                self.canvas, center, round(16 * radius * self.scale(z)), self.shade(paint, z), -1, cv2.LINE_AA, 4
            )

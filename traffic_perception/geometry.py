"""Boxes in pixels."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Image = NDArray[np.uint8]
Floats = NDArray[np.float32]


class Box(NamedTuple):
    x1: float
    y1: float
    x2: float
    y2: float

    @classmethod
    def around(cls, x: float, y: float, width: float, height: float) -> "Box":
        return cls(x - width / 2, y - height / 2, x + width / 2, y + height / 2)

    @property
    def width(self) -> float:
        return self.x2 - self.x1

    @property
    def height(self) -> float:
        return self.y2 - self.y1

    @property
    def size(self) -> float:
        """The longer side, which is comparable between vertical and horizontal heads."""
        return max(self.x2 - self.x1, self.y2 - self.y1)

    @property
    def area(self) -> float:
        return (self.x2 - self.x1) * (self.y2 - self.y1)

    @property
    def center(self) -> tuple[float, float]:
        return (self.x1 + self.x2) / 2, (self.y1 + self.y2) / 2

    def scaled(self, x_factor: float, y_factor: float) -> "Box":
        return Box(self.x1 * x_factor, self.y1 * y_factor, self.x2 * x_factor, self.y2 * y_factor)

    def shifted(self, x: float, y: float) -> "Box":
        return Box(self.x1 + x, self.y1 + y, self.x2 + x, self.y2 + y)

    def padded(self, margin: float) -> "Box":
        """Grown on every side by a fraction of its own width and height."""
        return Box.around(*self.center, self.width * (1 + 2 * margin), self.height * (1 + 2 * margin))

    def clipped(self, width: float, height: float) -> "Box":
        x1, y1, x2, y2 = self
        return Box(min(max(x1, 0), width), min(max(y1, 0), height), min(max(x2, 0), width), min(max(y2, 0), height))

    def intersection(self, other: "Box") -> float:
        if self.x2 <= other.x1 or other.x2 <= self.x1:  # most pairs end here
            return 0.0
        width = min(self.x2, other.x2) - max(self.x1, other.x1)
        height = min(self.y2, other.y2) - max(self.y1, other.y1)
        return width * height if width > 0 and height > 0 else 0.0

    def iou(self, other: "Box") -> float:
        shared = self.intersection(other)
        return shared / (self.area + other.area - shared) if shared else 0.0

    def slices(self) -> tuple[slice, slice]:
        """Rows and columns of an image, at least one of each."""
        left, top = max(int(self.x1), 0), max(int(self.y1), 0)
        return slice(top, max(round(self.y2), top + 1)), slice(left, max(round(self.x2), left + 1))

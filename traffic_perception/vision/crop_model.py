"""A model that classifies crops, in batches."""

from collections.abc import Sequence

import numpy as np

from traffic_perception.errors import InputError
from traffic_perception.geometry import Box, Floats, Image
from traffic_perception.settings import PerceptionSettings
from traffic_perception.vision.inputs import fit_crop
from traffic_perception.vision.model import Model

Ranking = tuple[tuple[str, float], ...]


class CropModel:
    def __init__(self, kind: str, settings: PerceptionSettings) -> None:
        self.model = Model(kind, settings)
        match self.model.input.shape:
            case [_, int(height), int(width), 3] if height == width:
                self._size = height
            case shape:
                raise InputError(f"{self.model.path} must take square crops as [batch, size, size, 3], not {shape}")
        self._margin = self.model.entry("margin", float)
        self._stretch_contrast = self.model.entry("stretch_contrast", bool)

    def cut(self, bgr: Image, box: Box) -> Image:
        """A detection with the margin that the model likes best."""
        return bgr[box.padded(self._margin).slices()]

    def logits(self, crops: Sequence[Image]) -> Floats:
        if not crops:
            return np.empty((0, len(self.model.labels)), np.float32)
        return self.model.run(np.stack([fit_crop(crop, self._size, self._stretch_contrast) for crop in crops]))


def ranked(labels: Sequence[str], chances: Floats, count: int | None = None) -> Ranking:
    return tuple([(labels[index], chances.item(index)) for index in (-chances).argsort(kind="stable")[:count].tolist()])

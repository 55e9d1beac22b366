"""The scene network: one pass over a frame gives light boxes with their colours, and sign boxes."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from traffic_perception.geometry import Box, Floats, Image
from traffic_perception.results import LAMP_COLORS, Color
from traffic_perception.settings import PerceptionSettings
from traffic_perception.vision.inputs import fit_frame
from traffic_perception.vision.labels import SCENE_CHANNELS
from traffic_perception.vision.model import Model, sigmoid

SURELY = 0.85
MOST_CELLS = 400  # bounds the work on a frame of noise
SAME_OBJECT = 0.45  # share of the smaller of two boxes that they have in common


@dataclass(frozen=True)
class Detection:
    box: Box
    score: float
    lit: tuple[float, ...]  # chance of a red, a yellow and a green lamp
    governs: float

    @property
    def color(self) -> Color:
        """The most restrictive colour that is surely lit, or else the likeliest."""
        enough = min(max(self.lit), SURELY)
        return next(color for color, chance in zip(LAMP_COLORS, self.lit, strict=True) if chance >= enough)


class Scene(NamedTuple):
    lights: list[Detection]
    signs: list[Detection]


class SceneModel:
    def __init__(self, settings: PerceptionSettings) -> None:
        self.model = Model("light_state", settings)
        self.model.require_labels(SCENE_CHANNELS)
        self.pixels = self.model.entry("pixels", int)
        self._least_logit = math.log(settings.min_score / (1 - settings.min_score))

    def maps(self, bgr: Image, pixels: int | None = None) -> Floats:
        """The network's raw output, with the channels of SCENE_CHANNELS."""
        return np.asarray(self.model.run(fit_frame(bgr, pixels or self.pixels)[None])[0])

    def detect(self, bgr: Image, pixels: int | None = None) -> Scene:
        maps = self.maps(bgr, pixels)
        height, width = bgr.shape[:2]
        return Scene(self._objects(maps, 0, width, height), self._objects(maps, 1, width, height))

    def _objects(self, maps: Floats, channel: int, width: int, height: int) -> list[Detection]:
        """The hottest cells first, each dropped if it describes an object already found."""
        rows, columns = np.nonzero(maps[..., channel] > self._least_logit)
        order = np.argsort(-maps[rows, columns, channel], kind="stable")[:MOST_CELLS]
        rows, columns = rows[order], columns[order]
        cells = maps[rows, columns]
        cell_size = (width / maps.shape[1], height / maps.shape[0])
        centers = (np.stack([columns, rows], 1) + 0.5 + cells[:, 2:4]) * cell_size
        halves = np.exp(np.minimum(cells[:, 4:6], 6)) * cell_size / 2
        corners = np.clip(np.hstack([centers - halves, centers + halves]), 0, (width, height) * 2)
        found: list[Detection] = []
        for edges, chances in zip(corners.tolist(), sigmoid(cells).tolist(), strict=True):
            box = Box(*edges)
            if min(box.width, box.height) >= 1 and not any(same_object(box, other.box) for other in found):
                found.append(Detection(box, chances[channel], tuple(chances[6:9]), chances[9]))
        return found


def same_object(one: Box, other: Box) -> bool:
    shared = one.intersection(other)
    return shared > 0 and shared > SAME_OBJECT * min(one.area, other.area)

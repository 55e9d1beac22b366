"""The scene network: one pass over a frame gives light boxes with their colours, and sign boxes."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np

from traffic_perception.geometry import Box, Floats, Image
from traffic_perception.results import LAMP_COLORS, Color
from traffic_perception.settings import PerceptionSettings
from traffic_perception.vision.inputs import fit_frame, view, warp
from traffic_perception.vision.labels import SCENE_CHANNELS
from traffic_perception.vision.model import Model

LIGHTS, SIGNS = 0, 1  # channels
SURELY = 0.85
MOST_CELLS = 400  # bounds the work on a frame of noise
SAME_OBJECT = 0.45  # share of the smaller of two boxes that they have in common
THUMBNAIL = 16  # times fewer pixels
LARGE, LEAST_LARGE_SCORE = 5.3, 0.45  # cells of the thumbnail, which is nearly a third of a 16:9 frame's height
TWINS, STILL_THERE = 0.3, 0.15  # IoU
LENS, MAGNIFIED = 96, 36  # pixels of a second look, and of the sign in it
LEAST_UNCONFIRMED = 0.45  # score of a sign that stays though the second look does not find it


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


class Cell(NamedTuple):
    box: Box
    logits: list[float]


class Scene(NamedTuple):
    lights: list[Detection]
    signs: list[Detection]


class SceneModel:
    def __init__(self, settings: PerceptionSettings) -> None:
        self.model = Model("light_state", settings)
        self.model.require_labels(SCENE_CHANNELS)
        self.pixels = round(self.model.entry("pixels", int) * settings.scene_scale**2)
        batch, *size = (not isinstance(side, int) for side in self.model.input.shape[:3])  # a user's may be fixed
        self._any_size, self._any_shape = all(size), batch and all(size)
        self._least_logit = math.log(settings.min_score / (1 - settings.min_score))

    def detect(self, bgr: Image) -> Scene:
        """The objects of a frame. Those too large for the network are found in a thumbnail."""
        usual = self.detect_at(bgr, self.pixels)
        if not self._any_size:
            return usual
        maps = self.maps(bgr, self.pixels // THUMBNAIL)
        return Scene(*(_with_large(usual[kind], self._objects(maps, bgr, kind, LARGE)) for kind in (LIGHTS, SIGNS)))

    def second_look(self, bgr: Image, signs: Sequence[Detection]) -> list[Detection | None]:
        """Each small sign, found again in an enlargement. That mends its box, and drops most that are no signs."""
        clear = MAGNIFIED * math.sqrt(bgr.shape[0] * bgr.shape[1] / self.pixels)
        windows = {sign: _enlarged(bgr, sign.box) for sign in signs if self._any_shape and sign.box.size < clear}
        maps = self.model.run(np.stack(list(windows.values()))) if windows else ()
        looks = {sign: self._objects(part, windows[sign], SIGNS) for sign, part in zip(windows, maps, strict=True)}
        return [_found_again(sign, looks[sign], bgr) if sign in looks else sign for sign in signs]

    def detect_at(self, bgr: Image, pixels: int) -> Scene:
        maps = self.maps(bgr, pixels)
        return Scene(self._objects(maps, bgr, LIGHTS), self._objects(maps, bgr, SIGNS))

    def maps(self, bgr: Image, pixels: int) -> Floats:
        """The network's raw output, with the channels of SCENE_CHANNELS."""
        return np.asarray(self.model.run(fit_frame(bgr, pixels)[None])[0])

    def _objects(self, maps: Floats, bgr: Image, kind: int, least_cells: float = 0) -> list[Detection]:
        """The hottest cells first, each joining the object that it describes, if that is found already."""
        (height, width), (rows, columns, channels) = bgr.shape[:2], maps.shape
        cells = maps.reshape(-1, channels)
        places = (cells[:, kind] > self._least_logit).nonzero()[0]
        if not len(places):
            return []
        places = places[(-cells[places, kind]).argsort(kind="stable")[:MOST_CELLS]]
        across, down = width / columns, height / rows
        objects: list[list[Cell]] = []
        # Plain Python: for a frame's few dozen cells, NumPy's calls cost more than they save.
        for place, logits in zip(places.tolist(), cells[places].tolist(), strict=True):
            wide, high = math.exp(min(logits[4], 6)), math.exp(min(logits[5], 6))
            if max(wide, high) < least_cells:
                continue
            x, y = place % columns + 0.5 + logits[2], place // columns + 0.5 + logits[3]
            box = Box.around(x * across, y * down, wide * across, high * down).clipped(width, height)
            if min(box.width, box.height) < 1:
                continue
            for found in objects:
                if same_object(box, found[0].box):
                    found.append(Cell(box, logits))
                    break
            else:
                objects.append([Cell(box, logits)])
        return [_agreed(found, kind) for found in objects]


def _enlarged(bgr: Image, box: Box) -> Image:
    zoom = MAGNIFIED / box.size
    return warp(bgr, view(box.center, (zoom, zoom), 0, LENS), LENS, cv2.BORDER_REPLICATE)


def _found_again(sign: Detection, enlarged: list[Detection], bgr: Image) -> Detection | None:
    step = sign.box.size / MAGNIFIED
    left, top, *_ = Box.around(*sign.box.center, LENS * step, LENS * step)
    for found in enlarged:
        box = found.box.scaled(step, step).shifted(left, top).clipped(*bgr.shape[1::-1])
        if box.iou(sign.box) > STILL_THERE:
            return replace(found, box=box)
    return sign if sign.score >= LEAST_UNCONFIRMED else None


def _agreed(cells: list[Cell], kind: int) -> Detection:
    """The hottest cell's word. One cell's box jitters, so the boxes are averaged."""
    best = cells[0]
    x1 = y1 = x2 = y2 = total = 0.0
    for box, logits in cells:
        weight = _chance(logits[kind]) ** 2 * (box is best.box or box.iou(best.box) > TWINS)
        x1, y1, x2, y2 = x1 + weight * box.x1, y1 + weight * box.y1, x2 + weight * box.x2, y2 + weight * box.y2
        total += weight
    *lit, governs = map(_chance, best.logits[6:])
    box = Box(x1 / total, y1 / total, x2 / total, y2 / total)
    return Detection(box, _chance(best.logits[kind]), tuple(lit), governs)


def _chance(logit: float) -> float:
    return 0.5 + 0.5 * math.tanh(logit / 2)


def _with_large(usual: list[Detection], large: list[Detection]) -> list[Detection]:
    """A large box hides no smaller ones: it may be a mistake."""
    sure = [item for item in large if item.score >= LEAST_LARGE_SCORE]
    return merged(usual, sure, lambda one, other: one.iou(other) > TWINS)


def merged(found: list[Detection], more: Iterable[Detection], same: Callable[[Box, Box], bool]) -> list[Detection]:
    """Both lists, best first. Of two boxes on one object the better stays."""
    for item in more:
        twins = [other for other in found if same(item.box, other.box)]
        if all(item.score > twin.score for twin in twins):
            found = [item, *(other for other in found if other not in twins)]
    return sorted(found, key=lambda item: -item.score)


def same_object(one: Box, other: Box) -> bool:
    shared = one.intersection(other)
    return shared > 0 and shared > SAME_OBJECT * min(one.area, other.area)

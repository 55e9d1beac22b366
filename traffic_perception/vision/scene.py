"""The scene network: one pass over a frame gives light boxes with their colours, and sign boxes."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from traffic_perception.geometry import Box, Floats, Image
from traffic_perception.results import LAMP_COLORS, Color
from traffic_perception.settings import PerceptionSettings
from traffic_perception.vision.inputs import fit_frame, magnify
from traffic_perception.vision.labels import SCENE_CHANNELS
from traffic_perception.vision.model import Model, sigmoid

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


class Ballot(NamedTuple):
    """The hottest cell on an object, and the box and score of each cell on it."""

    kind: int
    box: Box
    chances: list[float]
    votes: list[tuple[Box, float]]


class Scene(NamedTuple):
    lights: list[Detection]
    signs: list[Detection]


class SceneModel:
    def __init__(self, settings: PerceptionSettings) -> None:
        self.model = Model("light_state", settings)
        self.model.require_labels(SCENE_CHANNELS)
        self.pixels = round(self.model.entry("pixels", int) * settings.scene_scale**2)
        self._any_shape = not any(isinstance(side, int) for side in self.model.input.shape[1:3])  # a user's may not
        self._least_logit = math.log(settings.min_score / (1 - settings.min_score))

    def detect(self, bgr: Image) -> Scene:
        """The objects of a frame. Those too large for the network are found in a thumbnail."""
        usual = self.detect_at(bgr, self.pixels)
        if not self._any_shape:
            return usual
        large = self._objects(self.maps(bgr, self.pixels // THUMBNAIL), bgr, LARGE)
        return Scene(*map(_with_large, usual, large))

    def second_look(self, bgr: Image, sign: Detection) -> Detection | None:
        """A small sign, found again in an enlargement. That mends its box, and drops most that are no signs."""
        if not self._any_shape or sign.box.size >= MAGNIFIED * math.sqrt(bgr.shape[0] * bgr.shape[1] / self.pixels):
            return sign
        step = sign.box.size / MAGNIFIED
        left, top, *_ = Box.around(*sign.box.center, LENS * step, LENS * step)
        window = magnify(bgr, (left, top), step, LENS)
        for found in self._objects(self.model.run(window[None])[0], window).signs:
            box = found.box.scaled(step, step).shifted(left, top).clipped(*bgr.shape[1::-1])
            if box.iou(sign.box) > STILL_THERE:
                return replace(found, box=box)
        return sign if sign.score >= LEAST_UNCONFIRMED else None

    def detect_at(self, bgr: Image, pixels: int) -> Scene:
        return self._objects(self.maps(bgr, pixels), bgr)

    def maps(self, bgr: Image, pixels: int) -> Floats:
        """The network's raw output, with the channels of SCENE_CHANNELS."""
        return np.asarray(self.model.run(fit_frame(bgr, pixels)[None])[0])

    def _objects(self, maps: Floats, bgr: Image, least_cells: float = 0) -> Scene:
        """The hottest cells first, each dropped if it describes an object already found."""
        scene, (height, width) = Scene([], []), bgr.shape[:2]
        flat = maps.reshape(-1, maps.shape[2])
        places, kinds = np.nonzero(flat[:, :2] > self._least_logit)
        if not len(places):
            return scene
        order = np.argsort(-flat[places, kinds], kind="stable")
        order = np.concatenate([order[kinds[order] == kind][:MOST_CELLS] for kind in range(len(scene))])
        places, kinds = places[order], kinds[order]
        cells, cell_size = flat[places], (width / maps.shape[1], height / maps.shape[0])
        centers = (np.stack(np.divmod(places, maps.shape[1])[::-1], 1) + 0.5 + cells[:, 2:4]) * cell_size
        sides = np.exp(np.minimum(cells[:, 4:6], 6))
        halves = sides * cell_size / 2
        corners = np.clip(np.hstack([centers - halves, centers + halves]), 0, (width, height) * 2)
        wanted = (sides.max(1) >= least_cells) & ((corners[:, 2:] - corners[:, :2]).min(1) >= 1)
        rows = (column[wanted].tolist() for column in (kinds, corners, sigmoid(cells)))
        ballots: list[Ballot] = []
        for kind, edges, chances in zip(*rows, strict=True):
            box = Box(*edges)
            if ballot := next((item for item in ballots if item.kind == kind and same_object(box, item.box)), None):
                ballot.votes.append((box, chances[kind]))
            else:
                ballots.append(Ballot(kind, box, chances, [(box, chances[kind])]))
        for kind, box, chances, votes in ballots:
            scene[kind].append(Detection(_agreed(box, votes), chances[kind], tuple(chances[6:9]), chances[9]))
        return scene


def _agreed(best: Box, votes: list[tuple[Box, float]]) -> Box:
    """One cell's box jitters, so the cells of an object are averaged."""
    x1 = y1 = x2 = y2 = total = 0.0
    for box, score in votes:
        weight = score**2 * (box.iou(best) > TWINS)
        x1, y1, x2, y2 = x1 + weight * box.x1, y1 + weight * box.y1, x2 + weight * box.x2, y2 + weight * box.y2
        total += weight
    return Box(x1 / total, y1 / total, x2 / total, y2 / total)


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

"""From light boxes to read and tracked heads, the nearest junction, and the state for going straight on."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from traffic_perception.geometry import Box, Image
from traffic_perception.results import NO_GROUP, STOP_COLORS, Color, Light, Region, Shape
from traffic_perception.settings import PerceptionSettings
from traffic_perception.vision.lamp_check import check_lamps
from traffic_perception.vision.light_color import LightColorModel, LightReading
from traffic_perception.vision.nearest import CREDIBLE, Beliefs, NearestJunction
from traffic_perception.vision.regions import group_of
from traffic_perception.vision.scene import Detection
from traffic_perception.vision.tracking import Tracker

CONVINCING, FAMILIAR = 0.6, 1.25  # a head that once governed so convincingly is believed more, and does not flicker out
NONE_POWER, ABSENT_POWER = 2.0, 2.0  # from beliefs to the chance of being right, checked on validation frames


class LightFollower:
    def __init__(self, settings: PerceptionSettings) -> None:
        self.model = LightColorModel(settings)
        self.tracker = Tracker()
        self._nearest = NearestJunction()
        self._most, self._least_score = settings.max_lights, settings.min_score
        self._governed: set[int] = set()

    def update(
        self, bgr: Image, detections: list[Detection], stamp: float, regions: Sequence[Region] | None
    ) -> tuple[tuple[Light, ...], Color, float]:
        """The lights, the light state, and its confidence."""
        detections = sorted(detections, key=_urgency)[: self._most]
        readings = self.model.read([self.model.cut(bgr, found.box) for found in detections], proposed=True)
        tracks = self.tracker.update([found.box for found in detections], stamp)
        beliefs = {}
        for found, read, track in zip(detections, readings, tracks, strict=True):
            score = math.sqrt(found.score * max(read.lit, read.confidence))
            belief = found.score * read.lit * (found.governs**0.5 if regions is None else 1)
            seen = (read.color, read.confidence, read.lamps, found.color, found.lit[2], _vetoed(bgr, found.box, read))
            if score >= self._least_score:
                beliefs[Light(found.box, score, *seen, track)] = min(belief * FAMILIAR ** (track in self._governed), 1)
        beliefs = self._nearest.mark(beliefs, len(bgr) / 2, stamp) if regions is None else mark_mapped(beliefs, regions)
        self._governed = {track for track in self._governed if track in self.tracker}
        self._governed |= {light.track for light, belief in beliefs.items() if light.nearest and belief >= CONVINCING}
        lights = tuple(light for light in beliefs if light.nearest or light.color is not Color.NOT_A_LIGHT)
        return lights, *vote(beliefs)


def _urgency(found: Detection) -> tuple[bool, float]:
    """Any red or yellow that could govern comes before every green, so that a full frame never favours green."""
    return found.color is Color.GREEN or found.score * FAMILIAR < CREDIBLE, -found.score


def _vetoed(bgr: Image, box: Box, read: LightReading) -> bool:
    if read.color is Color.GREEN:
        return check_lamps(bgr[box.slices()]).contradicts_green
    # A turn's section often sticks out of the box.
    green_too = any(lamp.color is Color.GREEN for lamp in read.lamps)
    return green_too and check_lamps(bgr[box.padded(0.2).slices()]).lacks_green


def mark_mapped(beliefs: Beliefs, regions: Sequence[Region]) -> Beliefs:
    marked = {}
    for light, belief in beliefs.items():
        group = group_of(light.box, regions) if belief >= CREDIBLE else NO_GROUP
        marked[replace(light, group=group, nearest=group != NO_GROUP and group == regions[0].group)] = belief
    return marked


def vote(beliefs: Beliefs) -> tuple[Color, float]:
    junction = [light for light in beliefs if light.nearest]
    colors = {light: lamp.color for light in junction if (lamp := light.signal(Shape.STRAIGHT))}
    # With only turn arrows to go by, a green says nothing of going straight on, but a red may be a misread circle.
    colors = colors or {light: light.color for light in junction if light.color in STOP_COLORS}
    if not colors:
        return Color.NONE, 1 - max(beliefs.values(), default=0) ** NONE_POWER
    votes: dict[Color, float] = defaultdict(float)
    for light, color in colors.items():
        votes[color] += beliefs[light] ** 2 * light.box.size
    color = max(sorted(votes), key=lambda color: votes[color])
    absent = math.prod(1 - beliefs[light] for light in colors) ** ABSENT_POWER
    return color, (1 - absent) * votes[color] / sum(votes.values())

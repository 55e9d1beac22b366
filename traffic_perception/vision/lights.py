"""From light boxes to read and tracked heads, the nearest junction, and the state for going straight on."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from traffic_perception.geometry import Image
from traffic_perception.results import NO_GROUP, STOP_COLORS, Color, Light, Region, Shape
from traffic_perception.settings import PerceptionSettings
from traffic_perception.vision.lamp_check import check_lamps
from traffic_perception.vision.light_color import LightColorModel, LightReading
from traffic_perception.vision.regions import group_of
from traffic_perception.vision.scene import Detection
from traffic_perception.vision.tracking import Tracker

CREDIBLE = 0.42  # least belief in a head that may govern
RIVAL = 0.55  # and its least share of the best head's belief
# Least size of a head of the nearest junction, against the largest. In doubt, a red belongs to it and a green does not.
NEAR_IF_GREEN, NEAR_IF_STOP = 0.6, 0.45


class LightFollower:
    def __init__(self, settings: PerceptionSettings) -> None:
        self.model = LightColorModel(settings)
        self._most = settings.max_lights
        self.tracker = Tracker()

    def update(
        self, bgr: Image, detections: list[Detection], stamp: float, regions: Sequence[Region] | None
    ) -> tuple[tuple[Light, ...], Color, float]:
        """The lights, the light state, and its confidence."""
        detections = sorted(detections, key=_urgency)[: self._most]
        readings = self.model.read([self.model.cut(bgr, found.box) for found in detections])
        tracks = self.tracker.update([found.box for found in detections], stamp)
        beliefs = {}
        for found, read, track in zip(detections, readings, tracks, strict=True):
            vetoed = any(lamp.color is Color.GREEN for lamp in read.lamps) and (
                check_lamps(bgr[found.box.slices()]).contradicts_green
            )
            seen = (read.color, read.confidence, read.lamps, found.color, found.lit[2], vetoed)
            beliefs[Light(found.box, found.score, *seen, track)] = belief(found, read, mapped=regions is not None)
        beliefs = mark_nearest(beliefs) if regions is None else mark_mapped(beliefs, regions)
        lights = tuple(light for light in beliefs if light.nearest or light.color is not Color.NOT_A_LIGHT)
        return lights, *vote(beliefs)


def _urgency(found: Detection) -> tuple[bool, float]:
    """Any red or yellow that could govern comes before every green, so that a full frame never favours green."""
    return found.color is Color.GREEN or found.score < CREDIBLE, -found.score


def belief(found: Detection, read: LightReading, mapped: bool) -> float:
    """How far both networks take this for a lit vehicle head that faces us."""
    return float(found.score * read.lit**0.5 * (1 if mapped else found.governs**0.5))


def mark_nearest(beliefs: dict[Light, float]) -> dict[Light, float]:
    """Without a map, the nearest junction is the one with the largest credible heads."""
    least = max(CREDIBLE, RIVAL * max(beliefs.values(), default=0))
    largest = max((light.box.size for light, believed in beliefs.items() if believed >= least), default=0)

    def nearest(light: Light, believed: float) -> bool:
        stops = light.color in STOP_COLORS or light.scene_color in STOP_COLORS
        return believed >= least and light.box.size >= largest * (NEAR_IF_STOP if stops else NEAR_IF_GREEN)

    return {replace(light, nearest=nearest(light, believed)): believed for light, believed in beliefs.items()}


def mark_mapped(beliefs: dict[Light, float], regions: Sequence[Region]) -> dict[Light, float]:
    marked = {}
    for light, believed in beliefs.items():
        group = group_of(light.box, regions) if believed >= CREDIBLE else NO_GROUP
        marked[replace(light, group=group, nearest=group != NO_GROUP and group == regions[0].group)] = believed
    return marked


def vote(beliefs: dict[Light, float]) -> tuple[Color, float]:
    votes: dict[Color, float] = defaultdict(float)
    absent = 1.0
    for light, believed in beliefs.items():
        if light.nearest and (lamp := light.signal(Shape.STRAIGHT)):
            votes[lamp.color] += believed**2 * light.box.size
            absent *= 1 - believed
    if not votes:
        return Color.NONE, 1 - max(beliefs.values(), default=0)
    color = max(sorted(votes), key=lambda color: votes[color])
    return color, (1 - absent) * votes[color] / sum(votes.values())

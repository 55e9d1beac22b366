"""Memory of the heads that govern, so that a lost one is not replaced by a further one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from traffic_perception.geometry import Box
from traffic_perception.results import STOP_COLORS, Color, Light, Observation, Reason
from traffic_perception.safety.evidence import Evidence
from traffic_perception.settings import ArbiterSettings

SAME_PLACE = 1.5  # head sizes
SAME_SIZE = 0.6  # the smaller against the larger; anything less is further away
WHOLE_HEAD, COVERED = 3.0, 0.5  # a head's size against its lamp's, and the share of the lamp's box that it covers
CHANGEOVER = 0.12  # seconds for which a red may still glow beside its own green
ESTABLISHED = 3  # frames; a detector's one-frame slip starts no hold
CONTESTED = 0.25  # seconds, for a stop that the greens beside it outvote; a flashing light is lit for longer
TRACK_GAP = 1.0  # seconds unseen after which a track number proves nothing: perception may have restarted
LONG_STOP = 1.0  # seconds of red or yellow after which the vehicle may be waiting for it
APPROACHED = 1.4  # growth of a head that shows that the vehicle has driven on
FLASH_PERIOD = (0.6, 2.0)  # seconds
DARK_PHASE = (0.25, 1.0)  # seconds; shorter is LED flicker


@dataclass
class Sighting:
    first: Box
    box: Box
    seen: float
    frames: int = 0
    defied_at: float = math.inf  # when it first showed green while the junction said stop
    rival: bool = False  # and it went on doing so
    size: float = 0.0  # smoothed, since box jitter must not pass for approach
    size_in_hold: float = 0.0  # the largest that was while the junction's own heads were seen or held


class Junction:
    def __init__(self) -> None:
        self.color = Color.NONE  # what the remembered heads last showed
        self.seen = -math.inf
        self._stopped_since = math.inf
        self._contested_since = math.inf  # the first stop since a green was confirmed
        self._heads: dict[int, Sighting] = {}
        self._sightings: dict[int, Sighting] = {}
        self._dark_phases: list[float] = []

    def watch(self, observation: Observation, settings: ArbiterSettings) -> None:
        """Follow every light of a frame, governing or not."""
        stamp = observation.stamp
        self._sightings = {track: seen for track, seen in self._sightings.items() if stamp - seen.seen <= TRACK_GAP}
        says_stop = self.color in STOP_COLORS and any(
            light.track in self._heads and light.color in STOP_COLORS for light in observation.lights
        )
        for light in observation.lights:
            sighting = self._sightings.setdefault(light.track, Sighting(light.box, light.box, stamp))
            sighting.size += (light.box.size - sighting.size) * (min(stamp - sighting.seen, 1) or 1)
            if self.holding(stamp, settings) or not sighting.size_in_hold:
                sighting.size_in_hold = max(sighting.size_in_hold, sighting.size)
            sighting.box, sighting.seen = light.box, stamp
            sighting.frames += light.nearest
            if (known := self._heads.get(light.track)) and known.first == sighting.first:
                known.box = light.box  # it may leave the frame after it has ceased to govern
            if light.color in STOP_COLORS:
                sighting.rival, sighting.defied_at = False, math.inf
            elif light.color is Color.GREEN and says_stop and light.track not in self._heads:
                sighting.defied_at = min(sighting.defied_at, stamp)
                sighting.rival |= stamp - sighting.defied_at > CHANGEOVER or not self._covers_a_head(light)

    def remember(self, heads: Sequence[Light], color: Color, stamp: float) -> None:
        """Take `heads` as the ones that govern."""
        if color in STOP_COLORS and color is self.color:
            if DARK_PHASE[0] <= stamp - self.seen <= DARK_PHASE[1]:
                self._dark_phases = [*self._dark_phases[-1:], stamp]
        else:
            self._dark_phases = []
        if color not in STOP_COLORS or self.color not in STOP_COLORS:
            self._stopped_since = stamp if color in STOP_COLORS else math.inf
        if color is Color.GREEN:
            self._contested_since = math.inf
            for sighting in self._sightings.values():
                sighting.rival, sighting.defied_at = False, math.inf
        largest = max(head.box.size for head in heads)
        kept = self._heads if color is self.color and any(map(self.includes, heads)) else {}
        self._heads = {track: head for track, head in kept.items() if stamp - head.seen <= TRACK_GAP}
        for head in heads:
            if head.box.size >= SAME_SIZE * largest:
                sighting = self._sightings[head.track]
                self._heads[head.track] = Sighting(sighting.first, head.box, stamp, size=sighting.size)
        self.color, self.seen = color, stamp

    def note_stop(self, evidence: Evidence, stamp: float, settings: ArbiterSettings) -> None:
        """A red or yellow takes over, unless it is a passing slip or stands further off than what is remembered."""
        heads, outvoted = evidence.heads, evidence.reason is Reason.CONFLICT
        changed = any(self.includes(head) and head.scene_color in STOP_COLORS for head in heads)
        self._contested_since = min(self._contested_since, stamp)
        if outvoted and self.color not in STOP_COLORS and not changed and stamp - self._contested_since < CONTESTED:
            return
        settled = [head for head in heads if self._sightings[head.track].frames >= ESTABLISHED]
        if any(map(self.includes, heads)) or any(
            not self._further(head) or self._moved_on(head, stamp, settings) for head in settled
        ):
            self.remember(heads, Color.RED if outvoted else evidence.proposed, stamp)

    def admits(self, head: Light, observation: Observation, settings: ArbiterSettings) -> bool:
        """Whether this head's green may speak for the junction."""
        if not self._heads or self.includes(head):
            return True
        still_green = any(light.color is Color.GREEN and self.includes(light) for light in observation.lights)
        if self.color is Color.GREEN and still_green and not self._further(head):
            return True
        return self._moved_on(head, observation.stamp, settings)

    def includes(self, head: Light) -> bool:
        """A remembered head, or one of its place and size."""
        sighting = self._sightings[head.track]
        alike = any(
            (track == head.track and sighting.first == known.first) or _alike(head.box, known.box)
            for track, known in self._heads.items()
        )
        return not sighting.rival and (alike or self._covers_a_head(head))

    @property
    def size(self) -> float:
        """Of its largest head, which a last glimpse of half of it does not shrink."""
        return max((max(head.box.size, head.size) for head in self._heads.values()), default=0.0)

    @property
    def waited_for(self) -> bool:
        """Whether it said stop for so long that the vehicle may be standing at it."""
        return self.seen - self._stopped_since >= LONG_STOP

    def holding(self, stamp: float, settings: ArbiterSettings) -> bool:
        return stamp - self.seen < settings.hold_time

    def flashing(self, stamp: float) -> bool:
        """Whether it has come back twice in a flashing light's rhythm, and keeps to it."""
        if len(self._dark_phases) < 2 or stamp - self.seen > DARK_PHASE[1]:
            return False
        earlier, later = self._dark_phases
        return FLASH_PERIOD[0] <= later - earlier <= FLASH_PERIOD[1] and stamp - later <= FLASH_PERIOD[1]

    def passed(self, observation: Observation) -> bool:
        """Whether its green heads, last seen moving towards an edge of the frame and close to it, are gone."""
        if self.color is not Color.GREEN or any(map(self.includes, observation.lights)):
            return False
        return all(_leaving(head, observation.width) for head in self._heads.values() if head.seen == self.seen)

    def rescale(self, factor: float) -> None:
        """The camera's resolution has changed."""
        self._sightings = {}
        for head in self._heads.values():
            head.box, head.size = head.box.scaled(factor, factor), head.size * factor

    def forget(self) -> None:
        self.color, self.seen, self._heads = Color.NONE, -math.inf, {}

    def _covers_a_head(self, light: Light) -> bool:
        """A detector may box a lamp alone in one frame, and its whole head in the next."""
        return any(
            SAME_SIZE * known.box.size <= light.box.size <= WHOLE_HEAD * known.box.size
            and light.box.intersection(known.box) > COVERED * known.box.area
            for known in self._heads.values()
        )

    def _further(self, head: Light) -> bool:
        return head.box.size < SAME_SIZE * self.size

    def _moved_on(self, head: Light, stamp: float, settings: ArbiterSettings) -> bool:
        """Whether the remembered heads are behind us. Time alone cannot tell: the vehicle may still wait at a red."""
        if self.holding(stamp, settings):
            return False
        sighting = self._sightings[head.track]
        waiting = self.waited_for and (sighting.rival or self._further(head))
        return not waiting or sighting.size >= APPROACHED * sighting.size_in_hold


def _alike(one: Box, other: Box) -> bool:
    smaller, larger = sorted((one.size, other.size))
    return smaller >= SAME_SIZE * larger and math.dist(one.center, other.center) <= SAME_PLACE * larger


def _leaving(head: Sighting, width: int) -> bool:
    def gaps(box: Box) -> tuple[float, float, float]:
        return box.x1, box.y1, width - box.x2

    size = head.box.size
    return any(
        gap < size and gap < first - size / 2 for gap, first in zip(gaps(head.box), gaps(head.first), strict=True)
    )

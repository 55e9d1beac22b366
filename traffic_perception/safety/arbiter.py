"""The last word. It turns a proposed green into green only on lasting, fresh and uncontradicted evidence."""

import math
from dataclasses import dataclass, replace

from traffic_perception.results import (
    DIRECTIONS,
    STOP_COLORS,
    Color,
    Decision,
    Health,
    Light,
    MapUse,
    Observation,
    Reason,
    Shape,
)
from traffic_perception.safety.evidence import Evidence, weigh
from traffic_perception.safety.freshness import TICK, Moment, stamp_fault
from traffic_perception.safety.junction import Junction
from traffic_perception.settings import ArbiterSettings

CAMERA_FAULTS = {
    Health.UNKNOWN: Reason.CAMERA_UNKNOWN,
    Health.COVERED: Reason.CAMERA_COVERED,
    Health.BLINDED: Reason.CAMERA_BLINDED,
    Health.MONOCHROME: Reason.CAMERA_MONOCHROME,
    Health.BAD_FRAME: Reason.BAD_FRAME,
    Health.MODEL_FAULT: Reason.MODEL_FAULT,
}
REWIND = 1.0  # seconds that the clock goes back when a drive starts again; a late frame leaves a hold in place


@dataclass(frozen=True)
class Streak:
    """One head's green since the last contradiction."""

    first: float
    last: float
    frames: int


@dataclass(frozen=True)
class Green:
    head: Light
    moment: Moment
    missed_at: float = math.inf  # when the first frame without it arrived


class Arbiter:
    """Reads no clock: `now` is on the stamps' clock, and `steady` on one that never jumps or pauses."""

    def __init__(self, settings: ArbiterSettings = ArbiterSettings()) -> None:
        self.settings = settings
        self.junction = Junction()
        self._streaks: dict[int, Streak] = {}
        self._green: Green | None = None
        self._verdict = (Color.UNKNOWN, Reason.NO_INPUT)  # of the last frame, failing green
        self._proposed = Color.UNKNOWN
        self._previous_stamp: float | None = None
        self._moment = Moment()
        self._fault: Reason | None = Reason.NO_INPUT  # why the last frame was of no use
        self._clear_since = math.inf  # the stamp since which the road has had no governing head
        self._clock = Moment()  # `now`, and when it last changed
        self._hint: tuple[Shape, float] | None = None  # a direction, and when it was given
        self._group: tuple[int, ...] = ()
        self._nearest_size, self._width = 0.0, 0
        self.blind = True  # whether the last decision had no usable frame

    @property
    def direction(self) -> Shape:
        return self._hint[0] if self._hint else DIRECTIONS[self.settings.direction]

    @property
    def head_size(self) -> float:
        """Of the heads that the decision is about, in pixels."""
        held = self.junction.holding(self._previous_stamp or 0.0, self.settings) or self.junction.waited_for
        return max(self._nearest_size, self.junction.size if held else 0.0)

    def hint(self, direction: Shape, now: float) -> None:
        """The direction, from the stack. Once given, it must be repeated; UNKNOWN counts as stale."""
        if direction is not self.direction:
            self._start_over()
        self._hint = (direction, now)

    def hint_stale(self, now: float) -> bool:
        if self._hint is None:
            return False
        direction, given = self._hint
        return direction not in DIRECTIONS.values() or not abs(now - given) <= self.settings.direction_timeout

    def configure(self, settings: ArbiterSettings) -> None:
        """Green is earned again under new settings, such as a new direction. A hold stays."""
        if settings != self.settings:
            self.settings = settings
            self._start_over()

    def update(self, observation: Observation, now: float, steady: float | None = None) -> Decision:
        """Take in a frame, and decide."""
        steady = now if steady is None else steady
        stamp, health = observation.stamp, observation.state.health
        evidence = weigh(observation, self.direction, self.settings.min_confidence)
        self._proposed = evidence.proposed
        fault = stamp_fault(stamp, self._previous_stamp, now, self.settings)
        if self._previous_stamp is not None and now < self._previous_stamp - REWIND:
            self.junction, self._previous_stamp = Junction(), None
        if fault in (None, Reason.BACKWARD_STAMP, Reason.STALE):
            self._previous_stamp = stamp
        if not self._moment.fresh(max(stamp, self._moment.stamp), steady, self.settings):
            self._interrupt()

        self._fault = CAMERA_FAULTS.get(health) or fault or (Reason.CAMERA_FROZEN if health is Health.FROZEN else None)
        if self._fault is None:
            self._moment = Moment(stamp, steady)
            if observation.map is MapUse.FRESH and observation.groups[:1] not in ((), self._group):
                self._group, self.junction = observation.groups[:1], Junction()  # the map names another junction
                self._end_green()
            self._nearest_size = max((light.box.size for light in observation.lights if light.nearest), default=0.0)
            if observation.width and observation.width != self._width:
                self.junction.rescale(observation.width / (self._width or observation.width))
                self._width = observation.width
                self._end_green()
            self.junction.watch(observation, self.settings)
            self._weigh_in(observation, evidence, now)
        elif self._fault in (Reason.REPEATED_STAMP, Reason.CAMERA_FROZEN) and not (
            self._green and evidence.contradiction
        ):
            self._miss_green(now)  # nothing new: the last verdict stands until it is stale
            if evidence.contradiction:
                self._end_green()
        else:
            self._interrupt()
            self._moment = Moment()
        return self.decide(now, steady)

    def decide(self, now: float, steady: float | None = None) -> Decision:
        """The decision as of now. Call this on a timer too: silence must end green."""
        steady = now if steady is None else steady
        settings, green = self.settings, self._green
        if now != self._clock.stamp:
            self._clock = Moment(now, steady)
        decision = Decision(Color.UNKNOWN, self._proposed, Reason.STALE, now + settings.max_age, self.direction)

        self.blind = not self._moment.fresh(now, steady, settings)
        if self.hint_stale(now):
            return replace(decision, reason=Reason.DIRECTION_STALE)
        if green and green.moment.fresh(now, steady, settings):
            until = min(green.moment.stamp + settings.max_age, green.missed_at + settings.bridge_time)
            if now <= until + TICK and (lamp := green.head.signal(self.direction)):
                reason = Reason.CONFIRMED if green.missed_at == math.inf else Reason.BRIDGING
                return Decision(Color.GREEN, Color.GREEN, reason, until, self.direction, green.head.track, lamp.shape)

        color, reason = self._verdict
        if self.blind:
            color, reason = Color.UNKNOWN, self._why_stale(now, steady)
        elif self._fault and color is Color.UNKNOWN:
            reason = self._fault
        if settings.unconfirmed_is_red and color is Color.UNKNOWN and self._proposed is Color.GREEN:
            color = Color.RED
        if color is Color.NONE:
            decision = replace(decision, valid_until=self._moment.stamp + settings.max_age)
        return replace(decision, color=color, reason=reason)

    def _weigh_in(self, observation: Observation, evidence: Evidence, now: float) -> None:
        stamp, junction = observation.stamp, self.junction
        self._clear_since = min(self._clear_since, stamp) if evidence.proposed is Color.NONE else math.inf
        if evidence.contradiction:
            self._end_green()
            stop = evidence.proposed if evidence.reason is Reason.STOP_LIGHT else Color.UNKNOWN
            if evidence.heads:
                junction.note_stop(evidence, stamp, self.settings)
            self._verdict = (stop, Reason.FLASHING if stop and junction.flashing(stamp) else evidence.reason)
            lost = junction.color in STOP_COLORS and junction.seen < stamp and junction.holding(stamp, self.settings)
            if stop is Color.YELLOW and lost:
                self._verdict = (Color.RED, Reason.LIGHT_LOST)  # a further yellow does not soften the hold
            return

        if junction.passed(observation):
            junction.forget()
            self._clear_since = -math.inf
        lasting = self._count(evidence.heads, stamp)
        admitted = [head for head in evidence.heads if junction.admits(head, observation, self.settings)]
        if confirmed := [head for head in admitted if head in lasting]:
            junction.remember(admitted, Color.GREEN, stamp)
            self._green = Green(max(confirmed, key=lambda head: head.box.size), self._moment)
        else:
            self._miss_green(now)
        self._verdict = self._short_of_green(evidence, bool(admitted), stamp)

    def _count(self, heads: tuple[Light, ...], stamp: float) -> list[Light]:
        """Add a frame to each head's streak, and return the heads whose green has lasted."""
        settings = self.settings
        self._streaks = {
            track: run for track, run in self._streaks.items() if stamp - run.last <= settings.max_age + TICK
        }
        lasting = []
        for track, head in {head.track: head for head in heads}.items():
            run = self._streaks.get(track, Streak(stamp, stamp, 0))
            run = self._streaks[track] = Streak(run.first, stamp, run.frames + 1)
            if run.frames >= settings.confirm_frames and run.last - run.first >= settings.confirm_time - TICK:
                lasting.append(head)
        return lasting

    def _short_of_green(self, evidence: Evidence, admitted: bool, stamp: float) -> tuple[Color, Reason]:
        junction = self.junction
        if admitted:
            return Color.UNKNOWN, Reason.CONFIRMING
        if junction.holding(stamp, self.settings):
            if junction.flashing(stamp):
                return junction.color, Reason.FLASHING
            if junction.color in STOP_COLORS:
                flicker = stamp - junction.seen <= self.settings.bridge_time
                return junction.color if flicker else Color.RED, Reason.LIGHT_LOST
            if evidence.heads or evidence.proposed is Color.NONE:
                return Color.UNKNOWN, Reason.LIGHT_LOST
        if evidence.proposed is not Color.NONE:
            return Color.UNKNOWN, Reason.FURTHER_LIGHT if evidence.heads else evidence.reason
        if stamp - self._clear_since < self.settings.none_after - TICK:
            return Color.UNKNOWN, Reason.LOOKING
        return Color.NONE, Reason.PASSED if self._clear_since == -math.inf else Reason.NO_LIGHT

    def _why_stale(self, now: float, steady: float) -> Reason:
        if self._fault not in (None, Reason.NO_INPUT, Reason.REPEATED_STAMP, Reason.FUTURE_STAMP):
            return self._fault
        if steady - self._clock.steady > self.settings.max_silence / 2:
            return Reason.CLOCK_MISSING if now == 0 else Reason.CLOCK_PAUSED
        return self._fault or Reason.STALE

    def _miss_green(self, now: float) -> None:
        if self._green:
            self._green = replace(self._green, missed_at=min(self._green.missed_at, now))

    def _end_green(self) -> None:
        self._green, self._streaks = None, {}

    def _start_over(self) -> None:
        self._end_green()
        self._verdict = (Color.UNKNOWN, Reason.CONFIRMING)

    def _interrupt(self) -> None:
        """After a gap in what the camera showed, both green and a clear road are established anew."""
        self._end_green()
        self._clear_since = math.inf

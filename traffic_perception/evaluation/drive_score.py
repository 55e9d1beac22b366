"""A drive's decisions against its truth, one frame at a time."""

from traffic_perception.datasets.intervals import ROUNDING, Interval, Timeline
from traffic_perception.evaluation.figures import Figures
from traffic_perception.results import Color, Result

AFTER_GREEN = 0.2  # seconds in which a green decision is not yet false
INTO_GREEN = 0.5  # seconds in which green is not yet owed
STABLE_FRAMES = 3
SIZES = ((16, "under_16px"), (32, "16_to_32px"), (64, "32_to_64px"), (float("inf"), "over_64px"))


def size_group(pixels: float) -> str:
    return next(name for limit, name in SIZES if pixels < limit)


class DriveScore:
    def __init__(self, truth: Timeline, figures: Figures) -> None:
        self._truth, self._figures = truth, figures
        self._greens = Timeline(
            Interval(i.start, i.end + AFTER_GREEN, i.state) for i in truth.intervals if i.state == "green"
        )
        self._phase: Interval | None = None
        self._reached = False  # whether this phase has had its green, or its stop
        self._after_green = False
        self._was_green = False
        self._interruptions = 0
        self._size = 0.0  # of the governing light, when last seen
        self._frames_seen = 0
        self._unseen_since = -float("inf")

    def add(self, time: float, result: Result, night: bool | None) -> str | None:
        """Score a frame, and name its failure if it has one."""
        figures, decision = self._figures, result.decision
        green = decision.color is Color.GREEN
        if decision.proposed is Color.GREEN and not green:
            figures.downgrade(decision.reason.value)
        self._follow_light(time, result)
        phase = self._truth.at(time)
        if phase != self._phase:
            self.finish()
            self._after_green = bool(self._phase and self._phase.state == "green")
            self._phase, self._reached, self._interruptions = phase, False, 0
        was_green, self._was_green = self._was_green, green
        if phase is None:
            return None

        groups = [] if night is None else ["night" if night else "day"]
        groups += [size_group(self._size)] if self._size and phase.state != "none" else []
        figures.confuse("before_arbiter", phase.state, decision.proposed.word)
        figures.confuse("after_arbiter", phase.state, decision.color.word)
        if phase.state != "green":
            if self._after_green and not self._reached and not green:
                self._reached = True
                figures.sample("time_to_stop_s", max(time - phase.start, 0))
            false_green = green and self._greens.at(time) is None
            figures.count("false_green", false_green, groups)
            missed = decision.color is Color.NONE and phase.state != "none"
            return "false green" if false_green else "missed stop" if missed else None

        self._interruptions += self._reached and was_green and not green
        if green and not self._reached:
            self._reached = True
            figures.sample("time_to_green_s", max(time - phase.start, 0))
        if time + ROUNDING < phase.start + INTO_GREEN:
            return None
        figures.count("availability", green, groups)
        return None if green else "missed green"

    def finish(self) -> None:
        if self._phase and self._phase.state == "green":
            self._figures.sample("interruptions_per_green", self._interruptions)
            self._figures.count("greens_reached", self._reached)

    def _follow_light(self, time: float, result: Result) -> None:
        size = max((light.box.size for light in result.lights if light.nearest), default=0.0)
        if not size:
            self._unseen_since = min(self._unseen_since, time)
            self._frames_seen = 0
            return
        self._size = size
        self._frames_seen += 1
        if self._frames_seen >= STABLE_FRAMES:
            if time - self._unseen_since > 1:  # a new light, not a dropout
                self._figures.sample("first_detection_px", size)
            self._unseen_since = float("inf")

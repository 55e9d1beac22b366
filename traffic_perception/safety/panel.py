"""One decision from several cameras, each of which confirms for itself."""

from dataclasses import replace

from traffic_perception.results import STOP_COLORS, Color, Decision, Observation, Reason, Shape
from traffic_perception.safety.arbiter import Arbiter
from traffic_perception.safety.junction import SAME_SIZE
from traffic_perception.settings import ArbiterSettings

# A camera with one of these reasons has nothing against another's green.
UNSURE = (Reason.CONFIRMING, Reason.LOOKING, Reason.LOW_CONFIDENCE, Reason.LIGHT_LOST, Reason.EXPECTED_UNSEEN)


class Panel:
    def __init__(self, settings: ArbiterSettings = ArbiterSettings()) -> None:
        self.settings = settings
        self._focal_lengths = settings.focal_lengths
        self.arbiters = {camera: Arbiter(settings) for camera in self._focal_lengths}
        self.failed: dict[str, Reason] = {}  # as of the last decision

    def configure(self, settings: ArbiterSettings) -> None:
        self.settings = settings
        for arbiter in self.arbiters.values():
            arbiter.configure(settings)

    def hint(self, direction: Shape, now: float) -> None:
        for arbiter in self.arbiters.values():
            arbiter.hint(direction, now)

    def usable_direction(self, now: float) -> Shape:
        """The direction that is decided for, or straight on while its hint is stale."""
        arbiter = next(iter(self.arbiters.values()))
        return Shape.STRAIGHT if arbiter.hint_stale(now) else arbiter.direction

    def update(self, camera: str, observation: Observation, now: float, steady: float | None = None) -> Decision:
        self.arbiters[camera].update(observation, now, steady)
        return self.decide(now, steady)

    def decide(self, now: float, steady: float | None = None) -> Decision:
        decisions = {name: replace(arbiter.decide(now, steady), camera=name) for name, arbiter in self.arbiters.items()}
        self.failed = {name: decisions[name].reason for name, arbiter in self.arbiters.items() if arbiter.blind}
        if len(self.failed) == len(decisions) or len(decisions) == 1:
            return next(iter(decisions.values()))

        for name in self.failed:
            junction = self.arbiters[name].junction
            if junction.color in STOP_COLORS and junction.holding(now, self.settings):
                decisions[name] = replace(decisions[name], color=Color.RED)
            else:
                del decisions[name]
        # Size over focal length compares distances between cameras: a tele lens may show only the next junction.
        sizes = {name: self.arbiters[name].head_size / self._focal_lengths[name] for name in decisions}
        nearest = [decisions[name] for name, size in sizes.items() if size >= SAME_SIZE * max(sizes.values())]
        chosen = agreed(nearest)
        if chosen.color is Color.NONE and any(other.color is not Color.NONE for other in decisions.values()):
            return replace(chosen, color=Color.UNKNOWN, reason=Reason.FURTHER_LIGHT)
        return chosen


def agreed(decisions: list[Decision]) -> Decision:
    """One decision from several about the same junction."""
    greens = [decision for decision in decisions if decision.color is Color.GREEN]
    stops = [decision for decision in decisions if decision.color in STOP_COLORS]
    unknown = [decision for decision in decisions if decision.color is Color.UNKNOWN]
    if greens and any(stop.reason in (Reason.STOP_LIGHT, Reason.FLASHING) for stop in stops):
        return Decision(Color.UNKNOWN, Color.GREEN, Reason.CAMERAS_DISAGREE, stops[0].valid_until, stops[0].direction)
    if stops:
        return min(stops, key=lambda decision: decision.color)
    objections = [decision for decision in unknown if decision.reason not in UNSURE]
    return (objections or sorted(greens, key=lambda green: -green.valid_until) or unknown or decisions)[0]

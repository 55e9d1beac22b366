"""One arbiter for each signal group of a map, so that no junction inherits another's green."""

from dataclasses import replace

from traffic_perception.results import Color, Decision, MapUse, Observation, Shape
from traffic_perception.safety.arbiter import Arbiter
from traffic_perception.settings import ArbiterSettings


class GroupArbiters:
    def __init__(self, settings: ArbiterSettings) -> None:
        self.settings = settings
        self._arbiters: dict[int, Arbiter] = {}
        self._last_expected: dict[int, float] = {}
        self._hint: tuple[Shape, float] | None = None

    def configure(self, settings: ArbiterSettings) -> None:
        self.settings = settings
        for arbiter in self._arbiters.values():
            arbiter.configure(settings)

    def hint(self, direction: Shape, now: float) -> None:
        self._hint = (direction, now)

    def direction(self, now: float) -> Shape | None:
        """The hinted direction, while it is fresh."""
        fresh = self._hint and abs(now - self._hint[1]) <= self.settings.direction_timeout
        return self._hint[0] if self._hint and fresh and self._hint[0] is not Shape.UNKNOWN else None

    def update(self, observation: Observation, named_group: int | None, now: float, steady: float) -> None:
        """`named_group` is the junction ahead, for frames that came without regions."""
        if observation.map is MapUse.UNUSED and observation.width:
            views = {named_group: observation} if named_group else {}
        else:
            views = {group: _view_of(group, observation) for group in observation.groups}
        if observation.map is MapUse.FRESH or views:
            self._last_expected.update(dict.fromkeys(views, now))
            for group in [group for group, last in self._last_expected.items() if abs(now - last) > self.settings.hold_time]:
                del self._last_expected[group], self._arbiters[group]
        for group in self._last_expected:
            arbiter = self._arbiters.setdefault(group, Arbiter(self.settings))
            arbiter.hint(self.direction(now) or Shape.STRAIGHT, now)
            # A group that this frame does not speak of learns only that its heads were not seen.
            unseen = replace(observation, lights=(), state=replace(observation.state, color=Color.UNKNOWN))
            arbiter.update(views.get(group, unseen), now, steady)

    def decide(self, now: float, steady: float) -> dict[int, Decision]:
        for arbiter in self._arbiters.values():
            arbiter.hint(self.direction(now) or Shape.STRAIGHT, now)
        return {group: arbiter.decide(now, steady) for group, arbiter in self._arbiters.items()}


def _view_of(group: int, observation: Observation) -> Observation:
    lights = tuple(replace(light, nearest=True) for light in observation.lights if light.group == group)
    return replace(observation, lights=lights, groups=(group,))

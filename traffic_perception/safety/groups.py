"""One arbiter for each signal group of a map, so that no junction inherits another's green."""

from dataclasses import replace

from traffic_perception.results import Decision, MapUse, Observation, Shape
from traffic_perception.safety.arbiter import Arbiter
from traffic_perception.settings import ArbiterSettings


class GroupArbiters:
    def __init__(self, settings: ArbiterSettings) -> None:
        self._settings = settings
        self._arbiters: dict[int, Arbiter] = {}
        self._last_expected: dict[int, float] = {}

    def configure(self, settings: ArbiterSettings) -> None:
        self._settings = settings
        for arbiter in self._arbiters.values():
            arbiter.configure(settings)

    def update(self, observation: Observation, direction: Shape, now: float, steady: float) -> None:
        if observation.map is MapUse.FRESH:  # only a working map can say that a junction is behind us
            self._last_expected |= dict.fromkeys(observation.groups, now)
            recent = [
                group for group, last in self._last_expected.items() if abs(now - last) < self._settings.hold_time
            ]
            self._last_expected = {group: self._last_expected[group] for group in (*observation.groups, *recent)}
            self._arbiters = {
                group: self._arbiters.get(group) or Arbiter(self._settings) for group in self._last_expected
            }
        for group, arbiter in self._arbiters.items():
            arbiter.hint(direction, now)
            heads = tuple(replace(light, nearest=True) for light in observation.lights if light.group == group)
            use = MapUse.STALE if observation.map is MapUse.UNUSED else observation.map
            arbiter.update(replace(observation, lights=heads, map=use, groups=(group,)), now, steady)

    def decide(self, direction: Shape, now: float, steady: float) -> dict[int, Decision]:
        for arbiter in self._arbiters.values():
            arbiter.hint(direction, now)
        return {group: arbiter.decide(now, steady) for group, arbiter in self._arbiters.items()}

"""Joins the `lights` and `light_state` of one frame."""

from typing import Any

from traffic_perception.messages import read_observation, seconds
from traffic_perception.results import STOP_COLORS, Color, Health, LightState, Observation

MOST_WAITING = 30


class Pairing:
    def __init__(self) -> None:
        self._waiting: dict[float, dict[str, Any]] = {}

    def add(self, topic: str, message: Any) -> list[Observation]:
        """What this message completes, oldest first."""
        stamp = seconds(message.header.stamp)
        halves = self._waiting.setdefault(stamp, {})
        halves[topic] = message
        if len(halves) < 2:
            if len(self._waiting) > MOST_WAITING:
                del self._waiting[next(iter(self._waiting))]
            return []
        observations = []
        while (oldest := next(iter(self._waiting))) != stamp:
            # Separate nodes drop different frames. A stop that only one of them saw still ends green.
            if _says_stop(self._waiting.pop(oldest)) and oldest < stamp:
                observations.append(Observation(oldest, 0, 0, LightState(Color.RED, 0.0, Health.OK)))
        del self._waiting[stamp]
        return [*observations, read_observation(halves["lights"], halves["light_state"])]

    def missing(self) -> str | None:
        """The topic that has fallen silent while the other goes on."""
        heard = {topic for halves in self._waiting.values() for topic in halves}
        return ({"lights", "light_state"} - heard).pop() if len(self._waiting) > 3 and len(heard) == 1 else None


def _says_stop(half: dict[str, Any]) -> bool:
    if "light_state" in half:
        return half["light_state"].color in STOP_COLORS
    return any(light.governs and light.color in STOP_COLORS for light in half["lights"].lights)

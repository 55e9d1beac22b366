"""Which heads belong to the nearest junction, when no map says so."""

import math
from dataclasses import dataclass, replace

from traffic_perception.results import STOP_COLORS, Color, Light

CREDIBLE = 0.35  # least belief in a head that may govern
# Least share of the best head's belief. It is more for something well below that head, where tail lights are.
RIVAL, RIVAL_IF_LOW = 0.62, 0.85
# Least size of a head of the nearest junction, against the largest. Further heads look smaller and lower, so a red that
# is no lower belongs to the junction even if it is small.
NEAR, NEAR_IF_STOP = 0.6, 0.45
SETTLING = 0.2  # seconds

Beliefs = dict[Light, float]  # how far both networks take each for a lit vehicle head that faces us


@dataclass(frozen=True)
class Impression:
    stamp: float
    color: Color
    belief: float
    size: float


class NearestJunction:
    """Boxes and beliefs jitter by a fifth from frame to frame, so each head is judged by its last few."""

    def __init__(self) -> None:
        self._impressions: dict[int, Impression] = {}

    def mark(self, beliefs: Beliefs, horizon: float, stamp: float) -> Beliefs:
        """The nearest junction is the one with the largest credible heads."""
        self._impressions = {
            track: last for track, last in self._impressions.items() if 0 < stamp - last.stamp < 4 * SETTLING
        }
        if not beliefs:
            return {}
        seen = {light: self._settled(light, belief, stamp) for light, belief in beliefs.items()}
        best = max(seen, key=lambda light: seen[light].belief)

        def credible(light: Light) -> bool:
            low = light.box.center[1] > max(horizon, best.box.y2)
            return seen[light].belief >= max(CREDIBLE, seen[best].belief * (RIVAL_IF_LOW if low else RIVAL))

        largest = max(filter(credible, seen), key=lambda light: seen[light].size, default=best)

        def nearest(light: Light) -> bool:
            overhead = light.box.center[1] < largest.box.y2
            stops = light.color in STOP_COLORS or light.scene_color in STOP_COLORS
            least = NEAR_IF_STOP if stops and overhead else NEAR
            return credible(light) and seen[light].size >= least * seen[largest].size

        return {replace(light, nearest=nearest(light)): seen[light].belief for light in seen}

    def _settled(self, light: Light, belief: float, stamp: float) -> Impression:
        size, last = light.box.size, self._impressions.get(light.track)
        if not light.lamps:  # a flashing or flickering head is no less credible for its dark frames
            return Impression(stamp, light.color, belief, size)
        if last and not (last.color is Color.GREEN and light.color in STOP_COLORS):  # that change counts at once
            kept = math.exp((last.stamp - stamp) / SETTLING)
            belief, size = belief + kept * (last.belief - belief), size + kept * (last.size - size)
        self._impressions[light.track] = Impression(stamp, light.color, belief, size)
        return self._impressions[light.track]

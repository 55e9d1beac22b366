"""Made-up observations, and a camera that shows them to an arbiter."""

from dataclasses import replace

from traffic_perception.geometry import Box
from traffic_perception.results import Color, Health, Lamp, Light, LightState, Observation, Shape
from traffic_perception.safety.arbiter import Arbiter
from traffic_perception.settings import ArbiterSettings

RED, YELLOW, GREEN, NONE, UNKNOWN = Color.RED, Color.YELLOW, Color.GREEN, Color.NONE, Color.UNKNOWN


def head(lamps, track=1, x=640, y=200, size=60, confidence=0.99, **changes):
    parts = [lamp.upper().partition("_") for lamp in lamps.split("+")]
    lit = tuple(Lamp(Color[color], Shape[shape or "CIRCLE"], confidence) for color, _, shape in parts)
    color = min(lamp.color for lamp in lit)
    green = 0.99 if "green" in lamps else 0.01
    light = Light(Box.around(x, y, size / 3, size), 0.9, color, 0.99, lit, color, green, False, track, nearest=True)
    return replace(light, **changes)


def seen(stamp, *lights, state=None, health=Health.OK, **changes):
    if state is None:
        state = min((light.signal(Shape.STRAIGHT).color for light in lights if light.governs), default=NONE)
    return replace(Observation(stamp, 1280, 720, LightState(state, 0.9, health), lights), **changes)


def far(lamps, **changes):
    """A head of the next junction, which perception takes for the nearest when it sees no other."""
    return head(lamps, **{"track": 9, "x": 660, "y": 300, "size": 20, **changes})


class Camera:
    def __init__(self, rate=10, latency=0.0, **settings):
        self.arbiter = Arbiter(ArbiterSettings(**settings))
        self.rate, self.latency, self.time = rate, latency, 100.0

    def frame(self, *lights, **changes):
        self.time += 1 / self.rate
        return self.arbiter.update(seen(self.time, *lights, **changes), self.time + self.latency)

    def show(self, seconds, *lights, **changes):
        return [self.frame(*lights, **changes) for _ in range(round(seconds * self.rate))]


def colors(decisions):
    return {decision.color for decision in decisions}


def on_green(**settings):
    camera = Camera(**settings)
    assert camera.show(1, head("green"))[-1].color is GREEN
    return camera

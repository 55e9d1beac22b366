"""On any sequence of inputs, green implies the design's conditions. They are restated here, apart from the arbiter."""

from dataclasses import dataclass

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule
from timelines import GREEN, NONE, RED, UNKNOWN, YELLOW, head, seen

from traffic_perception.results import Health, Observation, Shape
from traffic_perception.safety.arbiter import Arbiter
from traffic_perception.settings import ArbiterSettings

SLACK = 1e-5
PLACES = {1: {"x": 640, "size": 60}, 2: {"x": 1000, "size": 55}, 3: {"x": 660, "y": 320, "size": 20}}


def mostly(usual, *others):
    return st.sampled_from([usual] * 2 * len(others) + list(others))


def heads(track):
    return st.builds(
        head,
        mostly("green", "red", "yellow", "red+green_left", "green+red_left", "green_left"),
        track=st.just(track),
        confidence=mostly(0.99, 0.5),
        scene_green=mostly(0.99, 0.2),
        green_vetoed=mostly(False, True),
        nearest=mostly(True, False),
        **{name: st.just(value) for name, value in PLACES[track].items()},
    )


@dataclass
class Arrival:
    frame: Observation
    now: float
    steady: float
    usable: bool  # a healthy, new and timely frame
    repeated: bool


class AnyInput(RuleBasedStateMachine):
    @initialize(direction=st.sampled_from([Shape.STRAIGHT, Shape.LEFT]))
    def start(self, direction):
        self.direction = direction
        self.arbiter = Arbiter(ArbiterSettings(direction=direction.word))
        self.now, self.steady, self.stamp = 1000.0, 0.0, 0.0
        self.arrivals = []

    @rule(
        lights=st.sets(st.sampled_from(list(PLACES))).flatmap(lambda tracks: st.tuples(*map(heads, sorted(tracks)))),
        state=mostly(None, RED, NONE, GREEN),
        health=mostly(Health.OK, Health.FROZEN, Health.COVERED, Health.MODEL_FAULT),
        age=mostly(0.0, "repeated", 0.14, 0.5, -0.1, -0.4),
        period=st.sampled_from([0.02, 0.1, 0.1]),
        times=st.sampled_from([1, 1, 2, 3, 4, 9]),
    )
    def frames(self, lights, state, health, age, period, times):
        for _ in range(times):
            self.wait(period, period)
            self.show(lights, state, health, age)

    @rule(seconds=st.sampled_from([0.01, 0.1, 0.2, 0.31, 6]), steady=st.sampled_from([0.01, 0.2, 0.31]))
    def wait(self, seconds, steady):
        self.now, self.steady = self.now + seconds, self.steady + steady

    @rule(times=st.sampled_from([1, 2, 3, 5]), period=st.sampled_from([0.02, 0.1, 0.2]))
    def good_frames(self, times, period):
        self.frames([head("green", **PLACES[1])], None, Health.OK, 0.0, period, times)

    @rule()
    def steady_good_evidence_reaches_green(self):
        """Once any hold is over, a head nearer than all before it, and seen for the first time."""
        self.wait(6, 6)
        self.frames([head("green", track=100 + len(self.arrivals), size=70)], None, Health.OK, 0.0, 0.1, 3)
        assert self.arbiter.decide(self.now, self.steady).color is GREEN

    def show(self, lights, state, health, age):
        stamp = self.stamp if age == "repeated" else self.now - age
        timely = -0.15 - SLACK <= self.now - stamp <= 0.3 + SLACK
        frame = seen(stamp, *lights, state=state, health=health)
        repeated = (stamp == self.stamp or (health is Health.FROZEN and timely)) and health in (
            Health.OK,
            Health.FROZEN,
        )
        self.arrivals.append(
            Arrival(frame, self.now, self.steady, health is Health.OK and timely and stamp > self.stamp, repeated)
        )
        self.stamp = stamp if timely else self.stamp
        self.check(self.arbiter.update(frame, self.now, self.steady))

    @invariant()
    def green_is_earned(self):
        self.check(self.arbiter.decide(self.now, self.steady))

    def check(self, decision):
        if decision.color is not GREEN:
            return
        since = []
        for arrival in reversed(self.arrivals):
            if self.contradicts(arrival):
                break
            since.insert(0, arrival)
        support = [item for item in since if item.usable and self.supports(item.frame, decision.track)]
        assert len({item.frame.stamp for item in support}) >= 3, "three distinct frames"
        first, last = support[0], support[-1]
        assert last.frame.stamp - first.frame.stamp >= 0.15 - SLACK, "spanning 0.15 s"
        assert self.now - last.frame.stamp <= 0.3 + SLACK, "fresh by its stamp"
        assert self.steady - last.steady <= 0.3 + SLACK, "fresh by the steady clock"
        assert self.now <= decision.valid_until + SLACK and decision.valid_until <= last.frame.stamp + 0.3 + SLACK
        if missed := since[next(index for index, item in enumerate(since) if item is last) + 1 :]:
            assert self.now - missed[0].now <= 0.15 + SLACK, "a dropout is bridged for 0.15 s"

    def lamps(self, light):
        """Those that address our direction."""
        arrows = [lamp for lamp in light.lamps if lamp.shape is self.direction]
        return arrows or [lamp for lamp in light.lamps if lamp.shape is Shape.CIRCLE]

    def supports(self, frame, track):
        return any(
            light.track == track
            and light.nearest
            and light.scene_green >= 0.7
            and lamp.color is GREEN
            and lamp.confidence >= 0.7
            and (frame.state.color is GREEN or lamp.shape is self.direction)
            for light in frame.lights
            for lamp in self.lamps(light)
        )

    def contradicts(self, arrival):
        junction = [light for light in arrival.frame.lights if light.nearest]
        greens = [(light, lamp) for light in junction for lamp in self.lamps(light) if lamp.color is GREEN]
        turning_on_circle = self.direction is Shape.LEFT and all(lamp.shape is Shape.CIRCLE for _, lamp in greens)
        return (
            not (arrival.usable or arrival.repeated)
            or any(lamp.color in (RED, YELLOW) for light in junction for lamp in self.lamps(light))
            or any(light.green_vetoed for light, _ in greens)
            or (turning_on_circle and any(light.color in (RED, YELLOW) for light in junction))
            or (arrival.frame.state.color is RED and all(lamp.shape is Shape.CIRCLE for _, lamp in greens))
        )

    @invariant()
    def nothing_is_upgraded(self):
        decision = self.arbiter.decide(self.now, self.steady)
        if self.arrivals and self.arrivals[-1].usable and self.contradicts(self.arrivals[-1]):
            assert decision.color in (RED, YELLOW, UNKNOWN)


TestAnyInput = AnyInput.TestCase
TestAnyInput.settings = settings(max_examples=250, stateful_step_count=25)

"""The record of a simulated drive, and the drive itself where there is no ROS."""

from collections.abc import Callable, Iterator

from traffic_perception.geometry import Image
from traffic_perception.pipeline import Pipeline
from traffic_perception.replay.bag_writer import BagWriter
from traffic_perception.results import Decision, Health, LightState, Observation, Result
from traffic_perception.sim.simulation import Simulation


class Logbook:
    """Writes images, truth and decisions to a bag, and tells a listener of each decision."""

    def __init__(self, bag: BagWriter, listener: Callable[[Decision, Simulation], None]) -> None:
        self._bag, self._listener = bag, listener
        self._header = None

    def frame(self, stamp: float, bgr: Image, simulation: Simulation) -> None:
        self._header = self._bag.messages.header(stamp)
        truth = Observation(stamp, 0, 0, LightState(simulation.truth, 1.0, Health.OK))
        self._bag.write_picture("/image", stamp, bgr)
        self._bag.write("/truth", stamp, self._bag.messages.light_state(self._header, truth))

    def decision(self, now: float, decision: Decision, simulation: Simulation) -> None:
        if self._header is not None:
            self._bag.write("/decision", now, self._bag.messages.decision(self._header, decision, now))
            self._listener(decision, simulation)


def drive(simulation: Simulation, pipeline: Pipeline, frame_rate: float = 20.0) -> Iterator[tuple[Image, Result]]:
    """The closed loop in one process, as fast as it goes."""
    while not simulation.finished:
        bgr = simulation.render()
        result = pipeline.process(bgr, simulation.time)
        yield bgr, result
        simulation.advance(1 / frame_rate, result.decision, simulation.time)

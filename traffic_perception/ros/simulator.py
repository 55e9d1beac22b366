"""simulator_node"""

import time
from collections.abc import Mapping
from typing import Any

from sensor_msgs.msg import Image
from std_msgs.msg import Float32

from traffic_perception import geometry
from traffic_perception.messages import NANO, read_decision
from traffic_perception.results import Decision, Health, LightState, Observation
from traffic_perception.ros.conversions import MESSAGES, image_message, message_type
from traffic_perception.ros.node import ManagedNode
from traffic_perception.settings import SimulatorSettings
from traffic_perception.sim.scenarios import scenario_named
from traffic_perception.sim.simulation import Simulation

LONGEST_STEP = 0.2  # seconds; on a stalled machine the world waits instead of jumping


class SimulatorNode(ManagedNode):
    groups = (SimulatorSettings,)
    patience = 4.0  # seconds that the world stands still for the other nodes to start

    def __init__(self) -> None:
        super().__init__("simulator")
        self.decision: Decision | None = None
        self.answered = False  # whether our images come back as decisions
        self._started = self._stepped = time.monotonic()
        self._images = self.create_publisher(Image, "image", 1)
        self._truth = self.create_publisher(message_type("LightState"), "truth", 10)
        self._speed = self.create_publisher(Float32, "speed", 10)
        self.on(message_type("Decision"), "decision", self._on_decision, 1)
        self._timer = self.every(1.0, self._step)
        self.start()

    def apply(self, values: Mapping[str, Any]) -> None:
        settings = SimulatorSettings.pick(values)
        self.simulation = Simulation(scenario_named(settings.scenario), settings.night)
        self._timer.timer_period_ns = round(NANO / settings.frame_rate)
        self._timer.reset()

    def watch(self, stamp: float, bgr: geometry.Image) -> None:
        """Called with each frame of the drive."""

    def _on_decision(self, message: Any) -> None:
        self.decision = read_decision(message)
        self.simulation.direction = self.decision.direction.word
        self.answered |= message.header.frame_id == "simulator_camera"

    def _step(self) -> None:
        elapsed, self._stepped = time.monotonic() - self._stepped, time.monotonic()
        if under_way := self.answered or self._stepped - self._started > self.patience:
            self.simulation.advance(min(elapsed, LONGEST_STEP), self.decision, self.now())
        if self.simulation.finished:
            self.done = not self.values["repeat"]
            self.apply(self.values)
            return
        bgr, stamp = self.simulation.render(), self.now()
        header = MESSAGES.header(stamp, "simulator_camera")
        self._images.publish(image_message(header, bgr))
        truth = Observation(stamp, 0, 0, LightState(self.simulation.truth, 1.0, Health.OK))
        self._truth.publish(MESSAGES.light_state(header, truth))
        self._speed.publish(Float32(data=float(self.simulation.vehicle.speed)))
        if under_way:
            self.watch(stamp, bgr)

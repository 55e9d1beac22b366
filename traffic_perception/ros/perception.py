"""perception_node, and the three nodes that each give one of its outputs."""

import time
from collections import deque
from collections.abc import Mapping
from functools import partial
from itertools import pairwise
from statistics import median
from typing import Any

from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Image

from traffic_perception.camera.decoding import decode
from traffic_perception.drawing import overlay
from traffic_perception.errors import InputError
from traffic_perception.messages import read_decision, read_regions, seconds
from traffic_perception.pipeline import Perception, health_after
from traffic_perception.results import Decision, Health, Observation
from traffic_perception.ros.camera_input import CameraInput
from traffic_perception.ros.conversions import MESSAGES, image_message, message_type
from traffic_perception.ros.node import ERROR, OK, WARN, ManagedNode
from traffic_perception.settings import CameraSettings, PerceptionSettings

OUTPUTS = {"lights": "TrafficLightArray", "light_state": "LightState", "signs": "TrafficSignArray"}
FOR_THE_ARBITER = ("lights", "light_state")
SILENCE = 2.0  # seconds
LOG_PERIOD = 5.0


class PerceptionNode(ManagedNode):
    groups = (PerceptionSettings, CameraSettings)
    default_name = "perception"
    outputs = tuple(OUTPUTS)

    def __init__(self) -> None:
        super().__init__(self.default_name)
        self._outputs = {
            topic: self.create_publisher(message_type(OUTPUTS[topic]), topic, 10) for topic in self.outputs
        }
        self._debug = self.create_publisher(Image, "debug/image", 1)
        self._decisions: Any = None
        self._decision: Decision | None = None
        self._regions: Any = None
        self._arrived = time.monotonic()
        self._recent: deque[tuple[float, float, float]] = deque(maxlen=60)  # stamp, seconds of work, latency
        self._frames = self._dropped = self._bad = self._frames_reported = 0
        self._trouble = ""
        self._camera = CameraInput(self, self._on_image)
        self.on(message_type("RegionArray"), "regions", self._on_regions, qos_profile_sensor_data)
        self.every(1.0, self._diagnose)
        self.start()

    def apply(self, values: Mapping[str, Any]) -> None:
        wanted = {"lights": self.outputs != ("signs",), "signs": "signs" in self.outputs}
        self._perception = Perception(PerceptionSettings.pick(values), **wanted)
        if self._regions:
            self._on_regions(self._regions)

    def _on_regions(self, message: Any) -> None:
        self._regions = message
        self._perception.expect(read_regions(message), seconds(message.header.stamp))

    def _on_image(self, message: Any) -> None:
        self._arrived, header, bgr = time.monotonic(), message.header, None
        stamp = seconds(header.stamp)
        try:
            bgr = decode(message)
            seen = self._perception.observe(bgr, stamp, partial(self._publish, FOR_THE_ARBITER, header))
            self._trouble = "" if seen.state.health is Health.OK else f"The camera is {seen.state.health.word}"
        except InputError as error:
            seen, self._trouble = Observation.failed(stamp, health_after(error)), str(error)
            self._publish(FOR_THE_ARBITER, header, seen)
            self._bad += 1
            self.get_logger().error(self._trouble, throttle_duration_sec=LOG_PERIOD)
        self._publish(("signs",), header, seen)
        self._count(stamp)
        if bgr is not None and self._watched():
            decision = self._decision if self._decision and self._decision.valid_until >= self.now() else None
            self._debug.publish(image_message(header, overlay(bgr, seen, decision)))

    def _publish(self, topics: tuple[str, ...], header: Any, seen: Observation) -> None:
        messages = {topic: getattr(MESSAGES, topic)(header, seen) for topic in topics if topic in self._outputs}
        for topic, message in messages.items():  # back to back, so that the arbiter wakes once for both
            self._outputs[topic].publish(message)

    def _watched(self) -> bool:
        """Whether someone takes debug/image. Only then are decisions followed, to draw them."""
        watched = self._debug.get_subscription_count() > 0
        if watched and self._decisions is None:
            self._decisions = self.on(message_type("Decision"), "decision", self._on_decision, 1)
        elif not watched and self._decisions is not None:
            self.destroy_subscription(self._decisions)
            self._decisions = None
        return bool(watched)

    def _on_decision(self, message: Any) -> None:
        self._decision = read_decision(message)

    def _count(self, stamp: float) -> None:
        self._frames += 1
        self._recent.append((stamp, time.monotonic() - self._arrived, self.now() - stamp))

    def _diagnose(self) -> None:
        if time.monotonic() - self._arrived > SILENCE:
            why = self._camera.why_silent()
            self.get_logger().warning(why, throttle_duration_sec=2 * LOG_PERIOD)
            self.report(ERROR, why, frames=self._frames)
        elif self._recent:
            rate, self._frames_reported = self._frames - self._frames_reported, self._frames
            stamps, work, latency = zip(*self._recent, strict=True)
            # Images carry no sequence number, so drops show only as gaps between stamps.
            gaps = [later - earlier for earlier, later in pairwise(stamps) if 0 < later - earlier < SILENCE]
            period = median(gaps or [SILENCE])
            self._dropped += sum(max(round(gap / period) - 1, 0) for gap in gaps[max(len(gaps) - rate, 0) :])
            self.report(
                WARN if self._trouble else OK,
                self._trouble or "Running",
                rate_hz=rate,
                processing_ms=round(1000 * median(work), 1),
                latency_ms=round(1000 * median(latency), 1),
                frames=self._frames,
                dropped_frames=self._dropped,
                bad_frames=self._bad,
            )


class LightColorNode(PerceptionNode):
    default_name, outputs = "light_color", ("lights",)


class LightStateNode(PerceptionNode):
    default_name, outputs = "light_state", ("light_state",)


class SignNode(PerceptionNode):
    default_name, outputs = "sign", ("signs",)

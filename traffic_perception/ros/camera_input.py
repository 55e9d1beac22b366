"""A subscription that follows the camera's message type and QoS, and can say why nothing arrives."""

from collections.abc import Callable
from typing import Any

from rclpy.exceptions import InvalidTopicNameException
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CompressedImage, Image

from traffic_perception.errors import InputError
from traffic_perception.ros.node import ManagedNode

TYPES = {"sensor_msgs/msg/Image": Image, "sensor_msgs/msg/CompressedImage": CompressedImage}


class CameraInput:
    def __init__(self, node: ManagedNode, action: Callable[[Any], None]) -> None:
        self._node, self._action = node, action
        self._name: str = node.values["image_topic"]
        try:
            self.topic: str = node.resolve_topic_name(self._name)
        except (InvalidTopicNameException, RuntimeError, ValueError):
            raise InputError(f"image_topic {self._name!r} is not a valid topic name") from None
        self._subscription: Any = None
        self._form: tuple[Any, bool] = (Image, False)
        self.follow_publishers()
        node.every(0.25, self.follow_publishers)

    def follow_publishers(self) -> None:
        """Best effort loses most large images, and reliable hears no best-effort camera: only matching works."""
        publishers = [info for info in self._publishers() if info.topic_type in TYPES]
        kind, reliable = self._form
        if publishers:
            kind, reliable = TYPES[publishers[0].topic_type], all(map(_reliable, publishers))
        if (setting := self._node.values["reliability"]) != "auto":
            reliable = setting == "reliable"
        if self._subscription is None or (kind, reliable) != self._form:
            if self._subscription is not None:
                self._node.destroy_subscription(self._subscription)
            policy = ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
            # A depth of one, so that the newest frame replaces any that waits.
            self._subscription = self._node.on(kind, self._name, self._action, QoSProfile(depth=1, reliability=policy))
            self._form = (kind, reliable)

    def why_silent(self) -> str:
        publishers = self._publishers()
        if not publishers:
            cause = f"No publisher on {self.topic}"
        elif not any(info.topic_type in TYPES for info in publishers):
            cause = f"Wrong type on {self.topic}: {publishers[0].topic_type}"
        elif self._form[1] and not any(map(_reliable, publishers)):
            cause = f"QoS mismatch on {self.topic}: its publisher is best effort, and reliability is set to reliable"
        else:
            cause = f"Silent publisher on {self.topic}: {publishers[0].node_name} is there, but no image arrives"
        others = [
            topic
            for topic, types in self._node.get_topic_names_and_types()
            if TYPES.keys() & types and self._node.count_publishers(topic) and not topic.endswith("/debug/image")
        ]
        return f"{cause}. Image topics: {', '.join(others) or 'none'}"

    def _publishers(self) -> list[Any]:
        return list(self._node.get_publishers_info_by_topic(self.topic))


def _reliable(publisher: Any) -> bool:
    return bool(publisher.qos_profile.reliability == ReliabilityPolicy.RELIABLE)

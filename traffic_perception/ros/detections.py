"""detections_node: lights and signs as vision_msgs/Detection2DArray."""

from typing import Any

from traffic_perception.messages import read_box, read_light
from traffic_perception.ros.conversions import message_type
from traffic_perception.ros.node import ManagedNode


class DetectionsNode(ManagedNode):
    def __init__(self) -> None:
        super().__init__("detections")
        self._array, self._detection, self._hypothesis = (
            message_type(f"vision_msgs/msg/{name}")
            for name in ("Detection2DArray", "Detection2D", "ObjectHypothesisWithPose")
        )
        self._lights, self._signs = (
            self.create_publisher(self._array, f"{name}/detections", 10) for name in ("lights", "signs")
        )
        self.on(message_type("TrafficLightArray"), "lights", self._on_lights)
        self.on(message_type("TrafficSignArray"), "signs", self._on_signs)
        self.start()

    def _on_lights(self, message: Any) -> None:
        found = [self._found(message, item, [(read_light(item).word, item.confidence)]) for item in message.lights]
        self._lights.publish(self._array(header=message.header, detections=found))

    def _on_signs(self, message: Any) -> None:
        found = []
        for sign in message.signs:
            others = [pair for pair in zip(sign.top_labels, sign.top_confidences, strict=True) if pair[0] != sign.label]
            found.append(self._found(message, sign, [(sign.label, sign.confidence), *others]))
        self._signs.publish(self._array(header=message.header, detections=found))

    def _found(self, message: Any, item: Any, classes: list[tuple[str, float]]) -> Any:
        detection, box = self._detection(header=message.header, id=str(item.track)), read_box(item.box)
        detection.bbox.center.position.x, detection.bbox.center.position.y = box.center
        detection.bbox.size_x, detection.bbox.size_y = box.width, box.height
        for name, score in classes:
            result = self._hypothesis()
            result.hypothesis.class_id, result.hypothesis.score = name, score
            detection.results.append(result)
        return detection

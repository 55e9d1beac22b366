"""autoware_node: the map-based detector's regions in, TrafficLightGroupArray out."""

import math
import time
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import Int64, String

from traffic_perception.geometry import Box
from traffic_perception.messages import read_decision, read_direction
from traffic_perception.results import STOP_COLORS, Decision, Region, Shape
from traffic_perception.ros.autoware_lamps import lamp_for
from traffic_perception.ros.conversions import MESSAGES, message_type
from traffic_perception.ros.lanelet_map import SignalMap
from traffic_perception.ros.node import OK, WARN, ManagedNode
from traffic_perception.safety.panel import agreed
from traffic_perception.settings import ArbiterSettings, AutowareSettings

PERIOD = 0.05  # seconds
ARBITER_SILENCE = 0.3  # it publishes every 0.1 s or sooner


class AutowareNode(ManagedNode):
    groups = (AutowareSettings,)

    def __init__(self) -> None:
        super().__init__("autoware_adapter")
        self._array, self._group, self._element = (
            message_type(f"autoware_perception_msgs/msg/TrafficLight{name}")
            for name in ("GroupArray", "Group", "Element")
        )
        self._hint_timeout = ArbiterSettings.pick(self.given).direction_timeout
        self._decisions: dict[int, Decision] = {}  # by group, the nearest first
        self._decided = -math.inf
        self._expected: list[int] = []
        self._direction = (Shape.UNKNOWN, -math.inf)
        self._named = (0, -math.inf)  # the junction ahead, from the topic
        self._nearest_tracks: set[int] = set()
        self._spent_tracks: set[int] = set()  # heads of the junction that was named before
        self._strangers: set[int] = set()
        self._signals = self.create_publisher(self._array, "traffic_signals", 1)
        self.on(String, "direction", self._on_direction)
        self._map = SignalMap({})
        if self.values["lanelet2_map"]:
            self._map = SignalMap.read(Path(self.values["lanelet2_map"]).expanduser())
            self._regions = self.create_publisher(message_type("RegionArray"), "regions", 1)
            rois = message_type("tier4_perception_msgs/msg/TrafficLightRoiArray")
            self.on(rois, "rois", self._on_rois, qos_profile_sensor_data)
            self.on(message_type("GroupDecisions"), "group_decisions", self._on_group_decisions, 1)
        else:
            self.on(Int64, "group_id", self._on_group_id)
            self.on(message_type("TrafficLightArray"), "lights", self._on_lights, 1)
            self.on(message_type("Decision"), "decision", self._on_decision, 1)
        self.every(PERIOD, self._publish)
        self.every(1.0, self._diagnose)
        self.start()

    def apply(self, values: Mapping[str, Any]) -> None:
        if self.values["group_id"] not in (0, values["group_id"]):
            self._leave_junction()

    def _on_direction(self, message: Any) -> None:
        self._direction = (read_direction(message), self.now())

    def _on_rois(self, message: Any) -> None:
        regions = []
        for item in message.rois:
            if item.traffic_light_type != item.CAR_TRAFFIC_LIGHT:
                continue
            if (lights := self._map.set_of_light.get(item.traffic_light_id)) is None:
                self._strangers.add(item.traffic_light_id)
                continue
            roi = item.roi
            regions.append(Region(Box(0, 0, roi.width, roi.height).shifted(roi.x_offset, roi.y_offset), lights))
        regions.sort(key=lambda region: -region.box.area)
        self._expected = list(dict.fromkeys(group for item in regions for group in self._map.groups_of_set[item.group]))
        self._regions.publish(MESSAGES.regions(message.header, regions))

    def _on_group_decisions(self, message: Any) -> None:
        by_group = defaultdict(list)
        for lights, decision in zip(message.groups, message.decisions, strict=True):
            for group in self._map.groups_of_set.get(lights, ()):
                by_group[group].append(read_decision(decision))
        self._decisions = {group: agreed(decisions) for group, decisions in by_group.items()}
        self._decided = time.monotonic()

    def _on_group_id(self, message: Any) -> None:
        if self._named[0] not in (0, message.data):
            self._leave_junction()
        self._named = (message.data, self.now())

    def _leave_junction(self) -> None:
        self._spent_tracks |= self._nearest_tracks
        self._decisions = {}

    def _on_lights(self, message: Any) -> None:
        self._nearest_tracks = {light.track for light in message.lights if light.nearest}

    def _on_decision(self, message: Any) -> None:
        decision = read_decision(message)
        if decision.color in STOP_COLORS:
            self._spent_tracks.clear()
        group, named = self._named
        if named == -math.inf:
            group = self.values["group_id"]
        self._expected = [group] if group else []
        usable = (named == -math.inf or self._fresh(named)) and decision.track not in self._spent_tracks
        self._decisions, self._decided = {group: decision} if group and usable else {}, time.monotonic()

    def _fresh(self, hinted: float) -> bool:
        return abs(self.now() - hinted) <= self._hint_timeout

    def _publish(self) -> None:
        now, alive = self.now(), time.monotonic() - self._decided <= ARBITER_SILENCE
        direction = self._direction[0] if self._fresh(self._direction[1]) else None
        configured = [self.values["group_id"]] if self.values["group_id"] and self._named[1] == -math.inf else []
        # The direction is for the junction ahead, not for those after it.
        ahead = self._map.sharing_a_light(self._expected[0]) if self._expected else set()
        groups = []
        for group in dict.fromkeys((*self._expected, *self._decisions, *configured)):
            decision = self._decisions.get(group)
            decision = decision if decision and alive and now <= decision.valid_until else None
            color, shape = lamp_for(decision, direction if group in ahead else None, self.values["unconfirmed_as"])
            status = self._element.FLASHING if decision and decision.flashing else self._element.SOLID_ON
            element = self._element(
                color=getattr(self._element, color),
                shape=getattr(self._element, shape),
                status=status,
                confidence=float(color != "UNKNOWN"),
            )
            groups.append(self._group(traffic_light_group_id=group, elements=[element]))
        self._signals.publish(self._array(stamp=MESSAGES.time(now), traffic_light_groups=groups))

    def _diagnose(self) -> None:
        troubles = []
        if self._strangers:
            troubles.append(f"Lights that are not in lanelet2_map: {sorted(self._strangers)[:10]}")
        if not self.values["lanelet2_map"] and not (self.values["group_id"] or self._named[0]):
            troubles.append("No green without a group: set lanelet2_map or group_id, or publish group_id")
        if self._expected and time.monotonic() - self._decided > ARBITER_SILENCE:
            troubles.append("The arbiter is silent")
        if troubles:
            self.get_logger().warning("; ".join(troubles), throttle_duration_sec=10.0)
        self.report(WARN if troubles else OK, "; ".join(troubles) or "Publishing", groups=self._expected)

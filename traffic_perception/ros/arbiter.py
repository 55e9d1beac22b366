"""safety_arbiter_node"""

import time
from collections import Counter, deque
from collections.abc import Mapping
from functools import partial
from itertools import pairwise
from statistics import median
from typing import Any

from std_msgs.msg import String

from traffic_perception.messages import NANO, read_direction, seconds
from traffic_perception.results import Color, Decision, Shape
from traffic_perception.ros.conversions import MESSAGES, message_type
from traffic_perception.ros.node import ERROR, OK, WARN, ManagedNode
from traffic_perception.ros.pairing import Pairing
from traffic_perception.safety.groups import GroupArbiters
from traffic_perception.safety.panel import Panel
from traffic_perception.settings import ArbiterSettings

HEARTBEAT, SOONEST = 0.09, 0.005  # seconds; together just over 10 Hz


class ArbiterNode(ManagedNode):
    groups = (ArbiterSettings,)

    def __init__(self) -> None:
        super().__init__("safety_arbiter")
        settings = ArbiterSettings.pick(self.values)
        self._panel, self._groups = Panel(settings), GroupArbiters(settings)
        self._pairings = {camera: Pairing() for camera in settings.focal_lengths}
        self._header = MESSAGES.header(0.0, "")
        self._decision: Decision | None = None
        self._downgrades: Counter[str] = Counter()
        self._recent: deque[tuple[float, float, float]] = deque(maxlen=30)  # stamp, arrival, steady arrival
        self._decisions = self.create_publisher(message_type("Decision"), "decision", 10)
        self._group_decisions = self.create_publisher(message_type("GroupDecisions"), "group_decisions", 10)
        for camera in self._pairings:
            for topic, kind in (("lights", "TrafficLightArray"), ("light_state", "LightState")):
                self.on(message_type(kind), f"{camera}/{topic}".lstrip("/"), partial(self._on_half, camera, topic))
        self.on(String, "direction", self._on_direction)
        self._timer = self.every(HEARTBEAT, self._publish)
        self.every(1.0, self._diagnose)
        self.start()

    def apply(self, values: Mapping[str, Any]) -> None:
        settings = ArbiterSettings.pick(values)
        self._panel.configure(settings)
        self._groups.configure(settings)

    def _on_direction(self, message: Any) -> None:
        if (direction := read_direction(message)) is Shape.UNKNOWN:
            complaint = f"The direction must be straight, left or right, not {message.data!r}"
            self.get_logger().error(complaint, throttle_duration_sec=5.0)
        self._panel.hint(direction, self.now())

    def _on_half(self, camera: str, topic: str, message: Any) -> None:
        for observation in self._pairings[camera].add(topic, message):
            now, steady = self.now(), time.monotonic()
            paired = observation.stamp == seconds(message.header.stamp)
            self._header = message.header if paired else MESSAGES.header(observation.stamp, message.header.frame_id)
            decision = self._panel.update(camera, observation, now, steady)
            if decision.proposed is Color.GREEN and decision.color is not Color.GREEN:
                self._downgrades[decision.reason.value] += 1
            if camera == next(iter(self._pairings)):
                self._groups.update(observation, self._panel.usable_direction(now), now, steady)
                self._recent.append((observation.stamp, now, steady))
            self._publish()

    def _publish(self) -> None:
        now, steady = self.now(), time.monotonic()
        decision = self._decision = self._panel.decide(now, steady)
        self._decisions.publish(MESSAGES.decision(self._header, decision, now))
        if by_group := self._groups.decide(self._panel.usable_direction(now), now, steady):
            messages = [MESSAGES.decision(self._header, item, now) for item in by_group.values()]
            self._group_decisions.publish(MESSAGES.make("GroupDecisions", groups=list(by_group), decisions=messages))
        # Wake when a green runs out, not at the heartbeat after that.
        wait = min(decision.valid_until - now, HEARTBEAT / 2) if decision.color is Color.GREEN else HEARTBEAT
        self._timer.timer_period_ns = round((max(wait, 0) + SOONEST) * NANO)
        self._timer.reset()

    def _diagnose(self) -> None:
        if self._decision is None:
            return
        failed = [f"{camera or 'the camera'}: {reason.value}" for camera, reason in self._panel.failed.items()]
        silent = [
            f"{camera}/{topic}".lstrip("/") for camera, pairs in self._pairings.items() if (topic := pairs.missing())
        ]
        troubles = [f"No usable frames from {item}" for item in failed] + [f"{topic} is silent" for topic in silent]
        troubles += self._limits_to_raise()
        self.report(
            ERROR if len(failed) == len(self._pairings) else WARN if troubles else OK,
            "; ".join(troubles) or "Deciding",
            decision=self._decision.color.word,
            reason=self._decision.reason.value,
            **{f"downgrades.{reason}": count for reason, count in self._downgrades.items()},
        )

    def _limits_to_raise(self) -> list[str]:
        if len(self._recent) < 5 or time.monotonic() - self._recent[-1][2] > 5:
            return []
        stamps, arrivals, steady = zip(*self._recent, strict=True)
        period, steady_period = (median(b - a for a, b in pairwise(times)) for times in (stamps, steady))
        age = period + median(arrival - stamp for stamp, arrival in zip(stamps, arrivals, strict=True))
        settings = self._panel.settings
        limits = (("max_age", age, settings.max_age), ("max_silence", steady_period, settings.max_silence))
        return [
            f"Frames are too slow or late for {name} {limit} s: raise it above {needed:.2f}"
            for name, needed, limit in limits
            if limit < needed < 10
        ]

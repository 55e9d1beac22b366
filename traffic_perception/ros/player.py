"""player_node"""

import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Image
from std_msgs.msg import String

from traffic_perception.errors import InputError
from traffic_perception.replay.events import DirectionHint, Frame, InputOptions, Recording, RegionHint
from traffic_perception.replay.inputs import open_input
from traffic_perception.ros.conversions import MESSAGES, image_message, message_type
from traffic_perception.ros.node import ManagedNode
from traffic_perception.settings import PlayerSettings

TICK, CLOCK_PERIOD = 0.004, 0.02  # seconds
SETTLE = 0.7  # for subscribers to match our QoS before the first frame, and to answer the last
LONGEST_GAP = 5.0  # of the recording; a longer silence is cut short


class PlayerNode(ManagedNode):
    groups = (PlayerSettings,)

    def __init__(self) -> None:
        super().__init__("player")
        self._open = ExitStack()
        self._playing: Iterator[None] = iter(())
        self._published = self._answered = 0
        self._images = self.create_publisher(Image, "image", 5)
        self._directions = self.create_publisher(String, "direction", 10)
        self._regions = self.create_publisher(message_type("RegionArray"), "regions", 10)
        self._clock_topic = self.create_publisher(Clock, "/clock", 10) if self.values["publish_clock"] else None
        self.on(message_type("LightState"), "light_state", self._on_answer, 100)
        self.every(TICK, lambda: next(self._playing, None))
        self.start()

    def apply(self, values: Mapping[str, Any]) -> None:
        settings = PlayerSettings.pick(values)
        if not settings.input:
            self.get_logger().warning("Nothing to play yet: set the parameter `input` to a bag, a video or a folder")
            return
        opened = ExitStack()
        recording = opened.enter_context(
            open_input(Path(settings.input).expanduser(), InputOptions(settings.topic or None))
        )
        self._open.close()
        self._open, self._playing = opened, self._play(recording, settings)

    def _on_answer(self, message: Any) -> None:
        self._answered += 1

    def _play(self, recording: Recording, settings: PlayerSettings) -> Iterator[None]:
        """Yields whenever there is nothing to do yet."""
        while not self._images.get_subscription_count():
            yield
        # A clock at zero reads as no clock, so videos start at one second.
        offset = 0.0 if recording.start else 1.0
        stamp = (recording.start or 0.0) + offset
        yield from self._wait(time.monotonic() + (0 if self._published else SETTLE), stamp, 0)
        due = time.monotonic()
        for event in recording.events:
            if isinstance(event, DirectionHint):
                self._directions.publish(String(data=event.direction.word))
            elif isinstance(event, RegionHint):
                header = MESSAGES.header(event.stamp + offset if self._clock_topic else self.now())
                self._regions.publish(MESSAGES.regions(header, event.regions))
            elif isinstance(event, Frame):
                try:
                    message = image_message(MESSAGES.header(0.0), event.load())
                except InputError as error:
                    self.get_logger().error(str(error), throttle_duration_sec=5.0)
                    continue
                due += min(max(event.stamp + offset - stamp, 0), LONGEST_GAP) / settings.rate
                due, stamp = max(due, time.monotonic() - 0.1), event.stamp + offset  # no burst after a stall
                yield from self._wait(due, stamp, settings.rate)
                message.header.stamp = MESSAGES.time(stamp if self._clock_topic else self.now())
                self._images.publish(message)
                self._published += 1
                yield
        for warning in recording.warnings:
            self.get_logger().warning(warning)
        if settings.loop:
            self._playing = self._again()
            return
        yield from self._wait(time.monotonic() + SETTLE, stamp + SETTLE, 1)
        dropped = self._published - self._answered
        self.get_logger().info(f"Published {self._published} frames; perception dropped {dropped}")
        self._open.close()
        self.done = True

    def _again(self) -> Iterator[None]:
        self.apply(self.values)
        yield

    def _wait(self, due: float, stamp: float, rate: float) -> Iterator[None]:
        """Until `due` on the steady clock, with /clock running up to `stamp`."""
        ticked = 0.0
        while True:
            left = max(due - time.monotonic(), 0)
            if self._clock_topic and (not left or time.monotonic() - ticked >= CLOCK_PERIOD):
                ticked = time.monotonic()
                self._clock_topic.publish(Clock(clock=MESSAGES.time(stamp - left * rate)))
            if not left:
                return
            yield

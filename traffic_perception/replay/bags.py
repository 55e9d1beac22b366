"""ROS 1 and ROS 2 bags, read without ROS."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rosbags.highlevel import AnyReader, AnyReaderError
from rosbags.interfaces import Connection

from traffic_perception.camera.decoding import decode
from traffic_perception.datasets.names import state_named
from traffic_perception.errors import InputError
from traffic_perception.geometry import Image
from traffic_perception.messages import NANO, read_decision, read_direction, read_regions, seconds
from traffic_perception.replay.events import (
    DirectionHint,
    Event,
    Frame,
    InputOptions,
    Marks,
    PublishedDecision,
    Recording,
    RegionHint,
)
from traffic_perception.replay.reference import REFERENCE_TYPE, reference_state
from traffic_perception.replay.salvage import salvage
from traffic_perception.replay.typestore import typestore
from traffic_perception.results import Color

IMAGES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
TEXT = "std_msgs/msg/String"
STATE, REGIONS, DECISION = (f"traffic_perception/msg/{name}" for name in ("LightState", "RegionArray", "Decision"))


@contextmanager
def open_bag(path: Path, options: InputOptions, need_images: bool) -> Iterator[Recording]:
    with ExitStack() as stack:
        warnings = []
        try:
            reader = stack.enter_context(AnyReader([path], default_typestore=typestore()))
        except Exception as error:  # a damaged file fails in many ways
            try:
                parts = salvage(path, Path(stack.enter_context(TemporaryDirectory())))
                reader = stack.enter_context(AnyReader(parts, default_typestore=typestore()))
            except Exception as later:
                cause = later if isinstance(error, FileNotFoundError) else error  # we can do without metadata.yaml
                raise InputError(f"{path} is not a readable bag: {cause}") from cause
            warnings.append(
                f"{path} was not closed properly; reading the {reader.message_count} messages that it holds"
            )
        yield Bag(path, reader, options, need_images, warnings).recording()


class Bag:
    def __init__(self, path: Path, reader: AnyReader, options: InputOptions, need_images: bool, warnings: list[str]):
        self._path, self._reader, self._options, self._warnings = path, reader, options, warnings
        self._cameras = self._camera_topics() if need_images or self._topics(IMAGES) else {}
        # Some drivers leave every stamp at zero; a simulation's clock merely starts there.
        first = islice(self._messages(lambda link: link.topic in self._cameras), 2 * len(self._cameras))
        times = [(seconds(message.header.stamp), received) for _, received, message in first if message is not None]
        self._unstamped = len(times) > 1 and not any(stamp for stamp, _ in times)
        stamp, received = times[0] if times else (None, 0.0)
        self._start = 0.0 if options.fps else received if self._unstamped else stamp
        self._clock_offset = 0.0 if self._unstamped or stamp is None else stamp - received
        if self._unstamped:
            warnings.append(f"{path}: the images have zero stamps, so receive times are used. Live, they give no green")

    def recording(self) -> Recording:
        frames = sum(link.msgcount for link in self._reader.connections if link.topic in self._cameras)
        rate = (frames - 1) / max(len(self._cameras), 1) / max(self._reader.duration / NANO, 1e-3)
        fps = self._options.fps or min(max(rate, 1), 120)
        return Recording(self._events(), frames, fps, self._start, self._truth, self._reference, self._warnings)

    def _topics(self, types: tuple[str, ...]) -> list[str]:
        return sorted({link.topic for link in self._reader.connections if link.msgtype in types and link.msgcount})

    def _choose(self, wanted: str | None, topics: list[str], what: str, option: str) -> str:
        matches = [topic for topic in topics if wanted is None or topic.strip("/") == wanted.strip("/")]
        if len(matches) == 1:
            return matches[0]
        if not topics:
            others = ", ".join(sorted(self._reader.topics)) or "none at all"
            raise InputError(f"{self._path} has no {what} topic. Its topics: {others}")
        problem = f"no {what} topic {wanted}" if wanted else f"several {what} topics"
        raise InputError(f"{self._path} has {problem}. Choose with {option}: {', '.join(topics)}")

    def _camera_topics(self) -> dict[str, str]:
        topics, wanted = self._topics(IMAGES), self._options.topic
        if not wanted:  # our own overlay is never the camera
            topics = [topic for topic in topics if not topic.endswith("/debug/image")]
        if len(self._options.cameras) == 1:
            return {self._choose(wanted, topics, "image", "--topic"): self._options.cameras[0]}
        chosen = {}
        for camera in self._options.cameras:
            named = dict(pair.partition("=")[::2] for pair in (wanted or "").split(",")).get(camera)
            own = topics if named else [topic for topic in topics if camera in topic.split("/")] or topics
            chosen[self._choose(named, own, f"{camera} image", f"--topic {camera}=TOPIC,...")] = camera
        return chosen

    def _messages(self, wanted: Callable[[Connection], bool]) -> Iterator[tuple[Connection, float, Any]]:
        """With their receive times. One that cannot be unpacked is None."""
        if not (links := [link for link in self._reader.connections if wanted(link)]):
            return
        try:
            for link, received, data in self._reader.messages(links):
                try:
                    message = self._reader.deserialize(data, link.msgtype)
                except (AnyReaderError, KeyError):
                    message = None
                yield link, received / NANO, message
        except Exception as error:
            raise InputError(f"{self._path} is damaged part of the way through: {error}") from error

    def _events(self) -> Iterator[Event]:
        def wanted(link: Connection) -> bool:
            hint = link.msgtype == TEXT and link.topic.rpartition("/")[2] == "direction"
            return hint or link.topic in self._cameras or link.msgtype in (REGIONS, DECISION)

        stamp, index = 0.0, 0
        for link, received, message in self._messages(wanted):
            if link.topic in self._cameras:
                if self._options.fps:
                    stamp = index // len(self._cameras) / self._options.fps
                elif message is not None:
                    stamp = received if self._unstamped else seconds(message.header.stamp)
                index += 1
                yield Frame(
                    str(self._path), stamp, partial(_pixels, message), self._cameras[link.topic], link.topic, message
                )
            elif message is None:
                continue
            elif link.msgtype == TEXT:
                yield DirectionHint(read_direction(message))
            elif link.msgtype == DECISION:
                yield PublishedDecision(seconds(message.decided_at), read_decision(message))
            else:
                for camera in self._options.cameras:
                    if len(self._options.cameras) == 1 or camera in link.topic.split("/"):
                        yield RegionHint(camera, seconds(message.header.stamp), read_regions(message))

    def _truth(self) -> Marks:
        wanted, topics = self._options.truth_topic, self._topics((STATE, TEXT))
        topics = topics if wanted else [topic for topic in topics if topic.endswith("truth")]
        if not (wanted or topics):
            return []
        topic = self._choose(wanted, topics, "truth", "--truth-topic")
        marks: Marks = []
        for link, received, message in self._messages(lambda link: link.topic == topic):
            if link.msgtype == TEXT and message is not None:
                # A String has no stamp, so its receive time is moved onto the images' clock.
                marks.append((received + self._clock_offset, state_named(message.data)))
            elif message is not None:
                word = next((color.word for color in Color if color == message.color), "")
                marks.append((received if self._unstamped else seconds(message.header.stamp), state_named(word)))
        return marks

    def _reference(self) -> Marks:
        wanted, topics = self._options.reference_topic, self._topics((REFERENCE_TYPE,))
        if not (wanted or topics):
            return []
        topic = self._choose(wanted, topics, "TrafficLightGroupArray", "--reference")
        if REFERENCE_TYPE not in self._reader.typestore.types:
            raise InputError(f"{self._path} lacks the definition of {REFERENCE_TYPE}; convert the bag to MCAP")
        return [
            (received if self._unstamped else seconds(message.stamp), reference_state(message, self._options))
            for _, received, message in self._messages(lambda link: link.topic == topic)
            if message is not None
        ]


def _pixels(message: Any) -> Image:
    if message is None:
        raise InputError("An image message is corrupt")
    return decode(message)

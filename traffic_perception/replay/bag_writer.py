"""A ROS 2 bag of images and our messages, for Foxglove or RViz."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import cv2
from rosbags.interfaces import Connection
from rosbags.rosbag2 import StoragePlugin, Writer

from traffic_perception.errors import InputError
from traffic_perception.geometry import Image
from traffic_perception.messages import NANO
from traffic_perception.replay.events import Frame
from traffic_perception.replay.typestore import bag_messages, typestore
from traffic_perception.results import Result


class BagWriter:
    def __init__(self, writer: Writer) -> None:
        self._writer, self.messages = writer, bag_messages()
        self._connections: dict[str, Connection] = {}

    def write(self, topic: str, stamp: float, message: Any) -> None:
        if topic not in self._connections:
            self._connections[topic] = self._writer.add_connection(topic, message.__msgtype__, typestore=typestore())
        data = typestore().serialize_cdr(message, message.__msgtype__)
        self._writer.write(self._connections[topic], max(round(stamp * NANO), 0), data)

    def write_picture(self, topic: str, stamp: float, bgr: Image) -> None:
        jpeg = cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, 95])[1].ravel()
        fields = {"header": self.messages.header(stamp), "format": "jpeg", "data": jpeg}
        self.write(f"{topic}/compressed", stamp, self.messages.make("sensor_msgs/msg/CompressedImage", **fields))

    def write_result(self, frame: Frame, bgr: Image | None, result: Result) -> None:
        stamp, make, original = frame.stamp, self.messages, frame.message
        header = make.header(stamp, original.header.frame_id if original else "camera")
        if original:  # unchanged, but with a ROS 2 header
            fields = {name: getattr(original, name) for name, _ in typestore().fielddefs[original.__msgtype__][1]}
            self.write(frame.topic, stamp, make.make(original.__msgtype__, **{**fields, "header": header}))
        elif bgr is not None:
            self.write_picture(frame.topic, stamp, bgr)
        prefix = f"/{frame.camera}" if frame.camera else ""
        self.write(f"{prefix}/lights", stamp, make.lights(header, result))
        self.write(f"{prefix}/light_state", stamp, make.light_state(header, result))
        self.write(f"{prefix}/signs", stamp, make.signs(header, result))
        self.write("/decision", stamp, make.decision(header, result.decision, stamp))


@contextmanager
def write_bag(path: Path) -> Iterator[BagWriter]:
    if path.exists():
        raise InputError(f"{path} exists already, and a bag is never overwritten")
    writer = Writer(path, version=8, storage_plugin=StoragePlugin.MCAP)  # the version that Humble reads too
    writer.open()
    try:
        yield BagWriter(writer)
    finally:
        writer.close()  # after an interruption too, so that what was written can be read

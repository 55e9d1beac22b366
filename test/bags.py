"""Bags in the forms that recorders write."""

from pathlib import Path

import cv2
from pictures import encode
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from traffic_perception.replay.typestore import bag_messages, typestore

START = 1_700_000_000
MESSAGES = bag_messages()
INTERFACES = Path(__file__).parent / "interfaces"


def image(frame, stamp, encoding="jpeg", store=None):
    types = (store or typestore()).types
    header = MESSAGES.header(stamp)
    if store:
        header = types["std_msgs/msg/Header"](seq=0, stamp=header.stamp, frame_id="camera")
    if encoding == "jpeg":
        return types["sensor_msgs/msg/CompressedImage"](header, "jpeg", cv2.imencode(".jpg", frame)[1].ravel())
    return types["sensor_msgs/msg/Image"](header, **encode(frame, encoding))


def camera(frames, topic="/camera/image", **form):
    """Entries for `write`, at 10 Hz."""
    return [(topic, START + index / 10, image(frame, START + index / 10, **form)) for index, frame in enumerate(frames)]


def text(words):
    return MESSAGES.make("std_msgs/msg/String", data=words)


def write(path, entries, storage="MCAP", compression=None, store=None):
    store = store or typestore()
    writer = rosbag2.Writer(path, version=8, storage_plugin=rosbag2.StoragePlugin[storage])
    if compression:
        writer.set_compression(rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD)
    return _fill(writer, entries, store, store.serialize_cdr)


def write_ros1(path, frames, **form):
    store = get_typestore(Stores.ROS1_NOETIC)
    return _fill(rosbag1.Writer(path), camera(frames, store=store, **form), store, store.serialize_ros1)


def _fill(writer, entries, store, serialize):
    connections = {}
    with writer:
        for topic, time, message in sorted(entries, key=lambda entry: entry[1]):
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, message.__msgtype__, typestore=store)
            writer.write(connections[topic], round(time * 1000) * 10**6, serialize(message, message.__msgtype__))
    return writer.path


def with_interfaces():
    """A type store that also has the test copies of Autoware's and vision_msgs' types."""
    store = get_typestore(Stores.ROS2_JAZZY)
    for file in INTERFACES.glob("*/msg/*.msg"):
        store.register(get_types_from_msg(file.read_text(), f"{file.parts[-3]}/msg/{file.stem}"))
    return store

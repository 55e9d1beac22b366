"""rclpy's side of messages."""

import array
from functools import cache
from importlib import import_module
from typing import Any

from sensor_msgs.msg import Image as ImageMessage

from traffic_perception.errors import InputError
from traffic_perception.geometry import Image
from traffic_perception.messages import MessageMaker


def message_type(name: str) -> Any:
    """Imports its package on first use, so that the adapters' packages stay optional."""
    package, _, kind = name.split("/") if "/" in name else ("traffic_perception", "msg", name)
    try:
        return getattr(import_module(f"{package}.msg"), kind)
    except ImportError:
        raise InputError(
            f"This node needs the ROS 2 package {package}, which is not installed or not sourced"
        ) from None


MESSAGES = MessageMaker(cache(message_type), lambda values, _: list(values))


def image_message(header: Any, bgr: Image) -> Any:
    height, width = bgr.shape[:2]
    data = array.array("B")  # any other type is checked byte by byte
    data.frombytes(bgr.tobytes())
    return ImageMessage(header=header, height=height, width=width, encoding="bgr8", step=3 * width, data=data)

"""Message types for rosbags."""

from functools import cache
from pathlib import Path

import numpy as np
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from traffic_perception.messages import MessageMaker

DEFINITIONS = Path(__file__).parent.parent / "msg_definitions"


@cache
def typestore() -> Typestore:
    """The standard types and ours, for writing, and for old bags that carry no definitions."""
    store = get_typestore(Stores.ROS2_JAZZY)
    for file in DEFINITIONS.glob("*.msg"):
        store.register(get_types_from_msg(file.read_text(), f"traffic_perception/msg/{file.stem}"))
    return store


def bag_messages() -> MessageMaker:
    return MessageMaker(typestore().types.__getitem__, np.array)

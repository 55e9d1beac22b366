"""Environment variables for the middleware."""

import os
from collections.abc import Mapping

from traffic_perception.config_file import SHIPPED

PROFILE_NAMES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")  # until Jazzy, and from Kilted


def shared_memory() -> Mapping[str, str]:
    """For a process that publishes images, unless the user has a Fast DDS profile of their own."""
    if any(name in os.environ for name in PROFILE_NAMES):
        return {}
    renamed = os.environ.get("ROS_DISTRO", "jazzy") >= "kilted"
    return {PROFILE_NAMES[renamed]: str(SHIPPED / "fastdds_shared_memory.xml")}


def loopback(domain: int) -> Mapping[str, str]:
    """This machine only, and a domain of its own: a demo or a test must never steer anything real."""
    variables = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", "ROS_STATIC_PEERS": "", "ROS_DOMAIN_ID": str(domain)}
    return variables | ({"ROS_LOCALHOST_ONLY": "1"} if os.environ.get("ROS_DISTRO") == "humble" else {})

"""Real ROS 2 nodes in processes of their own, on loopback."""

import os
from importlib.util import find_spec
from itertools import count

import pytest

from traffic_perception.config_file import SHIPPED

DOMAINS = count(os.getpid())


@pytest.fixture
def graph(tmp_path, monkeypatch):
    if not (find_spec("rclpy") and find_spec("traffic_perception.msg")):
        pytest.skip("ROS 2 is not there; ./run test sets it up")
    from rig import Graph

    monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
    monkeypatch.delenv("ROS_STATIC_PEERS", raising=False)
    if os.environ.get("ROS_DISTRO") == "humble":
        monkeypatch.setenv("ROS_LOCALHOST_ONLY", "1")
    monkeypatch.setenv("ROS_DOMAIN_ID", str(10 + next(DOMAINS) % 40))
    monkeypatch.setenv("ROS_LOG_DIR", str(tmp_path / "log"))
    monkeypatch.setenv("FASTRTPS_DEFAULT_PROFILES_FILE", str(SHIPPED / "fastdds_shared_memory.xml"))
    graph = Graph(tmp_path)
    yield graph
    graph.close()

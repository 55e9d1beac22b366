"""Real ROS 2 nodes in processes of their own, on loopback."""

import os
from importlib.util import find_spec
from itertools import count

import pytest

from traffic_perception.ros.environment import loopback, shared_memory

DOMAINS = count(os.getpid())


@pytest.fixture
def graph(tmp_path, monkeypatch):
    if not (find_spec("rclpy") and find_spec("traffic_perception.msg")):
        pytest.skip("ROS 2 is not there; ./run test sets it up")
    from rig import Graph

    environment = {**loopback(10 + next(DOMAINS) % 40), **shared_memory(), "ROS_LOG_DIR": str(tmp_path / "log")}
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    graph = Graph(tmp_path)
    yield graph
    graph.close()

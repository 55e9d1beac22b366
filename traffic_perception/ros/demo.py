"""The demo drive through real nodes: perception and the arbiter each in a process, the simulator in this one."""

import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import rclpy
from ament_index_python import get_package_prefix
from rclpy.parameter import Parameter

from traffic_perception.errors import InputError
from traffic_perception.geometry import Image
from traffic_perception.messages import read_decision, seconds
from traffic_perception.ros.conversions import message_type
from traffic_perception.ros.environment import loopback, shared_memory
from traffic_perception.ros.simulator import SimulatorNode
from traffic_perception.sim.logbook import Logbook

PATIENCE = 60.0  # seconds for the nodes to start


class DemoNode(SimulatorNode):
    patience = PATIENCE

    def __init__(self, logbook: Logbook) -> None:
        super().__init__()
        self.logbook = logbook
        self.on(message_type("Decision"), "decision", self._log_decision, 100)

    def watch(self, stamp: float, bgr: Image) -> None:
        self.logbook.frame(stamp, bgr, self.simulation)

    def _log_decision(self, message: Any) -> None:
        self.logbook.decision(seconds(message.decided_at), read_decision(message), self.simulation)


def drive(scenario: str, night: bool, logbook: Logbook, node_arguments: list[str]) -> None:
    os.environ.update(loopback(60 + os.getpid() % 40))
    executables = Path(get_package_prefix("traffic_perception"), "lib", "traffic_perception")
    with ExitStack() as stack:
        children = []
        for name in ("perception_node", "safety_arbiter_node"):
            command = [sys.executable, str(executables / name), "--ros-args", "--log-level", "error", *node_arguments]
            children.append(stack.enter_context(subprocess.Popen(command)))
            stack.callback(children[-1].send_signal, signal.SIGINT)
        os.environ.update(shared_memory())
        rclpy.init(args=[])
        stack.callback(rclpy.try_shutdown)
        node = DemoNode(logbook)
        stack.callback(node.destroy_node)
        settings = {"scenario": scenario, "night": night, "repeat": False}
        node.set_parameters_atomically([Parameter(name, value=value) for name, value in settings.items()])
        executor = rclpy.get_global_executor()
        executor.add_node(node)
        deadline = time.monotonic() + PATIENCE
        while not node.done:
            executor.spin_once()
            if any(child.poll() is not None for child in children):
                raise InputError("A node stopped, for the reason above")
            if not node.answered and time.monotonic() > deadline:
                raise InputError(f"No decision came within {PATIENCE:.0f} s. Can ROS 2 use the loopback interface?")

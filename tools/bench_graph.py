"""Times the ROS 2 graph: ./run ros python3 tools/bench_graph.py INPUT [--size 1920x1080] [--seconds 1200]

This process plays the camera, from frames held in memory, and the two nodes run as they would on a vehicle.
"""

import argparse
import os
import signal
import sys
import time
from itertools import cycle, islice
from pathlib import Path

import cv2
import numpy as np
import psutil
import rclpy
from ament_index_python import get_package_prefix
from sensor_msgs.msg import Image

from traffic_perception.messages import seconds
from traffic_perception.replay.inputs import open_input
from traffic_perception.ros.conversions import MESSAGES, image_message, message_type
from traffic_perception.ros.environment import loopback, shared_memory

IDLE_SECONDS, WARM_UP_SECONDS, REPORT_SECONDS = 5, 3, 120


class Bench:
    def __init__(self, frames: list[Image], environment: dict[str, str], settings: list[str]) -> None:
        self.node, self.frames = rclpy.create_node("bench"), cycle(frames)
        self.executor = rclpy.get_global_executor()
        self.executor.add_node(self.node)
        self.camera = self.node.create_publisher(Image, "image", 1)
        self.node.create_subscription(message_type("Decision"), "decision", self.hear, 100)
        self.sent: set[float] = set()
        self.latencies: dict[float, float] = {}
        folder = Path(get_package_prefix("traffic_perception"), "lib", "traffic_perception")
        arguments = ["--ros-args", "--log-level", "error", *(part for item in settings for part in ("-p", item))]
        names = ("perception_node", "safety_arbiter_node")
        self.nodes = [psutil.Popen([sys.executable, folder / name, *arguments], env=environment) for name in names]

    def publish(self) -> None:
        frame = next(self.frames)
        frame.header = MESSAGES.header(time.time())
        self.sent.add(seconds(frame.header.stamp))
        self.camera.publish(frame)

    def hear(self, decision: object) -> None:
        if (stamp := seconds(decision.header.stamp)) in self.sent:
            self.latencies.setdefault(stamp, time.time() - stamp)

    def spin(self, duration: float) -> float:
        """Returns the share of one core that the nodes took."""
        before, end = sum(sum(node.cpu_times()[:2]) for node in self.nodes), time.monotonic() + duration
        while time.monotonic() < end:
            self.executor.spin_once(timeout_sec=0.05)
        return (sum(sum(node.cpu_times()[:2]) for node in self.nodes) - before) / duration

    def run(self, rate: float, duration: float) -> None:
        started, timer = time.monotonic(), self.node.create_timer(1 / rate, self.publish)
        while not self.latencies:
            self.spin(0.01)
            if any(node.poll() is not None for node in self.nodes):
                sys.exit("A node ended before its first decision")
        print(f"first decision on a frame after {time.monotonic() - started:.2f} s")
        self.spin(WARM_UP_SECONDS)
        for done in range(0, round(duration), REPORT_SECONDS):
            self.sent, self.latencies = set(), {}
            load = self.spin(min(REPORT_SECONDS, duration - done))
            lost = len(set(sorted(self.sent)[:-2]) - set(self.latencies))  # the last two may be on their way
            median, p99, worst = 1000 * np.percentile(list(self.latencies.values()), (50, 99, 100))
            memory = " and ".join(f"{node.memory_info().rss / 1e6:.0f}" for node in self.nodes)
            print(
                f"{len(self.sent)} frames, {lost} lost; median {median:.1f} ms, p99 {p99:.1f}, most {worst:.1f};",
                end=" ",
            )
            print(f"{load:.0%} of a core; {memory} MB", flush=True)
        timer.cancel()
        print(f"idle: {self.spin(IDLE_SECONDS):.1%} of a core")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("input", type=Path)
    parser.add_argument("--size", default="1280x720")
    parser.add_argument("--rate", type=float, default=30)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("-p", dest="settings", action="append", default=[], metavar="NAME:=VALUE")
    options = parser.parse_args()
    os.environ.update(loopback(57))
    nodes_environment = dict(os.environ)
    os.environ.update(shared_memory())  # only the publisher needs it
    size = [int(side) for side in options.size.split("x")]
    with open_input(options.input) as recording:
        frames = [
            image_message(MESSAGES.header(0), cv2.resize(item.load(), size)) for item in islice(recording.frames(), 150)
        ]
    rclpy.init(args=[])
    bench = Bench(frames, nodes_environment, options.settings)
    try:
        bench.run(options.rate, options.seconds)
    finally:
        for node in bench.nodes:
            if node.poll() is None:
                node.send_signal(signal.SIGINT)
                node.wait()


if __name__ == "__main__":
    main()

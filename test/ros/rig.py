"""Starts the installed executables, plays the camera, and listens."""

import array
import signal
import subprocess
import sys
import time
from collections import defaultdict
from functools import cache
from pathlib import Path

import cv2
import rclpy
from ament_index_python import get_package_prefix
from pictures import encode, street
from rcl_interfaces.srv import SetParameters
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CompressedImage, Image

from traffic_perception.ros.conversions import MESSAGES, message_type

EXECUTABLES = Path(get_package_prefix("traffic_perception"), "lib", "traffic_perception")
UNKNOWN, RED, YELLOW, GREEN, NONE = range(5)
PATIENCE = 40.0  # seconds; only a failing test waits this long


@cache
def _fields(lamps, variant, encoding, size):
    frame = cv2.resize(street(lamps, variant), size)
    if encoding == "jpeg":
        return {"format": "jpeg", "data": array.array("B", cv2.imencode(".jpg", frame)[1].tobytes())}
    fields = encode(frame, encoding)
    return {**fields, "data": array.array("B", fields["data"].tobytes())}


class Camera:
    """15 Hz of the view from a stop line. Its attributes may change while it runs."""

    def __init__(self, graph, lamps, topic="image", encoding="bgr8", reliable=True):
        self.graph, self.lamps, self.encoding, self.size = graph, lamps, encoding, (960, 540)
        self.stamp, self.changes, self.sent = graph.now, {}, []
        self.kind = CompressedImage if encoding == "jpeg" else Image
        policy = ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
        self.publisher = graph.node.create_publisher(self.kind, topic, QoSProfile(depth=1, reliability=policy))
        self.timer = graph.node.create_timer(1 / 15, self.publish)

    def publish(self):
        if self.lamps:
            fields = {**_fields(self.lamps, len(self.sent) % 3, self.encoding, self.size), **self.changes}
            self.sent.append(MESSAGES.header(self.stamp(), "front"))
            self.publisher.publish(self.kind(header=self.sent[-1], **fields))

    def unplug(self):
        self.graph.node.destroy_timer(self.timer)
        self.graph.node.destroy_publisher(self.publisher)


class Graph:
    def __init__(self, folder):
        self.folder, self.processes, self.heard = folder, [], defaultdict(list)
        self.context = rclpy.Context()
        rclpy.init(context=self.context, args=[])
        self.node = rclpy.create_node("test", context=self.context)
        self.executor = SingleThreadedExecutor(context=self.context)
        self.executor.add_node(self.node)
        self.decisions = self.listen("decision", "Decision")

    def now(self):
        return time.time()

    def start(self, executable, *arguments, **parameters):
        settings = [part for name, value in parameters.items() for part in ("-p", f"{name}:={value}")]
        return self.run(sys.executable, EXECUTABLES / executable, "--ros-args", *arguments, *settings)

    def start_both(self, *arguments):
        return self.start("perception_node", *arguments), self.start("safety_arbiter_node", *arguments)

    def run(self, *command):
        log = self.folder / f"{len(self.processes)}.log"
        with log.open("w") as file:
            process = subprocess.Popen(list(map(str, command)), stdout=file, stderr=subprocess.STDOUT)
        process.log = log.read_text
        self.processes.append(process)
        return process

    def camera(self, *arguments, **options):
        return Camera(self, *arguments, **options)

    def listen(self, topic, kind):
        self.node.create_subscription(message_type(kind), topic, self.heard[topic].append, 200)
        return self.heard[topic]

    def repeat(self, topic, kind, make, period=0.1):
        publisher = self.node.create_publisher(message_type(kind), topic, 10)
        return self.node.create_timer(period, lambda: publisher.publish(make()))

    def until(self, condition, patience=PATIENCE):
        deadline = time.monotonic() + patience
        while not (result := condition()):
            assert time.monotonic() < deadline, [self.decisions[-1:], *(process.log() for process in self.processes)]
            self.executor.spin_once(timeout_sec=0.02)
        return result

    def decides(self, color, reason=None, decisions=None):
        """Wait for a new decision like this."""
        decisions = self.decisions if decisions is None else decisions
        start = len(decisions)
        return self.until(
            lambda: next((d for d in decisions[start:] if d.color == color and reason in (None, d.reason)), None)
        )

    def next(self, messages, count):
        start = len(messages)
        self.until(lambda: len(messages) >= start + count)
        return messages[start:]

    def diagnosis(self, words):
        if "/diagnostics" not in self.heard:
            self.listen("/diagnostics", "diagnostic_msgs/msg/DiagnosticArray")
        heard = self.heard["/diagnostics"]
        heard.clear()
        return self.until(lambda: next((item.status[0] for item in heard if words in item.status[0].message), None))

    def call(self, kind, service, **fields):
        client = self.node.create_client(kind, service)
        self.until(client.service_is_ready)
        future = client.call_async(kind.Request(**fields))
        self.until(future.done)
        return future.result()

    def set(self, node, name, value):
        parameter = Parameter(name, value=value).to_parameter_msg()
        return self.call(SetParameters, f"{node}/set_parameters", parameters=[parameter]).results[0]

    def close(self):
        for process in self.processes:
            process.send_signal(signal.SIGCONT)
            process.send_signal(signal.SIGINT)
        for process in self.processes:
            try:
                process.wait(20)
            finally:
                process.kill()
        self.node.destroy_node()
        rclpy.shutdown(context=self.context)
        for process in self.processes:
            assert "Traceback" not in process.log(), process.log()

"""Each launch file, from an image to a green decision. Run with `launch_test` or `colcon test`."""

import os
import signal
import sys
import tempfile
import unittest
from pathlib import Path

import launch_testing
from ament_index_python import get_package_share_directory
from launch.actions import IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch_testing.actions import ReadyToTest

from launch import LaunchDescription
from traffic_perception.ros.environment import loopback

sys.path[:0] = [str(Path(__file__).parents[1]), str(Path(__file__).parents[1] / "ros")]
os.environ.update(loopback(50 + os.getpid() % 10))

from pictures import film, write_folder  # noqa: E402
from rig import GREEN, RED, UNKNOWN, Graph  # noqa: E402

FOLDER = tempfile.TemporaryDirectory()
DRIVE = write_folder(Path(FOLDER.name, "drive"), film(("red", 10), ("green", 10)))
CASES = [
    ("perception", {}),
    ("perception", {"split": "true"}),
    ("vehicle", {"camera": "/front/image_raw", "profile": "usb_cam", "namespace": "car"}),
    ("sim", {"scenario": "flicker"}),
    ("replay", {"input": str(DRIVE), "loop": "true", "split": "true"}),
]


@launch_testing.parametrize("name, arguments", CASES)
def generate_test_description(name, arguments):
    file = Path(get_package_share_directory("traffic_perception"), "launch", f"{name}.launch.py")
    included = IncludeLaunchDescription(PythonLaunchDescriptionSource(str(file)), launch_arguments=arguments.items())
    return LaunchDescription([included, ReadyToTest()])


class TestRunning(unittest.TestCase):
    def test_red_then_green(self, name, arguments, proc_info):
        graph = Graph(Path(FOLDER.name))
        self.addCleanup(graph.close)
        decisions = graph.listen("/car/decision", "Decision") if "namespace" in arguments else graph.decisions
        camera = graph.camera("red", arguments.get("camera", "image")) if name in ("perception", "vehicle") else None
        graph.decides(RED, decisions=decisions)
        if camera:
            camera.lamps = "green"
        graph.decides(GREEN, decisions=decisions)
        if name == "replay":  # around the loop, green is earned again
            graph.decides(RED)
            graph.decides(GREEN)
        if name == "vehicle":  # launch starts perception again
            perception = next(
                item for item in proc_info.processes() if "perception_node" in item.process_details["name"]
            )
            os.kill(perception.process_details["pid"], signal.SIGKILL)
            graph.decides(UNKNOWN, "stale", decisions)
            graph.decides(GREEN, decisions=decisions)


@launch_testing.post_shutdown_test()
class TestShutdown(unittest.TestCase):
    def test_every_node_exits_cleanly(self, proc_info):
        launch_testing.asserts.assertExitCodes(proc_info)

"""Against the real packages where they are sourced, and otherwise against the small copies in test/interfaces."""

import os
import shlex
import subprocess
import sys
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from zlib import crc32

import pytest

from traffic_perception.errors import InputError
from traffic_perception.results import Color, Decision, Reason, Shape
from traffic_perception.ros.autoware_lamps import lamp_for
from traffic_perception.ros.lanelet_map import SignalMap

ROOT = Path(__file__).parents[2]
PACKAGES = ("autoware_perception_msgs", "tier4_perception_msgs", "vision_msgs")
ARROWS = {Shape.LEFT: "LEFT_ARROW", Shape.RIGHT: "RIGHT_ARROW", Shape.STRAIGHT: "UP_ARROW"}


def planner_goes(color, shape, turn):
    """Autoware's rule: any green circle, or the lane's arrow in whatever colour."""
    return (color, shape) == ("GREEN", "CIRCLE") or shape == ARROWS[turn]


@pytest.mark.parametrize("unconfirmed_as", ["red", "unknown"])
def test_the_planner_goes_only_where_green_was_confirmed(unconfirmed_as):
    for color, decided_for, arrow, hint, turn in product(Color, ARROWS, (False, True), (None, *ARROWS), ARROWS):
        decision = Decision(
            color, Color.GREEN, Reason.CONFIRMED, 0, decided_for, 1, decided_for if arrow else Shape.CIRCLE
        )
        sent = lamp_for(decision, hint, unconfirmed_as)
        if color is not Color.GREEN:
            assert not planner_goes(*sent, turn) and sent[0] != "GREEN"
        elif hint is decided_for:
            assert planner_goes(*sent, turn) == (turn is hint or not arrow)
        else:
            assert planner_goes(*sent, turn) == (turn is decided_for is Shape.STRAIGHT)
    assert lamp_for(None, Shape.LEFT, "red") == ("RED", "CIRCLE")


def write_map(path, groups):
    tags = '<tag k="type" v="regulatory_element"/><tag k="subtype" v="traffic_light"/>'
    relations = "".join(
        f'<relation id="{group}"><member type="way" role="ref_line" ref="5"/>'
        + "".join(f'<member type="way" role="refers" ref="{light}"/>' for light in lights)
        + f"{tags}</relation>"
        for group, lights in groups.items()
    )
    path.write_text(f"<osm>{relations}</osm>")
    return path


def test_a_light_may_serve_several_groups(tmp_path):
    signals = SignalMap.read(write_map(tmp_path / "map.osm", {100: [1, 2, 3], 101: [3]}))
    assert (signals.set_of_light, signals.groups_of_set) == ({1: 1, 2: 1, 3: 3}, {1: [100], 3: [100, 101]})
    assert [signals.sharing_a_light(group) for group in (100, 101, 7)] == [{100, 101}, {100, 101}, {7}]
    with pytest.raises(InputError, match="no traffic_light"):
        SignalMap.read(write_map(tmp_path / "map.osm", {}))


@pytest.fixture(scope="session")
def interfaces():
    """A shell command that sources the three packages."""
    if not find_spec("rclpy") or all(map(find_spec, PACKAGES)):
        return "true"
    source = ROOT / "test/interfaces"
    built = ROOT / f".ros/interfaces-{crc32(b''.join(file.read_bytes() for file in sorted(source.rglob('*.*')))):x}"
    if not (built / "done").exists():
        colcon = [sys.executable, "-m", "colcon", "--log-base", built / "log", "build", "--base-paths", source]
        folders = ["--build-base", built / "build", "--install-base", built / "install"]
        subprocess.run([*colcon, *folders, "--cmake-args", f"-DPython3_EXECUTABLE={sys.executable}"], check=True)
        (built / "done").touch()
    return f"source {shlex.quote(str(built / 'install/local_setup.bash'))}"


def test_the_adapters_in_a_graph(graph, interfaces):
    """Message libraries are found through the environment at start-up, so those tests get a process of their own."""
    command = shlex.join([sys.executable, "-m", "pytest", "-q", str(Path(__file__).with_name("adapter_graphs.py"))])
    result = subprocess.run(
        ["bash", "-c", f"{interfaces} && {command}"], capture_output=True, text=True, env=os.environ
    )
    assert result.returncode == 0 and "5 passed" in result.stdout, result.stdout


@pytest.mark.parametrize(("executable", "package"), [("autoware_node", PACKAGES[0]), ("detections_node", PACKAGES[2])])
def test_a_missing_package_is_named(graph, executable, package):
    if find_spec(package):
        pytest.skip(f"{package} is installed")
    node = graph.start(executable)
    assert node.wait(40) == 2 and package in node.log()

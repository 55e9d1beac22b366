"""The launch files, under upstream's launch_testing and launch, wherever those are installed."""

import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(
    not (find_spec("launch_testing") and find_spec("launch_ros")),
    reason="launch_testing and launch_ros are not installed",
)


def test_launch_files(graph):
    file = Path(__file__).parents[1] / "launch_files/graph_launch_test.py"
    tests = graph.run(sys.executable, "-m", "launch_testing.launch_test", file)
    assert tests.wait(500) == 0, tests.log()

"""The simulated car, driven by the decisions."""

from typing import Any

from launch import LaunchDescription
from traffic_perception.ros.launching import Graph, describe


def nodes(graph: Graph) -> list[Any]:
    values = {"scenario": graph.arguments["scenario"], "night": graph.flag("night"), "repeat": graph.flag("repeat")}
    return [graph.source("simulator_node", values), *graph.perception()]


def generate_launch_description() -> LaunchDescription:
    return describe(
        nodes,
        scenario=("town", "What happens on the road; docs/simulators.md lists them."),
        night=("false", "Drive in the dark."),
        repeat=("true", "Start again at the end, instead of exiting."),
    )

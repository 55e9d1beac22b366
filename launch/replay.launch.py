"""A bag, a video or a folder of images through the live nodes, under simulated time."""

from pathlib import Path
from typing import Any

from launch import LaunchDescription
from traffic_perception.ros.launching import Graph, describe


def nodes(graph: Graph) -> list[Any]:
    graph.arguments["use_sim_time"] = "true"
    values = {
        "input": str(Path(graph.arguments["input"]).expanduser().absolute()),
        "topic": graph.arguments["topic"],
        "rate": graph.number("rate"),
        "loop": graph.flag("loop"),
        "publish_clock": True,
        "use_sim_time": False,
    }
    return [graph.source("player_node", values), *graph.perception()]


def generate_launch_description() -> LaunchDescription:
    return describe(
        nodes,
        input=(None, "The bag, video or folder of images."),
        topic=("", "The bag's image topic, if it has several."),
        rate=("1.0", "Speed, as a multiple of real time."),
        loop=("false", "Start again at the end, instead of exiting."),
    )

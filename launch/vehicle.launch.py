"""On a vehicle or in a simulator: camera:=/my/image, profile:=realsense, or both."""

from typing import Any

from launch_ros.actions import Node

from launch import LaunchDescription
from traffic_perception.config_file import SHIPPED
from traffic_perception.ros.launching import Graph, describe


def nodes(graph: Graph) -> list[Any]:
    if not graph.flag("rviz"):
        return graph.perception()
    layout = str(SHIPPED / "traffic_perception.rviz")
    viewer = Node(
        package="rviz2", executable="rviz2", namespace=graph.arguments["namespace"] or None, arguments=["-d", layout]
    )
    return [*graph.perception(), viewer]


def generate_launch_description() -> LaunchDescription:
    return describe(nodes, rviz=("false", "Show debug/image in RViz."))

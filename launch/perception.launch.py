"""Perception and the arbiter, on the topic `image`."""

from launch import LaunchDescription
from traffic_perception.ros.launching import Graph, describe


def generate_launch_description() -> LaunchDescription:
    return describe(Graph.perception)

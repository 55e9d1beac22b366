"""In place of Autoware's traffic light detectors and classifiers, or beside them with shadow:=true."""

from typing import Any

from launch import LaunchDescription
from traffic_perception.ros.launching import Graph, describe

RECOGNITION = "/perception/traffic_light_recognition"


def nodes(graph: Graph) -> list[Any]:
    output = f"{RECOGNITION}/shadow/traffic_signals" if graph.flag("shadow") else graph.arguments["output"]
    values = {"lanelet2_map": graph.arguments["map"], "group_id": int(graph.number("group_id"))}
    adapter = graph.node(
        "autoware_node",
        {name: value for name, value in values.items() if value},
        remappings=[("rois", graph.arguments["rois"]), ("traffic_signals", output)],
        respawn=True,
        respawn_delay=1.0,
    )
    return [adapter, *graph.perception()]


def generate_launch_description() -> LaunchDescription:
    return describe(
        nodes,
        camera=("/sensing/camera/traffic_light/image_raw", "Image or CompressedImage topic."),
        namespace=("traffic_perception", "For the nodes and their topics."),
        map=("", "The Lanelet2 .osm file. Without it, regions are not used."),
        rois=(f"{RECOGNITION}/traffic_light/detection/rough/rois", "The map-based detector's TrafficLightRoiArray."),
        group_id=("0", "Without a map, the regulatory element of the junction ahead."),
        output=(f"{RECOGNITION}/internal/traffic_signals", "Where TrafficLightGroupArray goes."),
        shadow=("false", "Publish on a topic that the planner does not read."),
    )

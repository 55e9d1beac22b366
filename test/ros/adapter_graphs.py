"""Run by test_adapters.py, with Autoware's and vision_msgs' types sourced."""

import numpy as np
import rig
from autoware_perception_msgs.msg import TrafficLightElement as Element
from sensor_msgs.msg import RegionOfInterest
from std_msgs.msg import Int64, String
from test_adapters import write_map
from tier4_perception_msgs.msg import TrafficLightRoi, TrafficLightRoiArray

from traffic_perception.ros.conversions import MESSAGES
from traffic_perception.sim.scenarios import Junction, Scenario, steady
from traffic_perception.sim.simulation import Simulation

STOP, GO, STRAIGHT_ONLY = (
    (Element.RED, Element.CIRCLE),
    (Element.GREEN, Element.CIRCLE),
    (Element.GREEN, Element.UP_ARROW),
)


def lamps(message):
    return {
        group.traffic_light_group_id: (element.color, element.shape)
        for group in message.traffic_light_groups
        for element in group.elements
    }


def start(graph, **parameters):
    signals = graph.listen("traffic_signals", "autoware_perception_msgs/msg/TrafficLightGroupArray")
    _, arbiter = graph.start_both()
    graph.start("autoware_node", **parameters)

    def told(wanted):
        start = len(signals)
        graph.until(lambda: wanted in map(lamps, signals[start:]))

    return signals, told, arbiter


def two_junctions(phase, variant):
    """40 m apart. The phase names both, as `red/green`."""
    near, far = map(steady, phase.split("/"))
    frame = Simulation(Scenario(1, (Junction(2, near), Junction(42, far)))).render()
    return frame - (frame > 9) * np.uint8(variant)


def test_two_junctions_40_m_apart(graph, tmp_path, monkeypatch):
    monkeypatch.setattr(rig, "street", two_junctions)
    signals, told, arbiter = start(graph, lanelet2_map=write_map(tmp_path / "map.osm", {100: [1], 200: [2]}))
    boxes = {2: (466, 238, 28, 42), 1: (455, 105, 50, 86)}
    rois = [
        TrafficLightRoi(
            traffic_light_id=light, roi=RegionOfInterest(x_offset=x, y_offset=y, width=width, height=height)
        )
        for light, (x, y, width, height) in boxes.items()
    ]
    kind = "tier4_perception_msgs/msg/TrafficLightRoiArray"
    regions = graph.repeat("rois", kind, lambda: TrafficLightRoiArray(header=MESSAGES.header(graph.now()), rois=rois))
    camera = graph.camera("red/green")
    told({100: STOP, 200: STRAIGHT_ONLY})
    assert all(lamps(message).get(100, STOP) == STOP for message in signals)
    camera.lamps = "green/red"
    told({100: STRAIGHT_ONLY, 200: STOP})
    graph.repeat("direction", "std_msgs/msg/String", lambda: String(data="left"))
    told({100: GO, 200: STOP})
    assert all(lamps(message)[200] == STOP for message in graph.next(signals, 10))

    regions.cancel()
    told({100: STOP, 200: STOP})
    regions.reset()
    told({100: GO, 200: STOP})
    arbiter.kill()
    told({100: STOP, 200: STOP})
    assert all(lamps(message) == {100: STOP, 200: STOP} for message in graph.next(signals, 10))


def test_without_regions_a_parameter_names_the_junction(graph):
    _, told, _ = start(graph, group_id=7)
    told({7: STOP})
    camera = graph.camera("green")
    told({7: STRAIGHT_ONLY})
    camera.lamps = "yellow"
    told({7: (Element.AMBER, Element.CIRCLE)})


def test_with_no_id_there_is_no_green_and_a_new_id_inherits_none(graph):
    signals, told, _ = start(graph)
    camera, named = graph.camera("green"), Int64(data=7)
    graph.decides(rig.GREEN)
    assert not any(map(lamps, graph.next(signals, 10)))
    ids = graph.repeat("group_id", "std_msgs/msg/Int64", lambda: named)
    told({7: STRAIGHT_ONLY})
    named.data = 8
    told({8: STOP})
    assert all(lamps(message) == {8: STOP} for message in graph.next(signals, 10))
    camera.lamps = "red"
    graph.decides(rig.RED)
    camera.lamps = "green"
    told({8: STRAIGHT_ONLY})
    ids.cancel()
    told({8: STOP})


def test_a_named_group_lasts_as_long_as_the_user_says(graph):
    _, told, _ = start(graph, direction_timeout=10.0)
    camera = graph.camera("red")
    ids = graph.repeat("group_id", "std_msgs/msg/Int64", lambda: Int64(data=7))
    told({7: STOP})
    ids.cancel()
    graph.next(camera.sent, 20)  # longer than the default
    camera.lamps = "green"
    told({7: STRAIGHT_ONLY})


def test_detections(graph):
    lights, signs = (
        graph.listen(f"{name}/detections", "vision_msgs/msg/Detection2DArray") for name in ("lights", "signs")
    )
    graph.start("perception_node")
    graph.start("detections_node")
    graph.camera("red")
    graph.until(lambda: lights and signs)
    overhead = min(lights[-1].detections, key=lambda item: item.bbox.center.position.y)
    assert (overhead.results[0].hypothesis.class_id, overhead.header.frame_id) == ("red", "front") and int(
        overhead.id
    ) > 0
    assert abs(overhead.bbox.center.position.x - 480) < 4 and abs(overhead.bbox.size_y - 49) < 12
    assert signs[-1].detections[0].results[0].hypothesis.class_id == "speed_limit_50"

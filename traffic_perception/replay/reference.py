"""Another system's recorded output, as something to compare with."""

from typing import Any

from traffic_perception.replay.events import InputOptions

REFERENCE_TYPE = "autoware_perception_msgs/msg/TrafficLightGroupArray"
# The constants of autoware_perception_msgs/TrafficLightElement.
COLORS = {1: "red", 2: "yellow", 3: "green"}
CIRCLE, ARROWS = 1, {"left": 2, "right": 3, "straight": 4}


def reference_state(message: Any, options: InputOptions) -> str | None:
    """What Autoware's groups say to our direction. None where it does not know, or its groups differ."""
    groups = [group for group in message.traffic_light_groups if options.group in (None, group.traffic_light_group_id)]
    states = set()
    for group in groups:
        lit = [element for element in group.elements if element.color in COLORS]
        mine = [element.color for element in lit if element.shape == ARROWS[options.direction]]
        if colors := mine or [element.color for element in lit if element.shape == CIRCLE]:
            states.add(COLORS[min(colors)])
    return states.pop() if len(states) == 1 else None if groups or options.group else "none"

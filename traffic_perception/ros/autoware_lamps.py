"""The one lamp that Autoware is told of, for a decision.

Its planner goes on any green circle, or on a matching arrow of any colour, and reads neither confidence nor status.
So an arrow is only ever sent as a confirmed green.
"""

from traffic_perception.results import Color, Decision, Shape

# Names of autoware_perception_msgs/TrafficLightElement's constants.
STOPS = {Color.RED: "RED", Color.YELLOW: "AMBER"}
SHAPES = {Shape.CIRCLE: "CIRCLE", Shape.LEFT: "LEFT_ARROW", Shape.RIGHT: "RIGHT_ARROW", Shape.STRAIGHT: "UP_ARROW"}


def lamp_for(decision: Decision | None, direction: Shape | None, unconfirmed_as: str) -> tuple[str, str]:
    """Colour and shape. `decision` is None once expired, and `direction` unless it is known at this junction."""
    if decision and decision.color in STOPS:
        return STOPS[decision.color], "CIRCLE"
    if decision and decision.color is Color.GREEN and decision.lamp in SHAPES:
        if decision.direction is direction:
            return "GREEN", SHAPES[decision.lamp]
        if decision.direction is Shape.STRAIGHT:
            return "GREEN", "UP_ARROW"  # a circle would also free turns, which nobody has checked
    return ("RED", "CIRCLE") if unconfirmed_as == "red" else ("UNKNOWN", "UNKNOWN")

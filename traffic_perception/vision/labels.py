"""What the shipped models' outputs are called."""

COLORS = ("red", "yellow", "green")
SHAPES = ("", "_left", "_straight", "_right")

SCENE_CHANNELS = ("light", "sign", "dx", "dy", "log_width", "log_height", *COLORS, "governs")

# One softmax over the kinds, in which red with anything else is red, then one sigmoid per lamp.
LIGHT_KINDS = (*COLORS, "off", "pedestrian", "not_a_light")
LAMPS = tuple(color + shape for color in COLORS for shape in SHAPES)
LIGHT_LABELS = (*LIGHT_KINDS, *(f"lamp:{lamp}" for lamp in LAMPS))

GTSRB = (
    "speed_limit_20", "speed_limit_30", "speed_limit_50", "speed_limit_60", "speed_limit_70", "speed_limit_80",
    "end_of_speed_limit_80", "speed_limit_100", "speed_limit_120", "no_overtaking", "no_overtaking_by_trucks",
    "priority_at_next_junction", "priority_road", "yield", "stop", "no_vehicles", "no_trucks", "no_entry",
    "general_danger", "curve_left", "curve_right", "double_curve", "uneven_road", "slippery_road",
    "road_narrows_right", "road_works", "traffic_signals_ahead", "pedestrians", "children", "cyclists", "ice_or_snow",
    "wild_animals", "end_of_all_restrictions", "turn_right", "turn_left", "ahead_only", "ahead_or_right",
    "ahead_or_left", "keep_right", "keep_left", "roundabout", "end_of_no_overtaking", "end_of_no_overtaking_by_trucks",
)  # fmt: skip
SPEED_LIMITS = tuple(f"speed_limit_{limit}" for limit in range(5, 135, 5))
LIMIT_ENDS = tuple(f"end_of_speed_limit_{limit}" for limit in range(10, 140, 10))
SIGN_LABELS = tuple(dict.fromkeys((*GTSRB, *SPEED_LIMITS, *LIMIT_ENDS, "pedestrian_crossing", "other", "not_a_sign")))


def light_kind(lamps: str) -> str:
    """The kind of a head labelled like `red+green_left`: its most restrictive colour."""
    return next((color for color in COLORS if color in lamps), lamps)

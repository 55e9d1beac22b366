"""Class names as people write them, turned into ours."""

import re

from traffic_perception.vision.labels import LAMPS, LIGHT_KINDS, SIGN_LABELS

STATES = ("none", "red", "yellow", "green")
SYNONYMS = {"amber": "yellow", "orange": "yellow", "background": "not_a_sign", "stop_sign": "stop", "give_way": "yield"}
OTHER_WITH_NUMBER = "other_with_number"  # an `other` sign that is easily taken for a speed limit


def tidy(name: str) -> str:
    parts = (re.sub(r"[\s_-]+", "_", part.strip().lower()) for part in name.split("+"))
    return "+".join(SYNONYMS.get(part, part) for part in parts)


def state_named(name: str) -> str | None:
    """The state that a word such as `Amber` or `red+yellow` means, if any."""
    parts = tidy(name).split("+")
    return min(parts, key=STATES.index) if all(part in STATES for part in parts) else None


def class_named(name: str) -> tuple[str, str | None] | None:
    """The kind and label that a class such as `Red Light`, `traffic sign` or `stop` means, if any."""
    name = tidy(name)
    if name in (*SIGN_LABELS, OTHER_WITH_NUMBER) or re.fullmatch(r"(end_of_)?speed_limit_\d+", name):
        return "sign", name
    if name in ("sign", "traffic_sign"):
        return "sign", None
    lamps = name if name == "not_a_light" else tidy(re.sub(r"_?(traffic_?)?light_?", "", name))
    if not lamps or all(lamp in (*LAMPS, *LIGHT_KINDS) for lamp in lamps.split("+")):
        return "light", lamps or None
    return None

"""What one frame says, with no memory of others: the first three conditions of green."""

import math
from dataclasses import dataclass

from traffic_perception.geometry import Box
from traffic_perception.results import STOP_COLORS, Color, Lamp, Light, MapUse, Observation, Reason, Shape

ADJACENT = 1.5  # head sizes between the centres of two heads on one mount
# Heads on one gantry: the most head sizes between them across and down, and the least ratio of their sizes.
ACROSS, DOWN, ALIKE = 8.0, 0.4, 0.7


@dataclass(frozen=True)
class Evidence:
    proposed: Color
    reason: Reason  # CONFIRMING when `heads` meet the conditions
    heads: tuple[Light, ...] = ()  # those that show the proposed colour
    contradiction: bool = False  # speaks against green, where a dropout only fails to speak for it


def weigh(observation: Observation, direction: Shape, min_confidence: float) -> Evidence:
    if observation.map is MapUse.STALE:
        return Evidence(Color.UNKNOWN, Reason.REGIONS_STALE, contradiction=True)
    mapped = observation.map is MapUse.FRESH
    junction = [light for light in observation.lights if light.nearest]
    if not mapped:
        junction += [light for light in observation.lights if _faint_arrow(light, junction, direction)]
    signals = {light: lamp for light in junction if (lamp := light.signal(direction))}
    greens = [light for light, lamp in signals.items() if lamp.color is Color.GREEN]
    arrows = [light for light in greens if signals[light].shape is direction]
    stops = [
        light
        for light, lamp in signals.items()
        if lamp.color in STOP_COLORS and not any(_overrides(arrow, light, lamp) for arrow in arrows)
    ]
    # Where a map or an arrow picks the head, the light state has no say.
    state = Color.NONE if mapped else observation.state.color

    if stops and (not greens or state in STOP_COLORS):
        return Evidence(min(signals[light].color for light in stops), Reason.STOP_LIGHT, tuple(stops), True)
    if stops:
        return Evidence(Color.GREEN, Reason.CONFLICT, tuple(stops), True)
    if not greens:
        if state in STOP_COLORS:
            return Evidence(state, Reason.STOP_LIGHT, contradiction=True)
        if any(light.lamps for light in junction):
            return Evidence(Color.UNKNOWN, Reason.OTHER_DIRECTION, contradiction=True)
        if junction or state is not Color.NONE:
            stop_seen = any(light.scene_color in STOP_COLORS for light in junction)
            return Evidence(Color.UNKNOWN, Reason.MODELS_DISAGREE, contradiction=stop_seen)
        if observation.groups:
            return Evidence(Color.UNKNOWN, Reason.EXPECTED_UNSEEN)
        return Evidence(Color.NONE, Reason.NO_LIGHT)

    def doubted(reason: Reason, contradiction: bool = True) -> Evidence:
        return Evidence(Color.GREEN, reason, contradiction=contradiction)

    if not arrows and direction is not Shape.STRAIGHT and any(light.color in STOP_COLORS for light in junction):
        return doubted(Reason.CONFLICT)  # that red may be the turn's own, with its arrow misread
    if any(light.scene_color in STOP_COLORS and light.color not in STOP_COLORS for light in junction):
        return doubted(Reason.MODELS_DISAGREE)
    if any(light.green_vetoed for light in greens):
        return doubted(Reason.LAMP_CHECK)
    if state is not Color.GREEN and not mapped:
        if not arrows:
            return doubted(Reason.STATE_DISAGREES, contradiction=state in STOP_COLORS)
        greens = arrows
    agreed = tuple(
        light for light in greens if light.scene_green >= min_confidence and signals[light].confidence >= min_confidence
    )
    return Evidence(Color.GREEN, Reason.CONFIRMING, agreed) if agreed else doubted(Reason.LOW_CONFIDENCE, False)


def _faint_arrow(light: Light, junction: list[Light], direction: Shape) -> bool:
    """Whether a stop that is too doubtful to govern may be our own arrow, which a green circle easily outshines."""
    if light.nearest or light.color not in STOP_COLORS:
        return False
    if (lamp := light.signal(direction)) and lamp.color is Color.GREEN:
        return False  # a doubtful head may withhold green, but never give it
    ours = direction is not Shape.STRAIGHT or any(lamp.shape is direction for lamp in light.lamps)
    return ours and any(_abreast(light.box, head.box) for head in junction if head.color is Color.GREEN)


def _abreast(box: Box, head: Box) -> bool:
    across, down = (abs(one - other) / head.size for one, other in zip(box.center, head.center, strict=True))
    return across <= ACROSS and down <= DOWN and box.size >= ALIKE * head.size


def _overrides(arrow: Light, other: Light, lamp: Lamp) -> bool:
    """A green arrow outranks the circle of the head beside it, but no other arrow."""
    apart = math.dist(arrow.box.center, other.box.center)
    return lamp.shape is Shape.CIRCLE and apart <= ADJACENT * max(arrow.box.size, other.box.size)

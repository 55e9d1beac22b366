"""Results to and from messages, for rclpy's classes and rosbags' alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from traffic_perception.geometry import Box
from traffic_perception.results import (
    DIRECTIONS,
    Color,
    Decision,
    Health,
    Lamp,
    Light,
    LightState,
    MapUse,
    Observation,
    Reason,
    Region,
    Shape,
    Sign,
)

NANO = 1_000_000_000


def seconds(time: Any) -> float:
    return float(time.sec + time.nanosec / NANO)


@dataclass(frozen=True)
class MessageMaker:
    type_named: Callable[[str], Any]  # such as "std_msgs/msg/Header"
    numbers: Callable[[Sequence[float], str], Any]  # an array field's value, given its NumPy type

    def make(self, name: str, /, **fields: Any) -> Any:
        return self.type_named(name if "/" in name else f"traffic_perception/msg/{name}")(**fields)

    def time(self, stamp: float) -> Any:
        whole, part = divmod(max(round(stamp * NANO), 0), NANO)
        return self.make("builtin_interfaces/msg/Time", sec=whole, nanosec=part)

    def header(self, stamp: float, frame_id: str = "camera") -> Any:
        return self.make("std_msgs/msg/Header", stamp=self.time(stamp), frame_id=frame_id)

    def box(self, box: Box) -> Any:
        return self.make("Box", **{edge: float(value) for edge, value in box._asdict().items()})

    def lights(self, header: Any, seen: Observation) -> Any:
        return self.make(
            "TrafficLightArray",
            header=header,
            width=seen.width,
            height=seen.height,
            lights=[self._light(light) for light in seen.lights],
            map=int(seen.map),
            groups=self.numbers(seen.groups, "int64"),
        )

    def light_state(self, header: Any, seen: Observation) -> Any:
        state = seen.state
        fields = {"color": int(state.color), "confidence": float(state.confidence), "health": int(state.health)}
        return self.make("LightState", header=header, **fields)

    def signs(self, header: Any, seen: Observation) -> Any:
        return self.make("TrafficSignArray", header=header, signs=[self._sign(sign) for sign in seen.signs])

    def decision(self, header: Any, decision: Decision, now: float) -> Any:
        return self.make(
            "Decision",
            header=header,
            decided_at=self.time(now),
            valid_until=self.time(decision.valid_until),
            color=int(decision.color),
            proposed=int(decision.proposed),
            reason=decision.reason.value,
            flashing=decision.flashing,
            direction=int(decision.direction),
            track=decision.track,
            lamp=int(decision.lamp),
            camera=decision.camera,
        )

    def regions(self, header: Any, regions: Sequence[Region]) -> Any:
        items = [self.make("Region", box=self.box(region.box), group=region.group) for region in regions]
        return self.make("RegionArray", header=header, regions=items)

    def _light(self, light: Light) -> Any:
        return self.make(
            "TrafficLight",
            box=self.box(light.box),
            score=light.score,
            track=light.track,
            color=int(light.color),
            confidence=light.confidence,
            lamps=[
                self.make("Lamp", color=int(lamp.color), shape=int(lamp.shape), confidence=lamp.confidence)
                for lamp in light.lamps
            ],
            scene_color=int(light.scene_color),
            scene_green=light.scene_green,
            green_vetoed=light.green_vetoed,
            nearest=light.nearest,
            governs=light.governs,
            group=light.group,
        )

    def _sign(self, sign: Sign) -> Any:
        return self.make(
            "TrafficSign",
            box=self.box(sign.box),
            score=sign.score,
            track=sign.track,
            label=sign.label,
            confidence=sign.confidence,
            gtsrb_class=-1 if sign.gtsrb_class is None else sign.gtsrb_class,
            speed_limit=sign.speed_limit or 0,
            top_labels=[label for label, _ in sign.top],
            top_confidences=self.numbers([chance for _, chance in sign.top], "float32"),
        )


def read_box(message: Any) -> Box:
    return Box(message.x1, message.y1, message.x2, message.y2)


def read_observation(lights: Any, state: Any) -> Observation:
    """From a TrafficLightArray and the LightState of the same stamp. Numbers that mean nothing are a model fault."""
    stamp = seconds(lights.header.stamp)
    try:
        return Observation(
            stamp,
            lights.width,
            lights.height,
            LightState(Color(state.color), state.confidence, Health(state.health)),
            tuple(map(read_light, lights.lights)),
            map=MapUse(lights.map),
            groups=tuple(map(int, lights.groups)),
        )
    except ValueError:
        return Observation.failed(stamp, Health.MODEL_FAULT)


def read_decision(message: Any) -> Decision:
    return Decision(
        Color(message.color),
        Color(message.proposed),
        Reason(message.reason),
        seconds(message.valid_until),
        Shape(message.direction),
        message.track,
        Shape(message.lamp),
        message.camera,
    )


def read_regions(message: Any) -> list[Region]:
    return [Region(read_box(region.box), region.group) for region in message.regions]


def read_direction(message: Any) -> Shape:
    """From a String. A word that is no direction gives UNKNOWN, for which there is no green."""
    return DIRECTIONS.get(message.data.strip().lower(), Shape.UNKNOWN)


def read_light(message: Any) -> Light:
    return Light(
        read_box(message.box),
        message.score,
        Color(message.color),
        message.confidence,
        tuple(Lamp(Color(lamp.color), Shape(lamp.shape), lamp.confidence) for lamp in message.lamps),
        Color(message.scene_color),
        message.scene_green,
        message.green_vetoed,
        message.track,
        message.nearest,
        message.group,
    )

"""Every setting, with its default, range and meaning. ROS parameters, config/ and the docs all come from here."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from typing import Any, TypeVar

from traffic_perception.errors import InputError

CAMERA = r"\s*([A-Za-z]\w*)\s*=\s*([1-9]\d*\.?\d*)\s*"

Value = TypeVar("Value")
Group = TypeVar("Group", bound="SettingsGroup")


def setting(
    default: Value, meaning: str, within: tuple[float, float] | None = None, one_of: tuple[str, ...] = ()
) -> Value:
    return field(default=default, metadata={"meaning": meaning, "within": within, "one_of": one_of})


@dataclass(frozen=True)
class SettingsGroup:
    """Refuses values of the wrong type or out of range, so that no setting can switch a safeguard off."""

    def __post_init__(self) -> None:
        for spec in fields(self):
            name, value, kind = spec.name, getattr(self, spec.name), type(spec.default)
            if kind is float and type(value) is int:
                object.__setattr__(self, name, value := float(value))
            if not isinstance(value, kind) or isinstance(value, bool) != (kind is bool):
                wanted = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}[kind]
                raise InputError(f"{name} must be {wanted}, not {value!r}")
            if (within := spec.metadata["within"]) and not within[0] <= value <= within[1]:
                raise InputError(f"{name} must be between {within[0]} and {within[1]}, not {value}")
            if choices := spec.metadata["one_of"]:
                if str(value).lower() not in choices:
                    raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
                object.__setattr__(self, name, str(value).lower())

    @classmethod
    def names(cls) -> list[str]:
        return [spec.name for spec in fields(cls)]

    @classmethod
    def pick(cls: type[Group], values: Mapping[str, Any]) -> Group:
        """This group's settings from among others."""
        return cls(**{name: values[name] for name in cls.names() if name in values})


@dataclass(frozen=True)
class PerceptionSettings(SettingsGroup):
    light_state_model: str = setting("", "ONNX file of the scene network; empty for the shipped one.")
    light_color_model: str = setting("", "ONNX file of the light colour model; empty for the shipped one.")
    sign_model: str = setting("", "ONNX file of the sign model; empty for the shipped one.")
    threads: int = setting(1, "Threads that onnxruntime may use.", (1, 64))
    providers: str = setting("CPU", "onnxruntime providers by preference, with commas: CPU, OpenVINO, CUDA, TensorRT.")
    scene_scale: float = setting(1.0, "Zoom for the scene network: more sees further, less is faster.", (0.5, 3.0))
    min_score: float = setting(0.25, "Least detector score of a light or sign that is read.", (0.01, 0.9))
    max_lights: int = setting(12, "Most lights read in a frame. Faint ones, then greens, are dropped first.", (1, 100))
    max_signs: int = setting(6, "Most signs read in a frame. The weakest are dropped first.", (1, 100))
    region_timeout: float = setting(1.0, "Seconds after which map regions are stale.", (0.05, 10.0))
    detect_frozen: bool = setting(True, "Treat a frame with the same pixels as the last as a dropout.")


@dataclass(frozen=True)
class ArbiterSettings(SettingsGroup):
    direction: str = setting("straight", "Where the vehicle means to go.", one_of=("straight", "left", "right"))
    min_confidence: float = setting(0.7, "Least confidence in green, of each network.", (0.5, 0.999))
    confirm_frames: int = setting(3, "Distinct frames on which green must hold.", (2, 100))
    confirm_time: float = setting(0.15, "Seconds that those frames must span.", (0.05, 5.0))
    max_age: float = setting(0.3, "Seconds after its stamp at which a frame is stale.", (0.05, 3.0))
    max_silence: float = setting(0.3, "Steady-clock seconds after its arrival at which it is stale.", (0.05, 10.0))
    max_future: float = setting(0.15, "Seconds by which a stamp may be ahead of the clock.", (0.001, 1.0))
    bridge_time: float = setting(0.15, "Seconds for which green outlasts a dropout.", (0.001, 1.0))
    hold_time: float = setting(5.0, "Seconds for which a lost light is held.", (1.0, 120.0))
    none_after: float = setting(0.5, "Seconds without a governing light before the decision is none.", (0.1, 30.0))
    unconfirmed_is_red: bool = setting(False, "Report an unconfirmed green as red instead of unknown.")
    direction_timeout: float = setting(1.0, "Seconds after which a direction hint is stale.", (0.05, 10.0))
    cameras: str = setting(
        "", "For several cameras, each one's namespace and focal length in pixels: wide=900,tele=3600."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.cameras and not re.fullmatch(rf"{CAMERA}(,{CAMERA})*", self.cameras):
            raise InputError(f"cameras must look like wide=900,tele=3600, not {self.cameras!r}")

    @property
    def focal_lengths(self) -> dict[str, float]:
        """By camera. A lone camera has no name, and needs no focal length."""
        return {name: float(length) for name, length in re.findall(CAMERA, self.cameras)} or {"": 1.0}


@dataclass(frozen=True)
class CameraSettings(SettingsGroup):
    """Of the perception nodes only."""

    image_topic: str = setting("image", "The camera's Image or CompressedImage topic.")
    reliability: str = setting(
        "auto", "QoS of the image subscription; auto matches the publisher.", one_of=("auto", "reliable", "best_effort")
    )


@dataclass(frozen=True)
class AutowareSettings(SettingsGroup):
    """Of autoware_node."""

    lanelet2_map: str = setting("", "The map's .osm file, in which each region's light is looked up.")
    group_id: int = setting(0, "Without regions, the group of the junction ahead; 0 for none.", (0, 2**63 - 1))
    unconfirmed_as: str = setting("red", "What Autoware is told short of a confirmed lamp.", one_of=("red", "unknown"))


@dataclass(frozen=True)
class SimulatorSettings(SettingsGroup):
    scenario: str = setting("town", "What happens on the road; docs/simulators.md lists them.")
    night: bool = setting(False, "Drive in the dark.")
    frame_rate: float = setting(20.0, "Images a second.", (1.0, 60.0))
    repeat: bool = setting(True, "Start again at the end, instead of exiting.")


@dataclass(frozen=True)
class PlayerSettings(SettingsGroup):
    input: str = setting("", "The bag, video or folder of images to publish.")
    topic: str = setting("", "The bag's image topic, if it has several.")
    rate: float = setting(1.0, "Speed, as a multiple of real time.", (0.01, 100.0))
    loop: bool = setting(False, "Start again at the end, instead of exiting.")
    publish_clock: bool = setting(False, "Keep the recorded stamps and publish /clock, instead of stamping anew.")


@dataclass(frozen=True)
class NodeSettings(SettingsGroup):
    autostart: bool = setting(True, "Become active at once, instead of waiting for a lifecycle manager.")


GROUPS = (
    NodeSettings,
    PerceptionSettings,
    CameraSettings,
    ArbiterSettings,
    AutowareSettings,
    SimulatorSettings,
    PlayerSettings,
)
ALL_NAMES = [name for group in GROUPS for name in group.names()]


def refuse_misspelt(names: Iterable[str], known: list[str]) -> None:
    """A typo would silently leave a default in force. Unrelated names pass: a file may serve other packages too."""
    for name in set(names) - set(known):
        for match in get_close_matches(name, known, n=1, cutoff=0.75):
            raise InputError(f"There is no setting called {name}. Did you mean {match}?")

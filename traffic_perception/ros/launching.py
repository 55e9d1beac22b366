"""What the launch files share."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchDescription
from traffic_perception.config_file import profile_path, read_config
from traffic_perception.errors import InputError
from traffic_perception.ros.environment import shared_memory
from traffic_perception.settings import ArbiterSettings, CameraSettings, PerceptionSettings

BAD_INPUT = 2  # a node's exit status
COMMON = {
    "camera": ("", "Image or CompressedImage topic, instead of the profile's. Several are separated by commas."),
    "profile": ("default", "A profile of config/, such as carla or realsense, or your own YAML file."),
    "config": ("", "A YAML file of further settings, on top of the profile."),
    "namespace": ("", "For the nodes and their topics."),
    "split": ("false", "Run the three single-output nodes instead of perception_node."),
    "detections": ("false", "Also publish vision_msgs/Detection2DArray."),
    "direction": ("", "straight, left or right, instead of the profile's."),
    "use_sim_time": ("", "true or false, instead of the profile's."),
}


class Graph:
    """The launch arguments, and the nodes that they ask for."""

    def __init__(self, arguments: Mapping[str, str]) -> None:
        self.arguments = dict(arguments)

    def flag(self, name: str) -> bool:
        if (text := self.arguments[name].lower()) not in ("true", "false", "1", "0"):
            raise InputError(f"{name} must be true or false, not {self.arguments[name]!r}")
        return text in ("true", "1")

    def number(self, name: str) -> float:
        try:
            return float(self.arguments[name])
        except ValueError:
            raise InputError(f"{name} must be a number, not {self.arguments[name]!r}") from None

    def node(self, executable: str, values: Mapping[str, Any] = {}, within: str = "", **options: Any) -> Any:
        values = {**self._overrides(), **values}
        typed = {name: ParameterValue(value, value_type=type(value)) for name, value in values.items()}
        options.setdefault("on_exit", _stop_on_bad_input)
        return Node(
            package="traffic_perception",
            executable=executable,
            namespace="/".join(filter(None, (self.arguments["namespace"].rstrip("/"), within))) or None,
            parameters=[*map(str, self._files()), typed],
            output="screen",
            **options,
        )

    def source(self, executable: str, values: Mapping[str, Any]) -> Any:
        """A node of ours that publishes the images. The launch ends with it."""
        self.arguments["camera"] = "image"
        return self.node(executable, values, additional_env=shared_memory(), on_exit=Shutdown())

    def perception(self) -> list[Any]:
        values = {
            name: value for file in self._files() for name, value in read_config(file).items()
        } | self._overrides()
        for group in (PerceptionSettings, CameraSettings):
            group.pick(values)  # one clear error now, not one from each node
        cameras = list(ArbiterSettings.pick(values).focal_lengths)
        topics = self.arguments["camera"].split(",") if self.arguments["camera"] else [""] * len(cameras)
        if len(topics) != len(cameras):
            raise InputError(f"camera lists {len(topics)} topics, but the setting `cameras` names {len(cameras)}")
        respawn: dict[str, Any] = {"respawn": True, "respawn_delay": 1.0}
        nodes = [self.node("safety_arbiter_node", **respawn)]
        executables = (
            ("light_color_node", "light_state_node", "sign_node") if self.flag("split") else ("perception_node",)
        )
        for camera, topic in zip(cameras, topics, strict=True):
            for executable in executables:
                remappings = [("decision", f"{self._root()}/decision")] if camera else []
                if executable in executables[1:]:
                    remappings.append(("debug/image", f"{executable.removesuffix('_node')}/debug/image"))
                chosen = {"image_topic": topic.strip()} if topic else {}
                nodes.append(self.node(executable, chosen, camera, remappings=remappings, **respawn))
            if self.flag("detections"):
                nodes.append(self.node("detections_node", within=camera))
        return nodes

    def _root(self) -> str:
        return f"/{self.arguments['namespace'].strip('/')}".rstrip("/")

    def _files(self) -> list[Path]:
        return [profile_path(name).absolute() for name in (self.arguments["profile"], self.arguments["config"]) if name]

    def _overrides(self) -> dict[str, Any]:
        overrides: dict[str, Any] = {"direction": self.arguments["direction"]} if self.arguments["direction"] else {}
        return overrides | ({"use_sim_time": self.flag("use_sim_time")} if self.arguments["use_sim_time"] else {})


def describe(build: Callable[[Graph], list[Any]], **arguments: tuple[str | None, str]) -> Any:
    """A launch description with the common arguments and these, each a default and a description."""
    declared = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in {**COMMON, **arguments}.items()
    ]
    return LaunchDescription(
        [*declared, OpaqueFunction(function=lambda context: build(Graph(context.launch_configurations)))]
    )


def _stop_on_bad_input(event: Any, context: Any) -> Any:
    """Starting a node again with the same bad setting would only repeat its error."""
    return Shutdown(reason="bad input") if event.returncode == BAD_INPUT else None

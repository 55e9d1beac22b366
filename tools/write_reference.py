"""Writes config/default.yaml and docs/parameters.md from settings.py. A test fails when they are out of date."""

import json
from dataclasses import fields
from pathlib import Path

from traffic_perception import settings

ROOT = Path(__file__).parent.parent
SECTIONS = {
    "Perception nodes": (settings.PerceptionSettings, settings.CameraSettings),
    "safety_arbiter_node": (settings.ArbiterSettings,),
    "autoware_node": (settings.AutowareSettings,),
    "simulator_node": (settings.SimulatorSettings,),
    "player_node": (settings.PlayerSettings,),
    "Every node": (settings.NodeSettings,),
}
INTRODUCTION = """# Parameters

The same names work as ROS 2 parameters, in a YAML file for `config:=` or `--config`, and in the library's settings
classes. A value of the wrong type or out of range is refused, at start-up and at run time, and so is a misspelt name.
`autostart`, `cameras`, `image_topic`, `lanelet2_map` and `publish_clock` cannot change at run time.

`tools/write_reference.py` writes this page and [config/default.yaml](../config/default.yaml) from `settings.py`.
"""


def default_yaml() -> str:
    lines = [
        "# The defaults of perception and the arbiter. Copy what you want to change.",
        "/**:",
        "  ros__parameters:",
    ]
    for group in (settings.PerceptionSettings, settings.CameraSettings, settings.ArbiterSettings):
        for spec in fields(group):
            lines += [f"    # {spec.metadata['meaning']}", f"    {spec.name}: {json.dumps(spec.default)}"]
    return "\n".join(lines) + "\n"


def parameter_page() -> str:
    lines = [INTRODUCTION]
    for title, groups in SECTIONS.items():
        lines += [f"## {title}\n", "| Name | Default | Allowed | Meaning |", "|---|---|---|---|"]
        for spec in (spec for group in groups for spec in fields(group)):
            within, choices = spec.metadata["within"], spec.metadata["one_of"]
            allowed = "{:g} to {:g}".format(*within) if within else ", ".join(choices)
            lines.append(f"| `{spec.name}` | `{json.dumps(spec.default)}` | {allowed} | {spec.metadata['meaning']} |")
        lines.append("")
    return "\n".join(lines)


FILES = {ROOT / "config/default.yaml": default_yaml, ROOT / "docs/parameters.md": parameter_page}

if __name__ == "__main__":
    for path, text in FILES.items():
        path.write_text(text())

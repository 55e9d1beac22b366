"""The nodes' own YAML, read without ROS."""

from pathlib import Path
from typing import Any

import yaml

from traffic_perception.errors import InputError
from traffic_perception.settings import ALL_NAMES, refuse_misspelt

SHIPPED = Path(__file__).parent / "config"


def profile_path(name: str) -> Path:
    """A shipped profile by name, or else the user's file."""
    profiles = {path.stem: path for path in SHIPPED.glob("*.yaml")}
    path = profiles.get(name, Path(name).expanduser())
    if not path.is_file():
        raise InputError(f"{name} is neither a file nor one of the profiles {', '.join(sorted(profiles))}")
    return path


def read_config(path: Path) -> dict[str, Any]:
    """The parameters of every node in the file. A named node's values win over a wildcard's."""
    try:
        document = yaml.safe_load(path.read_bytes())
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    sections = _sections(document, "")
    if not sections:
        raise InputError(f"{path} has no ros__parameters section; config/default.yaml shows the form")
    wildcard: dict[str, Any] = {}
    named: dict[str, Any] = {}
    for node, parameters in sections:
        merged = wildcard if node.endswith("*") else named
        for name, value in parameters.items():
            if merged is named and name in ALL_NAMES and named.get(name, value) != value:
                raise InputError(f"{path} sets {name} to both {named[name]!r} and {value!r}; a replay needs one")
            merged[str(name)] = value
    refuse_misspelt(wildcard | named, ALL_NAMES)
    return wildcard | named


def _sections(tree: Any, node: str) -> list[tuple[str, dict[Any, Any]]]:
    if not isinstance(tree, dict):
        return []
    if isinstance(parameters := tree.get("ros__parameters"), dict):
        return [(node, parameters)]
    return [section for name, branch in tree.items() for section in _sections(branch, str(name))]

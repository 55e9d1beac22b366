"""What a model is trained on, and for how long."""

from dataclasses import dataclass
from pathlib import Path

import yaml

from traffic_perception.errors import InputError

RECIPES = Path(__file__).parent / "recipes"


@dataclass(frozen=True)
class Source:
    path: Path
    weight: float = 1.0
    every: int = 1  # thins out consecutive frames
    exhaustive: bool = False  # every light is boxed, so whatever else looks like one is a true negative
    shapes: bool = False  # labels tell arrows from circles
    square: bool = False  # crops show a head's surroundings too
    leave_out: str | None = None  # files whose name contains this


@dataclass(frozen=True)
class Recipe:
    steps: int
    frames: tuple[Source, ...]
    light_crops: tuple[Source, ...]
    sign_crops: tuple[Source, ...]


def load_recipe(file: Path, data: Path) -> Recipe:
    """Read a recipe whose paths are relative to the folder `data`."""
    try:
        entries = yaml.safe_load(file.read_bytes())
        groups = [
            tuple(Source(**{**source, "path": data / source["path"]}) for source in entries.get(group, ()))
            for group in ("frames", "light_crops", "sign_crops")
        ]
        recipe = Recipe(int(entries["steps"]), *groups)
    except (yaml.YAMLError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(f"{file} is not a training recipe: {error}") from error
    if missing := [str(source.path) for group in groups for source in group if not source.path.exists()]:
        raise InputError(f"{file.name} needs data that is not there: {', '.join(missing)}")
    return recipe

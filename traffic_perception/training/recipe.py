"""What a model is trained on, and for how long."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import yaml

from traffic_perception.datasets.crops import holds_crops, kind_of, read_crops
from traffic_perception.datasets.frames import holds_frames, read_frames
from traffic_perception.errors import InputError

RECIPES = Path(__file__).parent / "recipes"


@dataclass(frozen=True)
class Source:
    path: Path
    weight: float = 1.0
    every: int = 1  # thins out consecutive frames
    optional: bool = False  # left out where it is missing
    exhaustive: bool = False  # every object of its kinds is boxed, so whatever else looks like one is a true negative
    faint: bool = False  # a light without a colour is one that nobody could read, so it is not taught
    unlabelled: bool = False  # a folder of level dashcam frames, which the shipped models label
    drive: bool = False  # a video of one junction with a CSV of its states, whose heads the shipped models box
    more_signs: bool = False  # signs beyond GTSRB's are not boxed, so the shipped models box them
    borrow: bool = True  # the shipped models may help to prepare it
    sign_free: bool = False  # frames from a country whose signs, stop and the like apart, are not ours
    shapes: bool = False  # labels tell arrows from circles, in each colour that has an arrow among them
    suspect: bool = False  # red crops that glow plainly green are mislabelled
    square: bool = False  # crops show a head's surroundings too
    hold_out: bool = False  # one crop in 25, for validation
    leave_out: str | None = None  # files whose name contains this


@dataclass(frozen=True)
class Recipe:
    steps: int
    frames: tuple[Source, ...]
    light_crops: tuple[Source, ...]
    sign_crops: tuple[Source, ...]


def shipped_recipe(kind: str, data: Sequence[Path]) -> Path | None:
    """The shipped model's recipe, if `data` is the corpus that it was written for."""
    corpus = len(data) == 1 and (data[0] / "frames/bdd/train.json").is_file()
    return RECIPES / f"{kind}.yaml" if corpus else None


def recipe_for(kind: str, data: Sequence[Path], steps: int | None, borrow: bool) -> Recipe:
    """A recipe for a user's own data."""
    groups: dict[str, list[Source]] = {"frames": [], "light": [], "sign": []}
    for path in data:
        if not path.exists():
            raise InputError(f"There is no file or folder {path}")
        if holds_frames(path):
            frames = read_frames(path)
            group, labels = (
                "frames",
                [box.label or "" for frame in frames for box in frame.boxes if box.kind == "light"],
            )
            labels += [frame.state or "" for frame in frames if not frame.kinds]
            if not borrow and not all(frame.kinds for frame in frames):
                raise InputError(
                    f"{path} has no boxes. Finding them takes the shipped weights, which --scratch rules out"
                )
        elif holds_crops(path):
            crops = read_crops(path)
            group, labels = kind_of(crops), [crop.label for crop in crops]
            if kind != "light_state" and not kind.startswith(group):
                raise InputError(f"{path} holds {group} crops, which cannot train the {kind} model")
        else:
            raise InputError(f"{path} is not COCO, YOLO, class folders, GTSRB's CSV or a CSV of file,state")
        # Without a single arrow among them, `green` may well stand for arrows too.
        shapes = any(label.endswith(("_left", "_right", "_straight")) for label in labels)
        groups[group].append(Source(path.absolute(), exhaustive=True, faint=any(labels), borrow=borrow, shapes=shapes))
    if kind == "light_state" and not groups["frames"]:
        raise InputError("The light-state model learns from whole frames, and the data holds only crops")
    steps = steps or yaml.safe_load((RECIPES / f"{kind}.yaml").read_bytes())["steps"]
    return Recipe(steps, *map(tuple, groups.values()))


def load_recipe(file: Path, data: Path) -> Recipe:
    """Read a recipe whose paths are relative to the folder `data`."""
    try:
        entries = yaml.safe_load(file.read_bytes())
        groups = [
            tuple(Source(**{**source, "path": data / source["path"]}) for source in entries.get(group, ()))
            for group in ("frames", "light_crops", "sign_crops")
        ]
        steps = int(entries["steps"])
    except (yaml.YAMLError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(f"{file} is not a training recipe: {error}") from error
    groups = [tuple(source for source in group if source.path.exists() or not source.optional) for group in groups]
    if missing := [str(source.path) for group in groups for source in group if not source.path.exists()]:
        raise InputError(f"{file.name} needs data that is not there: {', '.join(missing)}")
    return Recipe(steps, *groups)

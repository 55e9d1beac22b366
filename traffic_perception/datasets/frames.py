"""Labelled frames: COCO, YOLO, or a CSV of `file,state`."""

import json
from collections import defaultdict
from pathlib import Path

import yaml

from traffic_perception.camera.files import find_images, read_image
from traffic_perception.datasets.labelled import LabelledBox, LabelledFrame
from traffic_perception.datasets.names import STATES, class_named, state_named
from traffic_perception.datasets.table import has_columns, read_table, read_text
from traffic_perception.errors import InputError
from traffic_perception.geometry import Box
from traffic_perception.vision.labels import GTSRB

STATE_COLUMNS = ("file", "state")
YOLO_NAMES = ("data.yaml", "dataset.yaml", "classes.txt", "obj.names", "labels/classes.txt")
Class = tuple[str, str | None]


def holds_frames(path: Path) -> bool:
    if path.is_dir():
        return _yolo_names(path) is not None
    return path.suffix.lower() == ".json" or (path.suffix.lower() == ".csv" and has_columns(path, STATE_COLUMNS))


def read_frames(path: Path, images: Path | None = None) -> list[LabelledFrame]:
    """`images` is the folder that a label file's names are relative to, if it is none of the usual ones."""
    read = read_coco if path.suffix.lower() == ".json" else read_states
    frames = read_yolo(path) if path.is_dir() else read(path, images)
    if not frames:
        raise InputError(f"{path} holds no labelled frames")
    return frames


def read_coco(path: Path, images: Path | None = None) -> list[LabelledFrame]:
    try:
        coco = json.loads(path.read_bytes())
        classes = _classes(path, {category["id"]: category["name"] for category in coco["categories"]})
        boxes = defaultdict(list)
        for annotation in coco["annotations"]:
            if named := classes.get(annotation["category_id"]):
                x, y, width, height = map(float, annotation["bbox"])
                extra = annotation.get("attributes", {})
                label = GTSRB[int(extra["gtsrb_class"])] if "gtsrb_class" in extra else named[1]
                if extra.get("lamps"):
                    label = _lamps(path, extra["lamps"])
                box = Box(x, y, x + width, y + height)
                boxes[annotation["image_id"]].append(LabelledBox(named[0], box, label, extra.get("governs")))
        return [
            LabelledFrame(
                _locate(path, image["file_name"], images),
                tuple(boxes[image["id"]]),
                frozenset(kind for kind, _ in classes.values()),
                _state(path, image.get("state")),
                image.get("night"),
            )
            for image in coco["images"]
        ]
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(f"{path} is not a COCO label file: {error!r}") from error


def read_yolo(folder: Path) -> list[LabelledFrame]:
    """Each image's boxes are in a .txt file beside it, or at the same place under labels/ as it has under images/."""
    names_file = _yolo_names(folder)
    if names_file is None:
        raise InputError(f"{folder} has none of {', '.join(YOLO_NAMES)} to name its classes")
    try:
        text = read_text(names_file)
        names = yaml.safe_load(text)["names"] if names_file.suffix == ".yaml" else text.strip().splitlines()
        names = names if isinstance(names, dict) else dict(enumerate(names))
    except (yaml.YAMLError, LookupError, TypeError) as error:
        raise InputError(f"{names_file} has no list of names: {error!r}") from error
    classes = _classes(names_file, names)
    frames = []
    for image in find_images(folder):
        parts = image.with_suffix(".txt").relative_to(
            names_file.parent if names_file.parent in image.parents else folder
        )
        root = image.parents[len(parts.parts) - 1]
        mirrored = root.joinpath(*("labels" if part == "images" else part for part in parts.parts))
        file = next((file for file in (root / parts, mirrored) if file.is_file()), None)
        boxes = _yolo_boxes(file, image, classes, len(names)) if file else ()
        frames.append(LabelledFrame(image, boxes, frozenset(kind for kind, _ in classes.values())))
    return frames


def read_states(path: Path, images: Path | None = None) -> list[LabelledFrame]:
    frames = []
    for row in read_table(path, STATE_COLUMNS).rows:
        if (state := state_named(row.cells["state"])) is None:
            raise row.error(f"the state {row.cells['state']!r} is none of {', '.join(STATES)}")
        if not (image := _locate(path, row.cells["file"], images)).is_file():
            raise row.error(f"there is no file {image}")
        frames.append(LabelledFrame(image, (), frozenset(), state))
    return frames


def _lamps(path: Path, name: str) -> str:
    kind, lamps = class_named(name) or (None, None)
    if kind != "light" or not lamps:
        raise InputError(f"{path}: the lamps {name!r} are not like red, red+green_left, off or pedestrian")
    return lamps


def _state(path: Path, name: str | None) -> str | None:
    if name and not state_named(name):
        raise InputError(f"{path}: the state {name!r} is none of {', '.join(STATES)} and null")
    return state_named(name or "")


def _locate(labels: Path, name: str, images: Path | None) -> Path:
    """Beside the labels, or where COCO's own layout and the usual exporters put images."""
    here, split = labels.parent, labels.stem.removeprefix("instances_")
    usual = (
        here,
        here / "images",
        here / split,
        here.parent / split,
        here.parent / "images" / split,
        here.parent / "images",
    )
    files = [folder / name.replace("\\", "/") for folder in ((images,) if images else usual)]
    return next((file for file in files if file.is_file()), files[0])


def _yolo_names(folder: Path) -> Path | None:
    """In the folder, or above it if it is one split of a YOLO data set, such as images/val or valid."""
    roots = [folder, *folder.parents[:2]] if "images" in folder.parts[-2:] or (folder / "images").is_dir() else [folder]
    return next((root / name for root in roots for name in YOLO_NAMES if (root / name).is_file()), None)


def _yolo_boxes(file: Path, image: Path, classes: dict[int, Class], class_count: int) -> tuple[LabelledBox, ...]:
    height, width = read_image(image).shape[:2]
    boxes = []
    for number, line in enumerate(read_text(file).splitlines(), 1):
        if not line.strip():
            continue
        try:
            index, *values = (float(value.replace(",", ".")) for value in line.split())
            if index not in range(class_count) or len(values) < 4 or len(values) % 2:
                raise ValueError
            if not all(-0.01 <= value <= 1.01 for value in values):
                raise ValueError
        except ValueError:
            expected = "a class, then x y width height or a polygon's corners, from 0 to 1"
            raise InputError(f"{file}, line {number}: expected {expected}") from None
        xs, ys = values[::2], values[1::2]
        box = Box.around(*values) if len(values) == 4 else Box(min(xs), min(ys), max(xs), max(ys))
        if named := classes.get(int(index)):
            boxes.append(LabelledBox(named[0], box.scaled(width, height), named[1]))
    return tuple(boxes)


def _classes(path: Path, names: dict[int, object]) -> dict[int, Class]:
    """Those that are lights or signs. Cars and people are left out, but a light class that we cannot read is not."""
    # YAML reads the class `off` as false.
    classes = {index: class_named("off" if name is False else str(name)) for index, name in names.items()}
    for index, name in names.items():
        if classes[index] == ("light", "pedestrian") and "light" not in str(name).lower():
            classes[index] = None
        elif not classes[index] and any(word in str(name).lower() for word in (*STATES[1:], "light", "limit")):
            raise InputError(f"{path}: the class {name!r} is unknown. Rename it like red, green_left or speed_limit_50")
    if not any(classes.values()):
        raise InputError(f"{path}: none of its classes is a light or a sign: {', '.join(map(str, names.values()))}")
    return {index: named for index, named in classes.items() if named}

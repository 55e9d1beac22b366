"""Labelled crops: class folders, and GTSRB's CSV layout."""

from pathlib import Path

from traffic_perception.camera.files import find_images
from traffic_perception.datasets.labelled import LabelledCrop
from traffic_perception.datasets.names import class_named
from traffic_perception.datasets.table import has_columns, read_table
from traffic_perception.errors import InputError
from traffic_perception.geometry import Box
from traffic_perception.vision.labels import GTSRB

ROI = ("roi.x1", "roi.y1", "roi.x2", "roi.y2")


def holds_crops(path: Path) -> bool:
    if path.is_dir():
        return any(folder.is_dir() and class_named(folder.name) for folder in path.iterdir())
    return path.suffix.lower() == ".csv" and has_columns(path, ("classid", *ROI))


def read_crops(path: Path) -> list[LabelledCrop]:
    crops = read_class_folders(path) if path.is_dir() else read_gtsrb(path)
    if not crops:
        raise InputError(f"{path} holds no labelled images")
    return crops


def kind_of(crops: list[LabelledCrop]) -> str:
    """light or sign."""
    kinds = {named[0] for label in {crop.label for crop in crops} if (named := class_named(label))}
    if len(kinds) > 1:
        raise InputError(f"{crops[0].path.parent.parent} mixes light and sign classes; give each its own folder")
    return kinds.pop()


def read_class_folders(path: Path) -> list[LabelledCrop]:
    crops = []
    for folder in sorted(path.glob("[!._]*")):
        if folder.is_dir() and (images := find_images(folder)):
            _, label = class_named(folder.name) or (None, None)
            if label is None:
                raise InputError(f"{folder} is not named after a class, such as red, green_left or speed_limit_50")
            crops += [LabelledCrop(image, label) for image in images]
    return crops


def read_gtsrb(path: Path) -> list[LabelledCrop]:
    """As on Kaggle, with a Path column, or as first published, with Filename."""
    name = "path" if has_columns(path, ("path",)) else "filename"
    crops = []
    for row in read_table(path, (name, "classid", *ROI)).rows:
        try:
            index, *edges = (float(row.cells[column].replace(",", ".")) for column in ("classid", *ROI))
            label = GTSRB[range(len(GTSRB)).index(index)]  # type: ignore[arg-type]
        except ValueError:
            raise row.error("ClassId must be 0 to 42, and the Roi columns numbers") from None
        crops.append(LabelledCrop(path.parent / row.cells[name].replace("\\", "/"), label, Box(*edges)))
    return crops

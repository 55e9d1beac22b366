"""Adds further public training data to the corpus: python3 tools/extend_corpus.py CLONES CORPUS

CLONES holds a clone of each repository below, in a folder named owner+name. See models/README.md for their terms.
"""

import argparse
import io
import json
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

import cv2
import numpy as np

from traffic_perception.datasets.labelled import LabelledBox
from traffic_perception.geometry import Box, Image
from traffic_perception.training.pseudo_labels import read_boxes
from traffic_perception.vision.light_color import LightColorModel

BDD_FRAMES = "Maharshi-Dutta+Objects-Detection-Using-Yolo-v8-", "bdd100k"
BDD_BOXES = "jiangxu0827+PyTorch-YOLOv3", "data/labels/val"
S2TLD = "Heba2424+Traffic_Light_Detection", "Traffic Light Detection.v2i.yolov8"
TAIWAN = "eursamajor+Traffic-Lights-Detection-using-YOLOv8n", "DATASET/car"
PEDESTRIAN_HEADS = {  # and the classes that are such heads
    ("TheGoncaloSilva+pedestrian_traffic_assistant", "mixed/dataset/yolo_format"): (1, 2),
    ("cvalenzuelac+LazarIA", "Traffic-Light-2"): (0, 1),
}
BDD_LIGHT, BDD_WIDTH = 6, 1280
S2TLD_CLASSES, TAIWAN_CLASSES = ("green", "off", "red", "yellow"), ("green", "red")
SIZE, TAIWAN_SIZE = (1136, 640), (736, 552)  # the copies are stretched to squares

Files = dict[PurePosixPath, bytes]
Frame = tuple[str, Image, list[LabelledBox]]


def files(clones: Path, repository: str, folder: str) -> Files:
    packs = next((clones / repository).glob("**/objects/pack"), None)
    if packs is None:
        raise SystemExit(f"There is no clone in {clones / repository}")
    git = ["git", "--git-dir", packs.parents[1]]
    listing = subprocess.check_output([*git, "ls-tree", "-rz", f"HEAD:{folder}"], text=True).split("\0")
    entries = [entry.split(maxsplit=3)[2:] for entry in listing if entry.endswith((".jpg", ".txt"))]
    wanted = "".join(f"{blob}\n" for blob, _ in entries).encode()
    blobs = io.BytesIO(subprocess.check_output([*git, "cat-file", "--batch=%(objectsize)"], input=wanted))
    return {PurePosixPath(name): blobs.read(int(blobs.readline()) + 1)[:-1] for _, name in entries}


def pictures(export: Files) -> Iterator[tuple[str, Image, list[tuple[int, Box]]]]:
    """Each picture of a Roboflow export once, however many variants it has, with its boxes from 0 to 1."""
    paths = {path.name.partition(".rf.")[0]: path for path in sorted(export) if path.parent.name == "images"}
    for name, path in sorted(paths.items()):
        boxes = []
        for line in export[path.parents[1] / "labels" / f"{path.stem}.txt"].splitlines():
            index, *values = map(float, line.split())
            xs, ys = values[::2], values[1::2]
            box = Box.around(*values) if len(values) == 4 else Box(min(xs), min(ys), max(xs), max(ys))
            boxes.append((int(index), box))
        yield name.removesuffix("_jpg"), cv2.imdecode(np.frombuffer(export[path], np.uint8), cv2.IMREAD_COLOR), boxes


def bdd_frames(clones: Path, corpus: Path) -> Iterator[Frame]:
    labels, model = files(clones, *BDD_BOXES), LightColorModel()
    # The first half of a name stands for the ride.
    kept_out = {path.name[:8] for split in ("val", "test") for path in (corpus / "frames/bdd" / split).iterdir()}
    for name, square, _ in pictures(files(clones, *BDD_FRAMES)):
        if name[:8] not in kept_out and (text := labels.get(PurePosixPath(f"{name}.txt"))):
            rows, scale = np.array(text.split(), float).reshape(-1, 5), SIZE[0] / BDD_WIDTH
            image = cv2.resize(square, SIZE, interpolation=cv2.INTER_CUBIC)
            boxes = [Box(*row[1:]).scaled(scale, scale).clipped(*SIZE) for row in rows.tolist() if row[0] == BDD_LIGHT]
            yield name, image, read_boxes(model, image, [box for box in boxes if box.area >= 1])


def coloured_frames(export: Files, classes: tuple[str, ...], size: tuple[int, int]) -> Iterator[Frame]:
    for name, square, boxes in pictures(export):
        lights = [
            LabelledBox("light", box.scaled(*size), classes[index]) for index, box in boxes if index < len(classes)
        ]
        yield name, cv2.resize(square, size, interpolation=cv2.INTER_CUBIC), lights


def write_frames(folder: Path, frames: Iterable[Frame], validate_every: int = 0) -> None:
    splits = {}
    for number, (name, image, boxes) in enumerate(frames, 1):
        split = "val" if validate_every and number % validate_every == 0 else "train"
        coco = splits.setdefault(split, {"categories": [{"id": 1, "name": "light"}], "images": [], "annotations": []})
        (folder / split).mkdir(parents=True, exist_ok=True)
        cv2.imwrite(str(folder / split / f"{name}.jpg"), image)
        coco["images"].append({"id": number, "file_name": f"{split}/{name}.jpg"})
        coco["annotations"] += [
            {
                "image_id": number,
                "category_id": 1,
                "bbox": [item.box.x1, item.box.y1, item.box.width, item.box.height],
                "attributes": {"lamps": item.label, "governs": item.governs},
            }
            for item in boxes
        ]
    for split, coco in splits.items():
        (folder / f"{split}.json").write_text(json.dumps(coco))
        print(f"{folder / split}: {len(coco['images'])} frames, {len(coco['annotations'])} boxes")


def write_pedestrian_heads(folder: Path, clones: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for source, classes in PEDESTRIAN_HEADS.items():
        for name, image, boxes in pictures(files(clones, *source)):
            for number, (index, box) in enumerate(boxes):
                if index in classes:
                    crop = image[box.scaled(*image.shape[1::-1]).slices()]
                    scale = min(96 / max(crop.shape), 1)
                    small = cv2.resize(crop, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
                    cv2.imwrite(str(folder / f"{name}_{number}.png"), small)
    print(f"{folder}: {len(list(folder.iterdir()))} crops")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("corpus", type=Path)
    options = parser.parse_args()
    write_pedestrian_heads(options.corpus / "light_crops/crossings/train/pedestrian", options.clones)
    write_frames(
        options.corpus / "frames/more_s2tld", coloured_frames(files(options.clones, *S2TLD), S2TLD_CLASSES, SIZE)
    )
    # The rest of that export repeats other sets, test crops among them.
    taiwan = {path: data for path, data in files(options.clones, *TAIWAN).items() if "_JPG_jpg" in path.name}
    write_frames(options.corpus / "frames/taiwan", coloured_frames(taiwan, TAIWAN_CLASSES, TAIWAN_SIZE))
    write_frames(options.corpus / "frames/more_bdd", bdd_frames(options.clones, options.corpus), validate_every=12)


if __name__ == "__main__":
    main()

"""The frames and crops of failures, as COCO and class folders that `train` reads."""

import json
from pathlib import Path
from typing import Any

from traffic_perception.camera.files import write_image
from traffic_perception.geometry import Image
from traffic_perception.results import Observation


class Exporter:
    """The boxes are ours, and the governing heads get the state of the truth or reference. Check before training."""

    def __init__(self, folder: Path, name: str) -> None:
        self._folder, self._name = folder, name
        self._images: list[dict[str, Any]] = []
        self._annotations: list[dict[str, Any]] = []

    def add(self, bgr: Image, time: float, seen: Observation, state: str) -> None:
        stem, number = f"{self._name}_{time:010.3f}", len(self._images) + 1
        write_image(self._folder / "frames" / f"{stem}.jpg", bgr)
        size = {"width": bgr.shape[1], "height": bgr.shape[0]}
        self._images.append({"id": number, "file_name": f"frames/{stem}.jpg", **size, "state": state})
        for light in seen.lights:
            box, labelled = light.box, light.governs and state != "none"
            self._annotations.append(
                {
                    "id": len(self._annotations) + 1,
                    "image_id": number,
                    "category_id": 1,
                    "bbox": [round(value, 1) for value in (box.x1, box.y1, box.width, box.height)],
                    "attributes": {"lamps": state if labelled else None},
                }
            )
            if labelled:
                write_image(self._folder / "crops" / state / f"{stem}_{light.track}.png", bgr[box.slices()])

    def close(self) -> None:
        if self._images:
            coco = {
                "categories": [{"id": 1, "name": "light"}],
                "images": self._images,
                "annotations": self._annotations,
            }
            (self._folder / f"{self._name}.json").write_text(json.dumps(coco, indent=1))

"""Image files."""

import re
from pathlib import Path

import cv2
import numpy as np

from traffic_perception.errors import InputError
from traffic_perception.geometry import Image

IMAGE_SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".ppm", ".webp", ".tif", ".tiff"}


def read_image(path: Path) -> Image:
    try:
        image = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR)
    except cv2.error:  # empty, or absurdly large
        image = None
    if image is None:
        raise InputError(f"{path} is not a readable image")
    return np.asarray(image, np.uint8)


def write_image(path: Path, bgr: Image) -> None:
    if path.suffix.lower() not in IMAGE_SUFFIXES:
        raise InputError(f"{path} does not end as an image does: {', '.join(sorted(IMAGE_SUFFIXES))}")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(path.suffix, bgr)[1].tobytes())


def natural_order(path: Path) -> list[int | str]:
    """Sorts frame_2 before frame_10."""
    return [int(part) if index % 2 else part.lower() for index, part in enumerate(re.split(r"(\d+)", str(path)))]


def find_images(folder: Path) -> list[Path]:
    """Every image under a folder, apart from hidden ones such as macOS's `._` companions."""
    images = (path for path in folder.rglob("[!.]*") if path.suffix.lower() in IMAGE_SUFFIXES and path.is_file())
    return sorted(images, key=natural_order)

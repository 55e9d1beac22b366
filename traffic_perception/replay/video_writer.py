"""A video of pictures that may differ in size."""

from pathlib import Path

import cv2

from traffic_perception.errors import InputError
from traffic_perception.geometry import Image

CODECS = {".mp4": "mp4v", ".mov": "mp4v", ".mkv": "mp4v", ".avi": "MJPG"}


class VideoWriter:
    def __init__(self, path: Path, fps: float) -> None:
        if path.suffix.lower() not in CODECS:
            raise InputError(f"{path} must end in one of {', '.join(CODECS)}")
        self._path, self._fps = path, fps
        self._writer = cv2.VideoWriter()
        self._size = (0, 0)

    def write(self, bgr: Image) -> None:
        if not self._writer.isOpened():
            self._size = (bgr.shape[1] + bgr.shape[1] % 2, bgr.shape[0] + bgr.shape[0] % 2)
            self._path.parent.mkdir(parents=True, exist_ok=True)
            codec = cv2.VideoWriter.fourcc(*CODECS[self._path.suffix.lower()])
            if not self._writer.open(str(self._path.resolve()), codec, round(self._fps, 2), self._size):
                raise InputError(f"{self._path} cannot be written")
        self._writer.write(cv2.resize(bgr, self._size))

    def close(self) -> None:
        self._writer.release()

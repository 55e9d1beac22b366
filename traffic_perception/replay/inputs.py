"""Any input as a recording: a bag, a video, an image or a folder of images."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import count
from pathlib import Path

import cv2
import numpy as np

from traffic_perception.camera.files import IMAGE_SUFFIXES, find_images, read_image
from traffic_perception.errors import InputError
from traffic_perception.replay.events import Frame, InputOptions, Recording

FOLDER_FPS = 10.0
BAG_SUFFIXES = (".mcap", ".db3", ".bag", ".bag.active", ".mcap.zstd", ".db3.zstd")
VIDEO_SUFFIXES = (".mp4", ".avi", ".mov", ".mkv", ".webm", ".m4v", ".mpg", ".ts")

os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")  # a broken video gets our one message, not FFmpeg's many


def is_bag(path: Path) -> bool:
    if not path.is_dir():
        return path.name.lower().endswith(BAG_SUFFIXES)
    # Without metadata.yaml, which is written last, a bag's files are still called <name>_<n>.
    return (path / "metadata.yaml").is_file() or any(
        is_bag(file) for file in path.glob("*_0.*") if file.suffix != ".bag"
    )


@contextmanager
def open_input(path: Path, options: InputOptions = InputOptions(), need_images: bool = True) -> Iterator[Recording]:
    if not path.exists():
        raise InputError(f"There is no file or folder {path}")
    if is_bag(path):
        from traffic_perception.replay.bags import open_bag  # rosbags is slow to import

        with open_bag(path, options, need_images) as recording:
            yield recording
    elif path.is_dir() or path.suffix.lower() in IMAGE_SUFFIXES:
        yield _images(path, options)
    else:
        # An absolute path cannot be taken for a URL, so FFmpeg stays off the network.
        capture = cv2.VideoCapture(str(path.resolve()), cv2.CAP_FFMPEG)
        try:
            yield _video(path, capture, options)
        finally:
            capture.release()


def _images(path: Path, options: InputOptions) -> Recording:
    files = find_images(path) if path.is_dir() else [path]
    if not files:
        raise InputError(f"{path} holds no images, and is not a bag")
    fps, camera = options.fps or FOLDER_FPS, options.cameras[0]
    frames = (Frame(str(file), index / fps, partial(read_image, file), camera) for index, file in enumerate(files))
    return Recording(frames, len(files), fps)


def _video(path: Path, capture: cv2.VideoCapture, options: InputOptions) -> Recording:
    if not capture.isOpened() or path.suffix.lower() == ".txt":  # FFmpeg would render text as a film
        raise InputError(f"{path} is not a bag, a video or an image that can be read")
    fps = options.fps or capture.get(cv2.CAP_PROP_FPS) or FOLDER_FPS
    announced = max(int(capture.get(cv2.CAP_PROP_FRAME_COUNT)), 0)

    def frames() -> Iterator[Frame]:
        stamp = -1 / fps
        for index in count():
            found, image = capture.read()
            if not found:
                break
            recorded = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000  # phones vary their frame rate
            stamp = index / fps if options.fps else recorded if recorded > stamp else stamp + 1 / fps
            yield Frame(str(path), stamp, partial(np.asarray, image), options.cameras[0])
        if index == 0:
            raise InputError(f"{path} holds no frame that can be read")
        if index < 0.95 * announced - 2:
            recording.warnings.append(f"{path} ends after {index} of its {announced} frames")

    recording = Recording(frames(), announced or None, fps)
    return recording

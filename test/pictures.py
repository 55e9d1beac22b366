"""Frames of the simulator, and the forms in which cameras and recorders hold them."""

from functools import cache

import cv2
import numpy as np

from traffic_perception.sim.scenarios import Junction, Scenario, steady
from traffic_perception.sim.simulation import Simulation

BAYER = {"rggb": (2, 1, 1, 0), "bggr": (0, 1, 1, 2), "gbrg": (1, 0, 2, 1), "grbg": (1, 2, 0, 1)}
ENCODINGS = [
    *(
        f"{name}{bits}"
        for name in ("rgb", "bgr", "rgba", "bgra", *(f"bayer_{order}" for order in BAYER))
        for bits in (8, 16)
    ),
    *("yuv422", "uyvy", "yuv422_yuy2", "yuyv", "nv12", "nv21"),
]


@cache
def street(lamps, variant=0):
    """The view from a stop line. Variants differ in their sensor noise."""
    simulation = Simulation(Scenario(1, (Junction(2, steady(lamps)),), ((12, "speed_limit_50"),)))
    noise = np.random.default_rng(variant).integers(0, 3, (540, 960, 3), np.uint8)
    return cv2.add(simulation.render(), noise)


def film(*phases):
    """Frames from pairs of lamps and a count."""
    lamps = [name for name, count in phases for _ in range(count)]
    return [street(name, index % 3) for index, name in enumerate(lamps)]


def encode(bgr, encoding, padding=0, big_endian=False):
    """The fields of a sensor_msgs/Image, built by the formats' definitions and not by OpenCV's conversions."""
    height, width = bgr.shape[:2]
    name = encoding.removesuffix("16").removesuffix("8")
    if name in ("rgb", "bgr", "rgba", "bgra"):
        pixels = np.dstack([bgr, np.full((height, width), 255, np.uint8)])[
            ..., ["bgra".index(letter) for letter in name]
        ]
    elif name.startswith("bayer"):
        pixels = np.empty((height, width), np.uint8)
        for place, channel in enumerate(BAYER[name[-4:]]):
            pixels[place // 2 :: 2, place % 2 :: 2] = bgr[place // 2 :: 2, place % 2 :: 2, channel]
    else:
        bt601 = np.array([[0.098, 0.504, 0.257], [0.439, -0.291, -0.148], [-0.071, -0.368, 0.439]])
        y, u, v = np.moveaxis((bgr @ bt601.T + (16, 128, 128)).round().astype(np.uint8), 2, 0)
        if name.startswith("nv"):
            chroma = np.dstack([u, v] if name == "nv12" else [v, u])[::2, ::2]
            pixels = np.vstack([y, chroma.reshape(height // 2, width)])
        else:
            chroma = np.dstack([u, v])[:, ::2].reshape(height, width)
            pixels = np.dstack([y, chroma] if name in ("yuyv", "yuv422_yuy2") else [chroma, y])
    if encoding.endswith("16"):
        pixels = (pixels.astype(np.uint16) * 256 + 77).astype(">u2" if big_endian else "<u2")
    rows = np.pad(np.ascontiguousarray(pixels).reshape(len(pixels), -1).view(np.uint8), ((0, 0), (0, padding)))
    shape = {"width": width, "height": height, "step": rows.shape[1]}
    return {**shape, "encoding": encoding, "is_bigendian": int(big_endian), "data": rows.ravel()}


def write_folder(folder, frames, labels=None):
    folder.mkdir(parents=True)
    for index, frame in enumerate(frames):
        cv2.imwrite(str(folder / f"frame_{index}.jpg"), frame)
    if labels:
        folder.with_name(f"{folder.name}.csv").write_text(f"start,end,state\n{labels}\n")
    return folder

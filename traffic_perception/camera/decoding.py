"""The pixels of sensor_msgs/Image and CompressedImage as BGR."""

import re
import struct
from typing import Any, NamedTuple

import cv2
import numpy as np

from traffic_perception.errors import InputError
from traffic_perception.geometry import Image

MAX_SIDE, MAX_PIXELS = 8192, 8192 * 4320  # 8K
JPEG_FRAMES = (0xFFC0, 0xFFC1, 0xFFC2)
JPEG_PREAMBLE = {0xFFC4, 0xFFDB, 0xFFDD, 0xFFFE, 0xFFFF, *range(0xFFE0, 0xFFF0)}  # tables, comments and padding
MOST_COMPRESSION = 1100  # pixels per byte; neither format packs a camera's picture tighter


class Layout(NamedTuple):
    channels: int
    conversion: int | None
    depth: int = 1  # bytes
    planar: bool = False  # 4:2:0, with half as many rows of colour below the picture


_PLAIN = {
    "bgr": (3, None),
    "rgb": (3, cv2.COLOR_RGB2BGR),
    "bgra": (4, cv2.COLOR_BGRA2BGR),
    "rgba": (4, cv2.COLOR_RGBA2BGR),
    "mono": (1, cv2.COLOR_GRAY2BGR),
    # OpenCV names a Bayer pattern by its second row, ROS by its first.
    "bayer_rggb": (1, cv2.COLOR_BayerBG2BGR),
    "bayer_bggr": (1, cv2.COLOR_BayerRG2BGR),
    "bayer_gbrg": (1, cv2.COLOR_BayerGR2BGR),
    "bayer_grbg": (1, cv2.COLOR_BayerGB2BGR),
}
LAYOUTS = {
    **{f"{name}{8 * depth}": Layout(*plain, depth) for name, plain in _PLAIN.items() for depth in (1, 2)},
    **dict.fromkeys(("uyvy", "yuv422"), Layout(2, cv2.COLOR_YUV2BGR_UYVY)),
    **dict.fromkeys(("yuyv", "yuv422_yuy2"), Layout(2, cv2.COLOR_YUV2BGR_YUY2)),
    "nv12": Layout(1, cv2.COLOR_YUV2BGR_NV12, planar=True),
    "nv21": Layout(1, cv2.COLOR_YUV2BGR_NV21, planar=True),
}


def decode(message: Any) -> Image:
    """An Image or CompressedImage, of rclpy or rosbags."""
    if hasattr(message, "format"):
        return decode_compressed(message.data, message.format)
    size = (message.width, message.height)
    return decode_raw(message.data, message.encoding, *size, message.step, bool(message.is_bigendian))


def check_size(width: int, height: int) -> None:
    if min(width, height) < 1:
        raise InputError(f"The image is empty: {width}x{height}")
    if max(width, height) > MAX_SIDE or width * height > MAX_PIXELS:
        raise InputError(f"The image is {width}x{height}, and the limit is 8192x4320")


def decode_raw(data: Any, encoding: str, width: int, height: int, step: int, big_endian: bool = False) -> Image:
    layout = LAYOUTS.get(encoding.lower())
    if layout is None:
        raise InputError(f"Unknown encoding {encoding!r}. These work: {', '.join(LAYOUTS)}")
    check_size(width, height)
    described = f"A {width}x{height} {encoding} image"
    if ((layout.planar or layout.channels == 2) and width % 2) or (layout.planar and height % 2):
        raise InputError(f"{described} cannot exist: its colour samples need an even size")
    buffer = np.frombuffer(data, np.uint8)
    rows = height * 3 // 2 if layout.planar else height
    if layout.planar and buffer.size == step * height and step >= width * 3 // 2:
        step = buffer.size // rows  # some drivers count the colour plane into the step
    pixel = layout.channels * layout.depth
    if step < width * pixel:
        raise InputError(f"{described} needs a step of at least {width * pixel}, not {step}")
    # A step that is too small for padded rows would shear the picture, so a whole spare row is refused too.
    if not step * rows <= buffer.size < step * (rows + 1):
        raise InputError(f"{described} with step {step} needs {step * rows} bytes, not {buffer.size}")
    high_byte = 0 if big_endian else layout.depth - 1
    pixels: Image = np.ndarray((rows, width, layout.channels), np.uint8, buffer, high_byte, (step, pixel, layout.depth))
    return _converted(pixels, layout.conversion)


def decode_compressed(data: Any, format_text: str = "") -> Image:
    """JPEG or PNG, with a format such as `jpeg` or image_transport's `rgb8; jpeg compressed bgr8`."""
    original, _, codec = format_text.lower().partition(";")
    if "depth" in codec:
        raise InputError(f"Format {format_text!r} is a depth image, not a colour one")
    buffer = np.frombuffer(data, np.uint8)
    width, height = _declared_size(buffer.tobytes(), format_text)
    check_size(width, height)
    if width * height > MOST_COMPRESSION * buffer.size:
        raise InputError(f"{buffer.size} bytes are too few for the {width}x{height} image that they declare")
    mosaic = original.startswith("bayer") and original in LAYOUTS and not re.search("bgr|rgb", codec)
    image = cv2.imdecode(buffer, (cv2.IMREAD_GRAYSCALE if mosaic else cv2.IMREAD_COLOR) | cv2.IMREAD_IGNORE_ORIENTATION)
    if image is None:
        raise InputError(f"The {buffer.size} bytes of a {format_text!r} image are corrupt")
    # As image_transport reads it: colour that it did not mark as BGR was stored with red and blue swapped.
    swap = cv2.COLOR_RGB2BGR if original.startswith(("rgb", "bgr")) and codec and "bgr" not in codec else None
    return _converted(np.asarray(image, np.uint8), LAYOUTS[original].conversion if mosaic else swap)


def _converted(pixels: Image, conversion: int | None) -> Image:
    return np.ascontiguousarray(pixels) if conversion is None else cv2.cvtColor(pixels, conversion)


def _declared_size(data: bytes, format_text: str) -> tuple[int, int]:
    """Width and height from the header, so that a huge picture is refused before it is unpacked."""
    if data.startswith(b"\x89PNG") and len(data) >= 24 and _chunks_fit(data):
        width, height = struct.unpack_from(">II", data, 16)
        return width, height
    position = 2
    while data.startswith(b"\xff\xd8") and position + 9 <= len(data):
        marker, length, height, width = struct.unpack_from(">HHxHH", data, position)
        if marker in JPEG_FRAMES and data.rfind(b"\xff\xd9") > position:  # OpenCV 4 pads a cut-off one with grey
            return width, height
        if marker not in JPEG_PREAMBLE:  # the decoder might read on from here differently than we would
            break
        position += 1 if marker == 0xFFFF else 2 + length
    raise InputError(f"The {len(data)} bytes of a {format_text!r} image are not a whole JPEG or PNG")


def _chunks_fit(png: bytes) -> bool:
    """The decoder reserves what a chunk claims before reading it, which for a damaged length is gigabytes."""
    position = 8
    while position + 12 <= len(png):
        length, name = struct.unpack_from(">I4s", png, position)
        if name == b"IEND":
            return length == 0
        position += 12 + length
    return False

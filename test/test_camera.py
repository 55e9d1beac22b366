import json
import struct
import subprocess
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pictures import ENCODINGS, encode, street

from traffic_perception.camera.decoding import LAYOUTS, decode, decode_compressed
from traffic_perception.camera.health import HealthCheck
from traffic_perception.errors import InputError
from traffic_perception.pipeline import Pipeline
from traffic_perception.results import Color, Health

BARS = np.repeat(np.array([[(20, 30, 230), (20, 200, 240), (150, 220, 30)]], np.uint8), 16, 1).repeat(12, 0)


def raw(encoding="bgr8", picture=BARS, **changes):
    return SimpleNamespace(**{**encode(picture, encoding), **changes})


def assert_bars(image):
    assert image.shape == BARS.shape
    assert np.abs(image[6, 8::16].astype(int) - BARS[6, 8::16]).max() <= 4


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("padding", [0, 6, 13])
@pytest.mark.parametrize("big_endian", [False, True])
def test_every_encoding_keeps_its_colours(encoding, padding, big_endian):
    assert_bars(decode(SimpleNamespace(**encode(BARS, encoding, padding, big_endian))))


@pytest.fixture(scope="module")
def pipeline():
    return Pipeline()


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_red_light_is_red_in_every_encoding(pipeline, encoding):
    pipeline.reset()
    assert pipeline.process(decode(raw(encoding, street("red"))), 0.0).decision.color is Color.RED


def test_a_planar_step_may_count_the_colour_plane():
    assert_bars(decode(raw("nv21", step=BARS.shape[1] * 3 // 2)))


@pytest.mark.parametrize(
    ("format_text", "stored"),
    [
        ("jpeg", BARS),
        ("png", BARS),
        ("", BARS),
        ("bgr8; jpeg compressed bgr8", BARS),
        ("rgb8; jpeg compressed bgr8", BARS),
        ("rgba8; png compressed bgr8", BARS),
        ("rgb16; png compressed bgr16", BARS.astype(np.uint16) * 257),
        ("yuv422_yuy2; jpeg compressed bgr8", BARS),
        ("rgb8; jpeg compressed rgb8", BARS[..., ::-1]),
        ("bayer_rggb8; png compressed ", encode(BARS, "bayer_rggb8")["data"].reshape(12, 48)),
        ("bayer_gbrg8; jpeg compressed mono8", encode(BARS, "bayer_gbrg8")["data"].reshape(12, 48)),
    ],
)
def test_image_transports_formats(format_text, stored):
    kind, quality = (".png", []) if "png" in format_text else (".jpg", [cv2.IMWRITE_JPEG_QUALITY, 100])
    assert_bars(decode(SimpleNamespace(format=format_text, data=cv2.imencode(kind, stored, quality)[1].tobytes())))


JPEG = cv2.imencode(".jpg", np.random.default_rng(0).integers(0, 255, (64, 64, 3), np.uint8))[1].tobytes()
PNG = cv2.imencode(".png", BARS)[1].tobytes()
SIZE_AT = JPEG.index(b"\xff\xc0") + 5


@pytest.mark.parametrize(
    ("message", "complaint"),
    [
        (raw(step=100), "step of at least 144, not 100"),
        (raw(data=bytes(1000)), "needs 1728 bytes, not 1000"),
        (SimpleNamespace(**{**encode(BARS, "bgr8", 16), "step": 144}), "needs 1728 bytes, not 1920"),
        (raw(width=0), "empty: 0x12"),
        (raw(width=9000, height=5000, step=27000), "9000x5000, and the limit is 8192x4320"),
        (raw("yuyv", width=47), "even size"),
        (SimpleNamespace(**{**encode(BARS, "bgr8"), "encoding": "32FC1"}), "Unknown encoding '32FC1'"),
        (SimpleNamespace(format="jpeg", data=b""), "0 bytes"),
        (SimpleNamespace(format="png", data=PNG[:33] + b"\x7f" + PNG[34:]), "not a whole JPEG or PNG"),
        (SimpleNamespace(format="jpeg", data=JPEG[: len(JPEG) // 2]), "not a whole JPEG"),
        (
            SimpleNamespace(
                format="jpeg", data=JPEG[:SIZE_AT] + struct.pack(">HH", 30000, 30000) + JPEG[SIZE_AT + 4 :]
            ),
            "30000x30000",
        ),
        (
            SimpleNamespace(format="jpeg", data=JPEG[:SIZE_AT] + struct.pack(">HH", 4000, 8000) + JPEG[SIZE_AT + 4 :]),
            "too few for the 8000x4000",
        ),
        (SimpleNamespace(format="16UC1; compressedDepth png", data=JPEG), "depth image"),
    ],
)
def test_bad_frames_are_refused_with_their_numbers(message, complaint):
    with pytest.raises(InputError, match=complaint):
        decode(message)


@given(st.sampled_from(sorted(LAYOUTS)), st.integers(0, 9), st.integers(0, 9), st.integers(0, 80), st.integers(-2, 2))
def test_any_raw_frame_is_decoded_or_refused(encoding, width, height, step, surplus):
    rows = height * 3 // 2 if LAYOUTS[encoding].planar else height
    data = bytes(max(step * rows + surplus, 0))
    try:
        image = decode(
            SimpleNamespace(encoding=encoding, width=width, height=height, step=step, is_bigendian=0, data=data)
        )
    except InputError:
        return
    assert image.shape == (height, width, 3)


@given(st.integers(0, 700), st.binary(min_size=1, max_size=4))
def test_any_damaged_jpeg_is_decoded_or_refused(place, damage):
    try:
        image = decode_compressed(JPEG[:place] + damage + JPEG[place + len(damage) :], "jpeg")
    except InputError:
        return
    assert image.shape[2] == 3


CV_BRIDGE = """
import json, sys
from cv_bridge import CvBridge
from sensor_msgs.msg import Image
for line in sys.stdin:
    fields = json.loads(line)
    print(CvBridge().imgmsg_to_cv2(Image(**{**fields, "data": bytes(fields["data"])}), "bgr8").tolist())
"""


def test_we_agree_with_cv_bridge():
    """It needs NumPy 1, so it runs under the system's Python."""
    python = ["/usr/bin/python3", "-I", "-c"]
    if subprocess.run(["env", "-i", *python, "import cv_bridge, sensor_msgs.msg"], capture_output=True).returncode:
        pytest.skip("the system's Python has no cv_bridge")
    picture = np.random.default_rng(0).integers(0, 255, (8, 12, 3), np.uint8)
    encodings = [name for name in ENCODINGS if name.endswith("8") or name in ("rgb16", "bgra16", "yuv422")]
    messages = [encode(picture, name, big_endian=big) for name in encodings for big in (False, True)]
    lines = "\n".join(json.dumps({**fields, "data": fields["data"].tolist()}) for fields in messages)
    answers = subprocess.run(["env", "-i", *python, CV_BRIDGE], input=lines, capture_output=True, text=True, check=True)
    for fields, answer in zip(messages, answers.stdout.splitlines(), strict=True):
        assert np.abs(decode(SimpleNamespace(**fields)) - np.array(json.loads(answer))).max() <= 1, fields["encoding"]


def noisy(level):
    return np.clip(np.random.default_rng(0).normal(level, 2, (480, 640, 3)), 0, 255).astype(np.uint8)


def dark_road():
    return cv2.circle(noisy(3), (300, 200), 3, (150, 255, 30), -1)


@pytest.mark.parametrize(
    ("picture", "health"),
    [
        (lambda: street("green"), Health.OK),
        (dark_road, Health.OK),
        (lambda: noisy(4), Health.COVERED),
        (lambda: noisy((20, 30, 140)), Health.COVERED),
        (lambda: cv2.convertScaleAbs(street("green"), alpha=5), Health.BLINDED),
        (lambda: street("green")[..., [1, 1, 1]].copy(), Health.MONOCHROME),
    ],
)
def test_health(picture, health):
    assert HealthCheck(True).check(picture()) is health


@pytest.mark.parametrize(("detect", "second"), [(True, Health.FROZEN), (False, Health.OK)])
def test_the_same_pixels_again_are_frozen(detect, second):
    check = HealthCheck(detect)
    assert [check.check(street("green", variant)) for variant in (0, 0, 1)] == [Health.OK, second, Health.OK]

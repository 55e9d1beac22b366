"""Shipped models with some of their bytes replaced."""

import re

from traffic_perception.settings import PerceptionSettings
from traffic_perception.vision.model import SHIPPED


def altered(tmp_path, kind, old, new):
    data = (SHIPPED / f"{kind}.onnx").read_bytes()
    assert old in data and len(old) == len(new)
    (tmp_path / "altered.onnx").write_bytes(data.replace(old, new))
    return PerceptionSettings(**{f"{kind}_model": str(tmp_path / "altered.onnx")})


def giving_nan(tmp_path, kind):
    data = (SHIPPED / f"{kind}.onnx").read_bytes()
    start = re.search(rb"network\.head\.biasJ[\x80-\xff]?[\x00-\x7f]", data).end()  # the last layer's float biases
    return altered(tmp_path, kind, data[start : start + 12], b"\x00\x00\xc0\x7f" * 3)

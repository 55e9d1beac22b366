"""What must hold of the shipped files themselves."""

import numpy as np
import onnx
import pytest

from traffic_perception.vision.model import KINDS, SHIPPED


@pytest.mark.parametrize("kind", KINDS)
def test_no_sum_can_saturate_on_a_cpu_without_vnni(kind):
    """There, onnxruntime adds each two products of a uint8 activation and an int8 weight in an int16."""
    tensors = map(onnx.numpy_helper.to_array, onnx.load(SHIPPED / f"{kind}.onnx").graph.initializer)
    filters = [tensor.astype(int) for tensor in tensors if tensor.dtype == np.int8 and tensor.ndim == 4]
    assert 2 * 255 * max(abs(tensor).max() for tensor in filters) <= np.iinfo(np.int16).max


def test_all_together_are_under_two_megabytes():
    assert sum((SHIPPED / f"{kind}.onnx").stat().st_size for kind in KINDS) < 2e6

"""What must hold of model files."""

import numpy as np
import onnx
import pytest
from pictures import street

from traffic_perception.pipeline import Pipeline
from traffic_perception.results import Color
from traffic_perception.settings import PerceptionSettings
from traffic_perception.vision.inputs import fit_frame
from traffic_perception.vision.model import KINDS, SHIPPED


@pytest.mark.parametrize("kind", KINDS)
def test_no_sum_can_saturate_on_a_cpu_without_vnni(kind):
    """There, onnxruntime adds each two products of a uint8 activation and an int8 weight in an int16."""
    tensors = map(onnx.numpy_helper.to_array, onnx.load(SHIPPED / f"{kind}.onnx").graph.initializer)
    filters = [tensor.astype(int) for tensor in tensors if tensor.dtype == np.int8 and tensor.ndim == 4]
    assert 2 * 255 * max(abs(tensor).max() for tensor in filters) <= np.iinfo(np.int16).max


def test_a_scene_network_of_one_input_size_drops_in(tmp_path):
    model = onnx.load(SHIPPED / "light_state.onnx")
    for axis, size in zip(
        model.graph.input[0].type.tensor_type.shape.dim, (1, *fit_frame(street("red")).shape), strict=True
    ):
        axis.dim_value = size
    onnx.save(model, path := tmp_path / "fixed.onnx")
    assert Pipeline(PerceptionSettings(light_state_model=str(path))).process(street("red"), 0).state.color is Color.RED


def test_all_together_are_under_two_megabytes():
    assert sum((SHIPPED / f"{kind}.onnx").stat().st_size for kind in KINDS) < 2e6

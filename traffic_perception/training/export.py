"""From a trained network to an int8 ONNX file that describes itself."""

import json
import logging
import warnings
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import onnx
import torch
from onnxruntime import quantization

from traffic_perception.geometry import Image
from traffic_perception.training.loop import Task
from traffic_perception.training.networks import FromPixels
from traffic_perception.vision.model import FORMAT_VERSION, INPUT_CONVENTION


class Examples(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, batches: Iterator[Image]) -> None:
        self.batches = batches

    def get_next(self) -> dict[str, Image] | None:
        return next(({"images": batch} for batch in self.batches), None)


def export(task: Task, kind: str, path: Path) -> None:
    free_axes = {0: "batch", 1: "height", 2: "width"} if kind == "light_state" else {0: "batch"}
    with TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the tracing exporter is deprecated, but needs no further packages
        logging.disable(logging.WARNING)
        floats, integers = Path(folder, "float.onnx"), Path(folder, "int8.onnx")
        torch.onnx.export(
            FromPixels(task.network).eval(),
            (torch.from_numpy(next(task.examples())),),
            floats,
            input_names=["images"],
            output_names=["outputs"],
            dynamic_axes={"images": free_axes},
            opset_version=13,
            dynamo=False,
        )
        convolutions = [node.name for node in onnx.load(floats).graph.node if node.op_type == "Conv"]
        quantization.quantize_static(
            floats,
            integers,
            Examples(task.examples()),
            op_types_to_quantize=["Conv", "Relu", "Add", "Resize"],
            nodes_to_exclude=convolutions[-1:],  # its outputs are of too many scales to share one range
            activation_type=quantization.QuantType.QUInt8,
            per_channel=True,
            reduce_range=True,  # 7-bit weights cannot saturate the 16-bit sums of CPUs without VNNI
            extra_options={"CalibMovingAverage": True},
        )
        logging.disable(logging.NOTSET)
        model = onnx.load(integers)
    metadata = {"format_version": FORMAT_VERSION, "kind": kind, "input": INPUT_CONVENTION, **task.metadata}
    onnx.helper.set_model_props(model, {key: json.dumps(value) for key, value in metadata.items()})
    onnx.save(model, path)

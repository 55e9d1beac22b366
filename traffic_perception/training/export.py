"""From a trained network to an int8 ONNX file that describes itself, and back."""

import json
import logging
import warnings
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import onnx
import torch
from onnxruntime import quantization
from torch import nn

from traffic_perception.errors import InputError
from traffic_perception.geometry import Image
from traffic_perception.training.graph_edits import (
    convolutions,
    expose_features,
    producers,
    take_pixels_as_they_are,
    upsample_by_copying,
    widen_stem,
)
from traffic_perception.training.loop import Task
from traffic_perception.training.networks import FromPixels
from traffic_perception.vision.model import FORMAT_VERSION, INPUT_CONVENTION


class Examples(quantization.CalibrationDataReader):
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
            FromPixels(task.network.cpu()).eval(),
            (torch.from_numpy(next(task.examples())),),
            floats,
            input_names=["images"],
            output_names=["outputs"],
            dynamic_axes={"images": free_axes},
            opset_version=13,
            dynamo=False,
        )
        first, *_, last = convolutions(onnx.load(floats))
        whole_range = {"rmin": np.float32(0), "rmax": np.float32(1)}
        quantization.quantize_static(
            floats,
            integers,
            Examples(task.examples()),
            op_types_to_quantize=["Conv", "Relu", "Add", "Resize"],
            nodes_to_exclude=[last.name],  # its outputs are of too many scales to share one range
            activation_type=quantization.QuantType.QUInt8,
            per_channel=True,
            reduce_range=True,  # 7-bit weights cannot saturate the 16-bit sums of CPUs without VNNI
            extra_options={"CalibMovingAverage": True, "TensorQuantOverrides": {first.input[0]: [whole_range]}},
        )
        logging.disable(logging.NOTSET)
        model = onnx.load(integers)
    take_pixels_as_they_are(model)
    if kind == "light_state":
        widen_stem(model)
        upsample_by_copying(model)
        expose_features(model)
    metadata = {"format_version": FORMAT_VERSION, "kind": kind, "input": INPUT_CONVENTION, **task.metadata}
    onnx.helper.set_model_props(model, {key: json.dumps(value) for key, value in metadata.items()})
    onnx.save(model, path)


@torch.no_grad()
def load_weights(network: nn.Module, path: Path) -> None:
    """Fill a network from an exported file, so that any model of ours can be fine-tuned with nothing else."""
    model = onnx.load(path)
    stored = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
    made_by = producers(model)

    def value(name: str) -> Any:
        if name in stored:
            return torch.tensor(stored[name])
        integers, scale, _ = (stored[part] for part in made_by[name].input)  # weights have no zero offset
        return torch.tensor(integers * scale.reshape(-1, *[1] * (integers.ndim - 1))).float()

    layers = [module for module in network.modules() if isinstance(module, nn.Conv2d)]
    norms = [module for module in network.modules() if isinstance(module, nn.BatchNorm2d)]
    try:
        for layer, norm, node in zip(layers, [*norms, None], convolutions(model), strict=True):
            weight, bias = value(node.input[1]), value(node.input[2])
            if weight.shape[1:] == (12, 4, 1):  # see widen_stem
                weight = weight.reshape(-1, 4, 3, 4).permute(0, 2, 3, 1)
            if weight.shape != layer.weight.shape:
                raise ValueError
            if norm is None:
                layer.load_state_dict({"weight": weight, "bias": bias})
                continue
            # Filters of length one, as the optimiser expects, with their scale in the frozen normalisation.
            length = weight.flatten(1).norm(dim=1).clamp(min=1e-6)
            layer.weight.copy_(weight / length[:, None, None, None])
            norm.weight.copy_(length)
            norm.bias.copy_(bias)
    except (ValueError, LookupError):
        raise InputError(f"{path} has another network than `train` makes, so it cannot be fine-tuned") from None

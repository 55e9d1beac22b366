"""Changes to an exported graph that make it faster, and leave its answers as they are."""

from typing import Any

import numpy as np
import onnx


def convolutions(model: Any) -> list[Any]:
    return [node for node in model.graph.node if node.op_type == "Conv"]


def producers(model: Any) -> dict[str, Any]:
    return {name: node for node in model.graph.node for name in node.output}


def take_pixels_as_they_are(model: Any) -> None:
    """Dividing by 255 and quantising again gives the same bytes back, at the cost of three passes over the frame."""
    made_by = producers(model)
    dequantize = made_by[convolutions(model)[0].input[0]]
    node = made_by[dequantize.input[0]]
    while node.op_type != "Transpose":
        model.graph.node.remove(node)
        node = made_by[node.input[0]]
    dequantize.input[0] = node.output[0]
    model.graph.node.remove(made_by["/Constant_output_0"])  # the 255


def widen_stem(model: Any) -> None:
    """onnxruntime's fast int8 kernel needs channels in fours. Four pixels side by side are twelve, with no copy."""
    stem, made_by = convolutions(model)[0], producers(model)
    filters = next(tensor for tensor in model.graph.initializer if tensor.name == made_by[stem.input[1]].input[0])
    widened = onnx.numpy_helper.to_array(filters).transpose(0, 3, 1, 2).reshape(-1, 12, 4, 1)
    filters.CopyFrom(onnx.numpy_helper.from_array(widened, filters.name))
    for attribute in stem.attribute:
        if attribute.name in ("kernel_shape", "strides"):
            attribute.ints[1] = 1
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.array([0, 0, -1, 12], np.int64), "in_fours"))
    made_by[made_by[stem.input[0]].input[0]].input[0] = "wide_pixels"
    model.graph.node.insert(0, onnx.helper.make_node("Reshape", ["images", "in_fours"], ["wide_pixels"]))
    del model.graph.value_info[:]


def upsample_by_copying(model: Any) -> None:
    """With channels last, doubling a map is two block copies, which take a tenth of the time of Resize."""
    made_by, nodes = producers(model), model.graph.node
    shapes = {tensor.name: tensor.dims for tensor in model.graph.initializer}
    for resize in [node for node in nodes if node.op_type == "Resize"]:
        dequantize = made_by[resize.input[0]]
        quantize = next(node for node in nodes if node.input[:1] == resize.output)
        convolution = made_by[made_by[dequantize.input[0]].input[0]]
        channels = shapes[made_by[convolution.input[1]].input[0]][0]
        last, wide, tall, shape, doubled = (f"{resize.name}/{part}" for part in ("last", "wide", "tall", "shape", "2x"))
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.array([0, -1, 0, channels], np.int64), shape))
        copies = [
            onnx.helper.make_node("Transpose", dequantize.input[:1], [last], perm=[0, 2, 3, 1]),
            onnx.helper.make_node("Concat", [last, last], [wide], axis=3),
            onnx.helper.make_node("Concat", [wide, wide], [tall], axis=2),
            onnx.helper.make_node("Reshape", [tall, shape], [doubled]),
            onnx.helper.make_node("Transpose", [doubled], quantize.output, perm=[0, 3, 1, 2]),
        ]
        place = list(nodes).index(resize)
        for node in reversed(copies):
            nodes.insert(place, node)
        for node in (dequantize, resize, quantize, made_by[resize.input[2]]):
            nodes.remove(node)


def expose_features(model: Any) -> None:
    """The last hidden layer as a second output, for `explain`."""
    quantized = producers(model)[convolutions(model)[-1].input[0]].input[0]
    model.graph.node.append(onnx.helper.make_node("Transpose", [quantized], ["features"], perm=[0, 2, 3, 1]))
    shape = ["batch", "rows", "columns", "channels"]
    model.graph.output.append(onnx.helper.make_tensor_value_info("features", onnx.TensorProto.UINT8, shape))

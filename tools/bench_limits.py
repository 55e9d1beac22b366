"""Times the extremes: python3 tools/bench_limits.py PICTURE [CORPUS]

Frame sizes and crowds through the library, this CPU's int8 convolution peak, and given a corpus, training's loading.
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import count, product
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import onnx

from traffic_perception.camera.files import read_image
from traffic_perception.geometry import Box, Image
from traffic_perception.pipeline import Pipeline
from traffic_perception.settings import PerceptionSettings
from traffic_perception.sim.heads import HeadStyle, draw_head
from traffic_perception.sim.sign_faces import sign_face
from traffic_perception.sim.sprites import paste
from traffic_perception.vision.model import KINDS, SHIPPED, Model, open_session

SETTINGS = PerceptionSettings(detect_frozen=False)


def milliseconds(action: Callable[[], object], runs: int = 60) -> float:
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        action()
        times.append(time.perf_counter() - started)
    return 1000 * median(times)


def time_frame(name: str, bgr: Image) -> None:
    pipeline, stamps = Pipeline(SETTINGS), count(0, 1 / 30)
    print(f"{name}: {milliseconds(lambda: pipeline.process(bgr, next(stamps))):.1f} ms")


def crowd(objects: int) -> Image:
    bgr = np.full((720, 1280, 3), (200, 170, 140), np.uint8)
    bgr[600:] = 60
    for index, (y, x) in enumerate(list(product(range(80, 600, 110), range(80, 1280, 120)))[:objects]):
        if index % 2:
            paste(bgr, sign_face("speed_limit_50"), Box.around(x, y, 48, 48))
        else:
            draw_head(bgr, Box.around(x, y, 20, 56), ["green"], HeadStyle())
    return bgr


def int8_peak() -> float:
    """GOP/s of one wide 3x3 convolution, which is as near as onnxruntime comes to the CPU's limit."""
    text = """<ir_version: 8, opset_import: ["" : 13]>
        peak (uint8[1, 256, 32, 32] x) => (uint8[1, 256, 32, 32] y) <float s = {1.0}, uint8 u = {0}, int8 i = {0}>
        { y = QLinearConv <pads = [1, 1, 1, 1]> (x, s, u, w, s, i, s, u) }"""
    model, filters = onnx.parser.parse_model(text), np.ones((256, 256, 3, 3), np.int8)
    model.graph.initializer.append(onnx.numpy_helper.from_array(filters, "w"))
    with TemporaryDirectory() as folder:
        onnx.save(model, path := Path(folder, "peak.onnx"))
        run = partial(open_session(path, SETTINGS).run, None, {"x": np.ones((1, 256, 32, 32), np.uint8)})
    return 2 * filters.size * 32 * 32 / milliseconds(run) / 1e6


def achieved(kind: str, shape: tuple[int, ...]) -> float:
    """GOP/s of a shipped network."""
    model = onnx.load(SHIPPED / f"{kind}.onnx")
    for axis, size in zip(model.graph.input[0].type.tensor_type.shape.dim, shape, strict=True):
        axis.dim_value = size
    del model.graph.value_info[:]
    graph = onnx.shape_inference.infer_shapes(model).graph
    shapes = {item.name: [axis.dim_value for axis in item.type.tensor_type.shape.dim] for item in graph.value_info}
    shapes |= {tensor.name: list(tensor.dims) for tensor in graph.initializer}
    convolutions = [node for node in graph.node if node.op_type == "Conv"]
    products = sum(np.prod(shapes[node.output[0]]) * np.prod(shapes[node.input[1]][1:]) for node in convolutions)
    return float(2 * products / milliseconds(partial(Model(kind, SETTINGS).run, np.ones(shape, np.uint8))) / 1e6)


def time_training(kind: str, corpus: Path) -> None:
    import torch

    from traffic_perception.training.job import TASKS
    from traffic_perception.training.networks import FromPixels
    from traffic_perception.training.recipe import RECIPES, load_recipe

    torch.set_num_threads(1)
    recipe = load_recipe(RECIPES / f"{kind}.yaml", corpus)
    groups = {name: getattr(recipe, name) for name in ("frames", "light_crops", "sign_crops")}
    thinned = {name: tuple(replace(item, every=20 * item.every) for item in group) for name, group in groups.items()}
    task = TASKS[kind](replace(recipe, **thinned), Random(0))
    model = FromPixels(task.network).to(memory_format=torch.channels_last)
    step = milliseconds(lambda: task.loss(lambda images: model(torch.from_numpy(images)), 0)[0].backward(), 15)
    loading = []

    def note_the_time(images: Image) -> torch.Tensor:
        loading.append(time.perf_counter() - started)
        return model(torch.from_numpy(images))

    for _ in range(15):
        started = time.perf_counter()
        task.loss(note_the_time, 0)
    print(f"training {kind}: {step:.0f} ms for a batch's gradient, of which loading {1000 * median(loading):.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", type=Path)
    parser.add_argument("corpus", type=Path, nargs="?")
    options = parser.parse_args()
    cv2.setNumThreads(1)
    for size in ((640, 480), (1280, 720), (1920, 1080), (3840, 2160)):
        time_frame("{}x{}".format(*size), cv2.resize(read_image(options.picture), size))
    for objects in (0, 10, 50):
        time_frame(f"{objects} objects", crowd(objects))
    peak = int8_peak()
    for kind in KINDS:
        rate = achieved(kind, (1, 480, 832, 3) if kind == "light_state" else (4, 48, 48, 3))
        print(f"{kind}: {rate:.0f} GOP/s, {rate / peak:.0%} of the peak of {peak:.0f}")
    for kind in KINDS if options.corpus else ():
        time_training(kind, options.corpus)


if __name__ == "__main__":
    main()

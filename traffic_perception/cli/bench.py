"""traffic-perception bench"""

import resource
import sys
import time
from argparse import ArgumentParser, Namespace
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from traffic_perception.cli import options as shared
from traffic_perception.cli import terminal
from traffic_perception.errors import InputError
from traffic_perception.geometry import Image
from traffic_perception.pipeline import Pipeline
from traffic_perception.replay.inputs import open_input
from traffic_perception.settings import ArbiterSettings, PerceptionSettings
from traffic_perception.sim.scenarios import SCENARIOS
from traffic_perception.sim.simulation import Simulation
from traffic_perception.vision.model import open_session

STAGES = ("camera health", "scene", "lights", "signs", "arbiter", "total", "  of which the scene network", "peer")
WARM_UP = 5  # frames
BLOCK = 10  # frames of ours, then as many runs of the peer, so that both meet the same machine


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("input", type=Path, nargs="?", metavar="INPUT", help="real frames (default: simulated ones)")
    shared.add_input(parser)
    parser.add_argument("--peer", type=Path, metavar="MODEL.onnx", help="time this model's network in the same run")
    parser.add_argument(
        "--frames", type=shared.count, default=300, metavar="N", help="at most this many (default: 300)"
    )


def execute(options: Namespace) -> int:
    perception, arbiter = shared.settings(options)
    pipeline, stopwatch = Pipeline(perception, arbiter), Stopwatch()
    stages = next(iter(pipeline.cameras.values()))
    stopwatch.attach(stages.scene.model, "run", "  of which the scene network")
    for owner, method, name in (
        (stages.health, "check", "camera health"),
        (stages.scene, "detect", "scene"),
        (stages.lights, "update", "lights"),
        (stages.signs, "update", "signs"),
    ):
        stopwatch.attach(owner, method, name)
    stopwatch.attach(pipeline, "decide", "arbiter")
    stopwatch.attach(pipeline, "process", "total")
    peer = options.peer and stopwatch.timed(_peer(options.peer, perception), "peer")

    objects = []
    with terminal.progress_bar() as bar:
        for index, (stamp, bgr) in enumerate(
            bar.track(_frames(options, arbiter), options.frames, description="frames")
        ):
            process = partial(pipeline.process, bgr, stamp, camera=next(iter(pipeline.cameras)))
            if index == 0:
                for _ in range(WARM_UP):
                    process()
                stopwatch.running.clear()
            if options.stills or index == 0:
                pipeline.reset()
            result = process()
            stopwatch.lap()
            objects.append((len(result.lights), len(result.signs)))
            for _ in range(BLOCK if peer and index % BLOCK == 0 else 0):
                peer()
                stopwatch.lap()

    lights, signs = np.mean(objects, 0)
    frames = f"{len(objects)}{'' if options.input else ' simulated'} frames of {bgr.shape[1]}x{bgr.shape[0]}"
    _print(stopwatch.times, f"{frames}, with {lights:.1f} lights and {signs:.1f} signs on average")
    return 0


def _print(times: dict[str, list[float]], about: str) -> None:
    spread = {name: np.percentile(seconds, (50, 99)) * 1000 for name, seconds in times.items()}
    rows = [(name, *(f"{value:.2f}" for value in spread[name])) for name in STAGES if name in spread]
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)
    out = terminal.console()
    out.print(terminal.table(("Stage", "Median ms", "p99 ms"), rows))
    out.print(f"\n{about}\nPeak memory: {memory:.0f} MB{', the peer included' if 'peer' in spread else ''}")
    if "peer" in spread:
        out.print(f"The pipeline is {spread['peer'][0] / spread['total'][0]:.1f} times as fast as the peer's network")


class Stopwatch:
    """Times the pipeline's own methods from outside, so that the pipeline carries no timing code."""

    def __init__(self) -> None:
        self.times: dict[str, list[float]] = defaultdict(list)
        self.running: dict[str, float] = defaultdict(float)

    def lap(self) -> None:
        """A stage may run more than once for a frame, so its times are summed until now."""
        while self.running:
            name, seconds = self.running.popitem()
            self.times[name].append(seconds)

    def attach(self, owner: object, method: str, name: str) -> None:
        setattr(owner, method, self.timed(getattr(owner, method), name))

    def timed(self, action: Callable[..., Any], name: str) -> Callable[..., Any]:
        def wrapper(*arguments: Any, **keywords: Any) -> Any:
            started = time.perf_counter()
            result = action(*arguments, **keywords)
            self.running[name] += time.perf_counter() - started
            return result

        return wrapper


def _frames(options: Namespace, arbiter: ArbiterSettings) -> Iterator[tuple[float, Image]]:
    if options.input:
        with open_input(options.input, shared.input_options(options, arbiter)) as recording:
            yield from ((frame.stamp, frame.load()) for frame in islice(recording.frames(), options.frames))
        return
    simulation = Simulation(SCENARIOS["town"])
    for _ in range(options.frames):
        yield simulation.time, cv2.resize(simulation.render(), (1280, 720))
        simulation.advance(1 / 30, None, simulation.time)


def _peer(path: Path, settings: PerceptionSettings) -> Callable[[], Any]:
    session = open_session(path, settings)
    feeds = {}
    for tensor in session.get_inputs():
        shape = [1 if axis == 0 and not isinstance(size, int) else size for axis, size in enumerate(tensor.shape)]
        if tensor.type not in ("tensor(float)", "tensor(uint8)") or not all(isinstance(size, int) for size in shape):
            raise InputError(f"{path} must take float or uint8 input of a fixed size, not {tensor.type} {tensor.shape}")
        feeds[tensor.name] = np.random.default_rng(0).random(shape).astype("f4" if "float" in tensor.type else "u1")
    run = partial(session.run, None, feeds)
    run()
    return run

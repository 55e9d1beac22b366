"""Options that several commands share."""

import math
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TextIO

import cv2

from traffic_perception.config_file import profile_path, read_config
from traffic_perception.errors import InputError
from traffic_perception.replay.events import InputOptions
from traffic_perception.settings import ALL_NAMES, ArbiterSettings, PerceptionSettings


def positive(text: str) -> float:
    if not 0 < (number := float(text)) < math.inf:
        raise ArgumentTypeError(f"must be above zero, not {text}")
    return number


def count(text: str) -> int:
    return int(positive(str(int(text))))


def add_settings(parser: ArgumentParser) -> None:
    parser.add_argument("--config", metavar="FILE", help="the nodes' YAML, or the name of a shipped profile")
    parser.add_argument("--threads", type=int, metavar="N", help="for onnxruntime (default: 1)")
    parser.add_argument("--providers", metavar="NAMES", help="CPU (default), OpenVINO, CUDA or TensorRT, with commas")


def add_input(parser: ArgumentParser) -> None:
    add_settings(parser)
    parser.add_argument("--topic", metavar="T", help="a bag's image topic, if it has several")
    parser.add_argument(
        "--fps", type=positive, metavar="N", help="frame rate (default: the input's own; 10 for images)"
    )
    parser.add_argument("--stills", action="store_true", help="treat the images as unrelated")
    parser.add_argument("--min-score", type=float, metavar="S", help="least detector score of a light or sign")
    parser.add_argument("--direction", metavar="D", help="straight (default), left or right")


def settings(options: Namespace) -> tuple[PerceptionSettings, ArbiterSettings]:
    """The defaults, then the file, then the command line."""
    values = read_config(profile_path(options.config)) if options.config else {}
    values |= {name: value for name, value in vars(options).items() if name in ALL_NAMES and value is not None}
    perception = PerceptionSettings.pick(values)
    cv2.setNumThreads(perception.threads)
    return perception, ArbiterSettings.pick(values)


def input_options(options: Namespace, arbiter: ArbiterSettings) -> InputOptions:
    cameras = tuple(arbiter.focal_lengths)
    return InputOptions(options.topic, options.fps, options.stills, cameras, direction=arbiter.direction)


def protect(inputs: Iterable[Path], output: Path | None) -> None:
    """Refuse to write over an input, or over a file inside an input bag or folder that is not a result."""
    if output is None or not output.exists():
        return
    for path in inputs:
        inside = path.resolve() in output.resolve().parents and output.suffix not in (".jsonl", ".json")
        if path.exists() and (inside or output.samefile(path)):
            raise InputError(f"{output} is part of the input, and would be overwritten")


def open_lines(path: Path | None) -> AbstractContextManager[TextIO | None]:
    if path is None or str(path) == "-":
        return nullcontext(sys.stdout if path else None)
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.open("w", encoding="utf-8")

"""traffic-perception classify"""

import json
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from traffic_perception.camera.files import find_images, read_image
from traffic_perception.cli import options as shared
from traffic_perception.cli import terminal
from traffic_perception.errors import InputError, describe
from traffic_perception.geometry import Image
from traffic_perception.vision.crop_model import Ranking
from traffic_perception.vision.lamp_check import check_lamps
from traffic_perception.vision.light_color import LightColorModel
from traffic_perception.vision.signs import SignModel

MOST_LINES = 40


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("kind", choices=("light", "sign"))
    parser.add_argument("paths", type=Path, nargs="+", metavar="PATH", help="crops, or folders of them")
    parser.add_argument("--method", choices=("model", "hsv"), default="model", help="hsv: the lamp check alone")
    parser.add_argument("--top", type=shared.count, default=5, metavar="K", help="how many labels to list (default: 5)")
    parser.add_argument(
        "--jsonl", type=Path, metavar="FILE", help="write one JSON line per crop; - for standard output"
    )
    shared.add_settings(parser)


def execute(options: Namespace) -> int:
    shared.protect(options.paths, options.jsonl)
    files = [file for path in options.paths for file in _images_at(path)]
    classify = _classifier(options)
    rows, errors = [], []
    with shared.open_lines(options.jsonl) as lines, terminal.progress_bar() as bar:
        for file in bar.track(files, description="crops"):
            try:
                answer = {"source": str(file), **classify(read_image(file))}
            except (InputError, OSError) as error:
                errors.append(describe(error))
                continue
            if lines:
                print(json.dumps(answer), file=lines)
            name = answer.get("label") or "+".join(answer["lamps"]) or answer["color"]
            others = ", ".join(f"{label} {chance:.0%}" for label, chance in answer["top"][1:] if chance >= 0.005)
            rows.append((str(file), name, f"{answer['confidence']:.1%}", others))
    terminal.complain("error", errors)
    out = terminal.console(stderr=str(options.jsonl) == "-")
    if len(rows) > MOST_LINES:
        counts = Counter(row[1] for row in rows).most_common()
        out.print(terminal.table(("Answer", "Crops"), ((name, str(count)) for name, count in counts)))
    elif rows:
        out.print(terminal.table(("Crop", "Answer", "Confidence", "Or else"), rows))
    return 2 if errors else 0


def _images_at(path: Path) -> list[Path]:
    if not path.exists():
        raise InputError(f"There is no file or folder {path}")
    if not (files := find_images(path) if path.is_dir() else [path]):
        raise InputError(f"{path} holds no images")
    return files


def _classifier(options: Namespace) -> Callable[[Image], dict[str, Any]]:
    settings, _ = shared.settings(options)

    def chances(confidence: float, top: Ranking) -> dict[str, Any]:
        return {"confidence": round(confidence, 4), "top": [[name, round(p, 4)] for name, p in top[: options.top]]}

    def light(crop: Image) -> dict[str, Any]:
        read = lights.read([crop])[0] if lights else check_lamps(crop).reading()
        return {
            "color": read.color.word,
            "lamps": [lamp.word for lamp in read.lamps],
            **chances(read.confidence, read.top),
        }

    def sign(crop: Image) -> dict[str, Any]:
        read = signs.read([crop], options.top)[0]
        facts = {"label": read.label, "gtsrb_class": read.gtsrb_class, "speed_limit": read.speed_limit}
        return facts | chances(read.confidence, read.top)

    if options.kind == "light":
        lights = LightColorModel(settings) if options.method == "model" else None
        return light
    if options.method == "hsv":
        raise InputError("--method hsv reads lights, not signs")
    signs = SignModel(settings)
    return sign

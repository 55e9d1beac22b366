"""traffic-perception train"""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from traffic_perception.cli import options as shared
from traffic_perception.cli import terminal
from traffic_perception.errors import InputError
from traffic_perception.training.recipe import load_recipe, recipe_for, shipped_recipe
from traffic_perception.vision.model import KINDS, Model

FINE_TUNING_STEPS = {"light_state": 3500, "light_color": 2000, "sign": 2000}  # up to ten minutes on one core


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("kind", choices=[kind.replace("_", "-") for kind in KINDS])
    add(
        "data",
        type=Path,
        nargs="+",
        metavar="DATA",
        help="COCO, YOLO, class folders, GTSRB's CSV or a CSV of file,state",
    )
    add("--out", type=Path, metavar="FILE", help="the ONNX file to write (default: ./<kind>.onnx)")
    add("--force", action="store_true", help="overwrite that file")
    add("--scratch", action="store_true", help="use none of the shipped weights")
    add("--recipe", type=Path, metavar="FILE", help="train from scratch by this recipe, with DATA as its root folder")
    add("--steps", type=shared.count, metavar="N", help="batches to train on")
    add("--device", choices=("auto", "cpu", "cuda"), default="auto")
    shared.add_settings(parser)


def execute(options: Namespace) -> int:
    kind = options.kind.replace("-", "_")
    settings, _ = shared.settings(options)
    out: Path = options.out or Path(f"{kind}.onnx")
    if out.suffix != ".onnx":
        raise InputError(f"--out must end in .onnx, not {out.name}")
    if not options.force and (taken := [file for file in (out, out.with_suffix(".html")) if file.exists()]):
        raise InputError(f"{taken[0]} exists already. Choose another --out, or overwrite it with --force")
    if missing := [name for name in ("torch", "onnx", "safetensors") if not find_spec(name)]:
        raise InputError(f'Training needs {", ".join(missing)}. In a clone: pip install ".[train]"')

    start = None
    if file := options.recipe or shipped_recipe(kind, options.data):
        recipe = load_recipe(file, options.data[0])
    else:
        start = None if options.scratch else Model(kind, settings).path
        recipe = recipe_for(kind, options.data, FINE_TUNING_STEPS[kind] if start else None, borrow=start is not None)
    recipe = replace(recipe, steps=options.steps or recipe.steps)

    from traffic_perception.training.job import Training

    print(f"Fine-tuning {start}" if start else f"Training from scratch{f' by {file}' if file else ''}", flush=True)
    training = Training(kind, recipe, start, out, settings, options.device)
    if training.checkpoint.exists():
        print(f"Resuming from {training.checkpoint}", flush=True)
    with terminal.progress_bar() as bar:
        task = bar.add_task(f"steps on {training.device}", total=recipe.steps)
        for step in training.steps():
            bar.update(task, completed=step)
            if bar.disable and step % max(recipe.steps // 20, 1) == 0:
                print(f"step {step} of {recipe.steps}", flush=True)
    page = training.finish()
    print(f"Model: {out}\nPage: {page}\nTo use it, set the parameter {kind}_model: {out.absolute()}")
    return 0

"""One training run, from the user's data to a model file and its page."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

import torch

from traffic_perception.errors import InputError
from traffic_perception.evaluation.fleet import evaluate
from traffic_perception.evaluation.outcome import Job, Outcome
from traffic_perception.evaluation.report import write_page
from traffic_perception.settings import PerceptionSettings
from traffic_perception.training import loop
from traffic_perception.training.export import export, load_weights
from traffic_perception.training.light_task import LightTask
from traffic_perception.training.recipe import Recipe, Source
from traffic_perception.training.scene_task import SceneTask
from traffic_perception.training.sign_task import SignTask

TASKS: dict[str, Callable[[Recipe, Random], loop.Task]] = {
    "light_state": SceneTask,
    "light_color": LightTask,
    "sign": SignTask,
}
SUSPECTS = 48


@dataclass
class Training:
    kind: str
    recipe: Recipe
    start: Path | None  # the model to fine-tune
    out: Path
    settings: PerceptionSettings
    device: str = "auto"

    def __post_init__(self) -> None:
        torch.set_num_threads(self.settings.threads)
        torch.set_flush_denormal(True)
        torch.manual_seed(0)
        if self.device != "cpu" and torch.cuda.is_available():
            self.device = "cuda"
        elif self.device == "cuda":
            raise InputError("This torch has no CUDA device; leave --device out to train on the CPU")
        else:
            self.device = "cpu"
        # Only the same command finds a checkpoint again.
        fingerprint = hashlib.sha256(repr((self.kind, self.recipe, self.start)).encode()).hexdigest()[:8]
        self.checkpoint = self.out.with_name(f"{self.out.stem}.{fingerprint}.safetensors")
        # A resumed run must not repeat the batches that it has seen.
        seed = self.checkpoint.read_bytes() if self.checkpoint.exists() else 0
        self.task = TASKS[self.kind](self.recipe, Random(seed))
        if self.start:
            load_weights(self.task.network, self.start)

    def steps(self) -> Iterator[int]:
        self.out.parent.mkdir(parents=True, exist_ok=True)
        return loop.train(self.task, self.recipe.steps, self.checkpoint, self.start is not None, self.device)

    def finish(self) -> Path:
        """Write the model and its page, and return the page."""
        history = loop.restore(self.task.network, self.checkpoint)
        export(self.task, self.kind, partial := self.out.with_suffix(".partial"))
        partial.replace(self.out)
        # A label that the trained model still contradicts with confidence is the likeliest to be wrong.
        outcomes = [self._score(source) for source in self._own_sources()]
        suspects = [(item.name, failure) for item in outcomes for failure in item.failures if failure.picture]
        page = self.out.with_suffix(".html")
        suspects.sort(key=lambda suspect: -suspect[1].weight)
        content = {"losses": [row[:2] for row in history], "accuracies": [row[::2] for row in history]}
        write_page(
            page, "training.html", training=self, counts=self.task.counts(), suspects=suspects[:SUSPECTS], **content
        )
        self.checkpoint.unlink()
        return page

    def _own_sources(self) -> Sequence[Source]:
        crops = {"light_state": (), "light_color": self.recipe.light_crops, "sign": self.recipe.sign_crops}
        return (*crops[self.kind], *(source for source in self.recipe.frames if not source.unlabelled))

    def _score(self, source: Source) -> Outcome:
        settings = replace(self.settings, **{f"{self.kind}_model": str(self.out)})  # type: ignore[arg-type]
        return evaluate(Job(source.path, f"{source.path.parent.name}/{source.path.name}", settings))

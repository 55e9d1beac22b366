"""The training loop that all three models share."""

from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from traffic_perception.geometry import Image
from traffic_perception.training.networks import FromPixels
from traffic_perception.training.optimizer import Optimizer

WARM_UP_STEPS, CHECKPOINT_STEPS = 100, 250
COOL_DOWN = 0.6  # share of the run over which the rate falls to zero


class Task(Protocol):
    network: nn.Module
    weight_decay: float
    metadata: dict[str, object]

    def loss(self, model: nn.Module, progress: float) -> Tensor:
        """The loss on a fresh batch, `progress` of the way through training."""

    def examples(self) -> Iterator[Image]:
        """Batches of typical input, to calibrate int8 ranges."""


def restore(network: nn.Module, checkpoint: Path) -> int:
    """Load a checkpoint, and return how many steps it has had."""
    state = load_file(checkpoint)
    step = int(state.pop("step"))
    network.load_state_dict(state)
    return step


def train(task: Task, steps: int, checkpoint: Path) -> Iterator[tuple[int, float]]:
    """Yield each step and its loss, carrying on from the checkpoint if there is one."""
    start = restore(task.network, checkpoint) if checkpoint.exists() else 0
    model = FromPixels(task.network).train()
    model.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimizer = Optimizer(model, task.weight_decay)
    for step in range(start + 1, steps + 1):
        loss = task.loss(model, step / steps)
        model.zero_grad()
        torch.autograd.backward(loss)
        # Checkpoints hold no momentum, so a resumed run warms up again.
        optimizer.step(min((step - start) / WARM_UP_STEPS, 1, (1 - step / steps) / COOL_DOWN + 0.005))
        if step % CHECKPOINT_STEPS == 0 or step == steps:
            state = {name: value.contiguous() for name, value in task.network.state_dict().items()}
            partial = checkpoint.with_suffix(".partial")
            save_file({**state, "step": torch.tensor(step)}, partial)
            partial.replace(checkpoint)
        yield step, loss.item()

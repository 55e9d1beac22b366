"""The training loop that all three models share."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Protocol

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from traffic_perception.geometry import Image
from traffic_perception.training.networks import FromPixels
from traffic_perception.training.optimizer import Optimizer

WARM_UP_STEPS, CHECKPOINT_STEPS = 100, 250
COOL_DOWN = 0.6  # share of the run over which the rate falls to zero
FINE_TUNING_RATE = 0.1

Forward = Callable[[Image], Tensor]
History = list[list[float]]  # step, loss and accuracy


class Task(Protocol):
    network: nn.Module
    weight_decay: float
    metadata: dict[str, object]

    def loss(self, forward: Forward, progress: float) -> tuple[Tensor, float]:
        """The loss and the accuracy on a fresh batch, `progress` of the way through training."""

    def examples(self) -> Iterator[Image]:
        """Batches of typical input, to calibrate int8 ranges."""

    def counts(self) -> dict[str, int]:
        """Of the real examples, by label."""


def restore(network: nn.Module, checkpoint: Path) -> History:
    state = load_file(checkpoint)
    history: History = state.pop("history").tolist()
    network.load_state_dict(state)
    return history


def train(task: Task, steps: int, checkpoint: Path, fine_tune: bool = False, device: str = "cpu") -> Iterator[int]:
    """Yield each step's number, carrying on from the checkpoint if there is one."""
    history = restore(task.network, checkpoint) if checkpoint.exists() else []
    start = round(history[-1][0]) if history else 0
    # Fine-tuning keeps the normalisation as it is: a small data set's statistics would skew it for all others.
    model = FromPixels(task.network).train(not fine_tune)
    model.to(device, memory_format=torch.channels_last)
    optimizer = Optimizer(model, task.weight_decay, anchored=fine_tune)
    recent = []

    def forward(images: Image) -> Tensor:
        # bfloat16 saves time only on a CPU that has it; others emulate it slowly.
        with torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported()):
            return model(torch.from_numpy(images).to(device)).float().cpu()

    for step in range(start + 1, steps + 1):
        loss, accuracy = task.loss(forward, step / steps)
        model.zero_grad()
        loss.backward()
        # Checkpoints hold no momentum, so a resumed run warms up again.
        rate = min((step - start) / WARM_UP_STEPS, 1, (1 - step / steps) / COOL_DOWN + 0.005)
        optimizer.step(rate * (FINE_TUNING_RATE if fine_tune else 1))
        recent.append((loss.item(), accuracy))
        if step % min(CHECKPOINT_STEPS, -(-steps // 20)) == 0 or step == steps:
            history.append([step, *np.mean(recent, 0).tolist()])
            recent.clear()
            state = {name: value.cpu().contiguous() for name, value in task.network.state_dict().items()}
            save_file({**state, "history": torch.tensor(history)}, partial := checkpoint.with_suffix(".partial"))
            partial.replace(checkpoint)
        yield step

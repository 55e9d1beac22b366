"""Orthogonalised momentum (the Muon method), which suits short training runs of small networks."""

import torch
from torch import Tensor, nn

FILTER_RATE, OTHER_RATE, MOMENTUM = 0.012, 0.003, 0.93
ANCHOR = 1.0


class Optimizer:
    """Muon for the hidden filters, AdamW for the first and last layers and the normalisation.

    torch's own Muon takes only matrices and works in bfloat16, which many CPUs emulate slowly.
    """

    def __init__(self, model: nn.Module, decay: float, anchored: bool) -> None:
        """Anchored filters decay towards where they started, not towards zero, which keeps what they knew."""
        self.decay = ANCHOR if anchored else decay
        self.filters = [weight for weight in model.parameters() if weight.ndim == 4][1:-1]
        self.momenta = [torch.zeros_like(weight) for weight in self.filters]
        self.anchors = [weight.detach() * float(anchored) for weight in self.filters]
        others = [weight for weight in model.parameters() if all(weight is not hidden for hidden in self.filters)]
        self.adam = torch.optim.AdamW(others, betas=(0.9, 0.99), weight_decay=0.003, fused=True)

    @torch.no_grad()
    def step(self, rate: float) -> None:
        """Update the weights at a fraction of the full learning rate."""
        self.adam.param_groups[0]["lr"] = OTHER_RATE * rate
        self.adam.step()
        for weight, momentum, anchor in zip(self.filters, self.momenta, self.anchors, strict=True):
            assert weight.grad is not None
            momentum.lerp_(weight.grad, 1 - MOMENTUM)
            update = orthogonalised(weight.grad.lerp(momentum, MOMENTUM).flatten(1))
            weight.lerp_(anchor, FILTER_RATE * rate * self.decay).sub_(
                update.view(weight.shape), alpha=FILTER_RATE * rate
            )


def orthogonalised(matrix: Tensor) -> Tensor:
    """Newton-Schulz steps that bring every singular value near 1."""
    matrix = matrix / (matrix.norm() + 1e-9)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = 3.4445 * matrix + (2.0315 * gram @ gram - 4.775 * gram) @ matrix
    return matrix

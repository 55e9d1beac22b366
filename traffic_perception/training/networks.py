"""The networks. Plain convolutions only: those are what int8 makes fast on a CPU."""

from torch import Tensor, nn
from torch.nn.functional import interpolate

from traffic_perception.vision.labels import SCENE_CHANNELS


def convolution(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    padding = (kernel - stride + 1) // 2
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, padding, bias=False), nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)
    )


def stage(inputs: int, outputs: int, depth: int) -> nn.Sequential:
    """Halve the resolution, then think at it."""
    return nn.Sequential(convolution(inputs, outputs, stride=2), *(convolution(outputs, outputs) for _ in range(depth)))


class SceneNetwork(nn.Module):
    """A centre-point detector: one map at stride 8, with the channels of SCENE_CHANNELS."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(convolution(3, 16, kernel=4, stride=4), stage(16, 32, depth=1))
        self.middle = stage(32, 64, depth=2)
        self.coarse = stage(64, 96, depth=2)
        self.coarse_to_middle = convolution(96, 64, kernel=1)
        self.middle_to_fine = convolution(64, 32, kernel=1)
        self.merge = convolution(32, 32)
        self.head = nn.Conv2d(32, len(SCENE_CHANNELS), 1)
        assert self.head.bias is not None
        self.head.bias.data[:2] = -4  # nearly every cell is empty

    def forward(self, images: Tensor) -> Tensor:
        fine = self.fine(images)
        middle = self.middle(fine)
        middle = middle + interpolate(self.coarse_to_middle(self.coarse(middle)), scale_factor=2)
        fine = fine + interpolate(self.middle_to_fine(middle), scale_factor=2)
        maps: Tensor = self.head(self.merge(fine))
        return maps.permute(0, 2, 3, 1)


class CropNetwork(nn.Module):
    """A classifier of square crops."""

    SIZE = 48

    def __init__(self, widths: tuple[int, int, int, int], outputs: int) -> None:
        super().__init__()
        first, second, third, last = widths
        self.features = nn.Sequential(
            convolution(3, first, kernel=4, stride=2),
            stage(first, second, depth=1),
            stage(second, third, depth=1),
            stage(third, third, depth=0),
            convolution(third, last, kernel=3, stride=3),  # all 3x3 cells at once: where a lamp or digit is matters
        )
        self.dropout = nn.Dropout(0.1)
        self.head = nn.Conv2d(last, outputs, 1)

    def forward(self, images: Tensor) -> Tensor:
        logits: Tensor = self.head(self.dropout(self.features(images)))
        return logits.flatten(1)


class FromPixels(nn.Module):
    """Takes images as OpenCV holds them, so that no float preprocessing is left outside the model."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, images: Tensor) -> Tensor:
        outputs: Tensor = self.network(images.permute(0, 3, 1, 2).float() / 255)
        return outputs

"""What scAdapt and scNym share."""
import torch
from torch import Tensor

BATCH = 256


def reverse_gradient(values: Tensor, strength: float) -> Tensor:
    """The same values, with their gradient times -strength."""
    return (1 + strength) * values.detach() - strength * values


def draw_batch(cells: Tensor) -> Tensor:
    return torch.randperm(len(cells))[:BATCH]

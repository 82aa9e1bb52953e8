"""scETM (Zhao et al. 2021) and DCA (Eraslan et al. 2019) in PyTorch.

Both take the counts of the chosen genes, which they keep dense, and each cell's total count.
"""
import torch
from torch import Tensor, nn

Tensors = dict[str, Tensor]


class Network(nn.Module):
    def optimiser(self) -> torch.optim.Optimizer:
        raise NotImplementedError

    def shared(self) -> Tensors:
        """The parameters, by satl's names."""
        raise NotImplementedError

    def is_transposed(self, name: str) -> bool:
        """Whether satl stores this parameter the other way round."""
        raise NotImplementedError

    def learn(self, cells: Tensor, optimiser: torch.optim.Optimizer) -> None:
        optimiser.zero_grad()
        self(cells).backward()
        self.clip()
        optimiser.step()

    def clip(self) -> None:
        pass


class ScEtm(Network):
    def __init__(self, counts: Tensor, totals: Tensor) -> None:
        super().__init__()
        genes = counts.shape[1]
        self.proportions = counts.div_(totals[:, None])
        self.input = nn.Linear(genes, 128)
        self.norm = nn.BatchNorm1d(128)
        self.heads = nn.Linear(128, 2 * 50)
        self.topics = nn.Parameter(torch.randn(50, 400))
        self.genes = nn.Parameter(torch.randn(400, genes))

    def optimiser(self) -> torch.optim.Optimizer:
        return torch.optim.Adam(self.parameters(), 5e-3, fused=True)

    def shared(self) -> Tensors:
        return {"input": self.input.weight, "input_bias": self.input.bias,
                "scale": self.norm.weight, "shift": self.norm.bias, "heads": self.heads.weight,
                "head_bias": self.heads.bias, "topics": self.topics, "genes": self.genes}

    def is_transposed(self, name: str) -> bool:
        return name != "topics"

    def forward(self, cells: Tensor, given: Tensors | None = None) -> Tensor:
        """`given` fixes the noise and the weight of the KL term."""
        proportions = self.proportions[cells]
        hidden = self.norm(self.input(proportions).relu())
        hidden = hidden * given["dropout"] if given else nn.functional.dropout(hidden, 0.1)
        mean, log_deviation = self.heads(hidden).chunk(2, dim=1)
        log_deviation = log_deviation.clamp(-10, 10)
        deviation = log_deviation.exp()
        code = mean + deviation * (given["normal"] if given else torch.randn_like(mean))
        log_rates = (code.softmax(dim=1) @ (self.topics @ self.genes)).log_softmax(dim=1)
        divergence = 0.5 * (mean**2 + deviation**2 - 1 - 2 * log_deviation).sum()
        weight = given["kl_weight"].item() if given else 1e-7
        return (weight * divergence - proportions.ravel() @ log_rates.ravel()) / len(cells)


class Dca(Network):
    def __init__(self, counts: Tensor, totals: Tensor, zero_inflated: bool) -> None:
        super().__init__()
        genes = counts.shape[1]
        self.counts = counts
        self.sizes = (totals / totals.quantile(0.5, interpolation="higher"))[:, None]
        self.inputs = (counts / self.sizes).log1p_()
        shapes = {"input": (genes, 64), "narrow": (64, 32), "widen": (32, 64)}
        self.layers = nn.ModuleDict({name: nn.Linear(*shape) for name, shape in shapes.items()})
        self.norms = nn.ModuleDict({name: nn.BatchNorm1d(shape[1], 1e-3)
                                    for name, shape in shapes.items()})
        for norm in self.norms.values():
            norm.weight.requires_grad_(False)
        self.means = nn.Linear(64, genes)
        self.dropouts = nn.Linear(64, genes) if zero_inflated else None
        self.log_dispersion = nn.Parameter(torch.zeros(genes))

    def optimiser(self) -> torch.optim.Optimizer:
        return torch.optim.RMSprop(self.parameters(), 3e-3, alpha=0.9, eps=1e-7)

    def clip(self) -> None:
        nn.utils.clip_grad_value_(self.parameters(), 5)

    def shared(self) -> Tensors:
        named = {"means": self.means.weight, "mean_bias": self.means.bias,
                 "log_dispersion": self.log_dispersion}
        for name, layer in self.layers.items():
            named |= {name: layer.weight, f"{name}_shift": self.norms[name].bias}
        if self.dropouts:
            named |= {"dropouts": self.dropouts.weight, "dropout_bias": self.dropouts.bias}
        return named

    def is_transposed(self, name: str) -> bool:
        return name in self.layers

    def forward(self, cells: Tensor, given: Tensors | None = None) -> Tensor:
        guard = 1e-10
        hidden, x = self.inputs[cells], self.counts[cells]
        for name, layer in self.layers.items():
            hidden = self.norms[name](layer(hidden)).relu()
        mean = self.sizes[cells] * self.means(hidden).exp().clamp(1e-5, 1e6)
        theta = self.log_dispersion.exp().clamp(1e-3, 1e4)
        log_ratio = (mean / theta).log1p()
        loss = (theta.lgamma() + (x + 1).lgamma() - (x + theta).lgamma() + (theta + x) * log_ratio
                + x * (theta.log() - (mean + guard).log()))
        if not self.dropouts:
            return loss.mean()
        share = self.dropouts(hidden).sigmoid()
        zero = share + (1 - share) * (-theta * log_ratio).exp()
        return torch.where(x > 0, loss - (1 - share + guard).log(), -(zero + guard).log()).mean()


def make_network(model: str, counts: Tensor, totals: Tensor) -> Network:
    """`model` is scetm, zinb or nb."""
    return ScEtm(counts, totals) if model == "scetm" else Dca(counts, totals, model == "zinb")

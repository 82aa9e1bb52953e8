"""CADA-VAE (Schönfeld et al. 2019), with the layers and schedules of the paper's code."""
import numpy as np
import torch
from torch import Tensor, nn

from cases import Case, Labels

HIDDEN, LATENT = 50, 11


class Autoencoder(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.encoder = nn.Sequential(nn.Linear(width, HIDDEN), nn.ReLU(),
                                     nn.Linear(HIDDEN, 2 * LATENT))
        self.decoder = nn.Sequential(nn.Linear(LATENT, HIDDEN), nn.ReLU(),
                                     nn.Linear(HIDDEN, width), nn.ReLU())

    def forward(self, cells: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The mean, the log variance and a sample."""
        mean, log_variance = self.encoder(cells).chunk(2, dim=1)
        log_variance = log_variance.softmax(dim=1)
        return mean, log_variance, mean + log_variance.exp() * torch.randn(len(cells), 1)


def ramp(epoch: int, first: int, last: int) -> float:
    return float(np.clip((epoch - first) / (last - first), 0, 1))


def paired_loss(networks: nn.ModuleList, cells: list[Tensor], epoch: int) -> Tensor:
    means, log_variances, samples = zip(*(net(x) for net, x in zip(networks, cells)))
    own, crossed = (sum((net.decoder(z) - x).abs().sum() for net, z, x in zip(networks, zs, cells))
                    for zs in (samples, samples[::-1]))
    divergence = sum((m**2 + v.exp() - 1 - v).sum() / 2 for m, v in zip(means, log_variances))
    first, second = (torch.cat([m, (v / 2).exp()], dim=1) for m, v in zip(means, log_variances))
    return (own + 5e-5 * ramp(epoch, 0, 97) * divergence + 4.37 * ramp(epoch, 21, 97) * crossed
            + 8.13 * ramp(epoch, 6, 70) * (first - second).norm(dim=1).sum())


def train_autoencoders(cells: list[Tensor], codes: list[Tensor]) -> nn.ModuleList:
    networks = nn.ModuleList(Autoencoder(x.shape[1]) for x in cells)
    optimiser = torch.optim.Adam(networks.parameters(), 2e-3)
    schedule = torch.optim.lr_scheduler.StepLR(optimiser, 80, 0.7)
    seen = [[x[y == code] for x, y in zip(cells, codes)] for code in codes[1].unique()]
    for epoch in range(200):
        pairs = [[x[torch.randperm(len(x))[:min(map(len, both))]] for x in both] for both in seen]
        optimiser.zero_grad()
        paired_loss(networks, [torch.cat(side) for side in zip(*pairs)], epoch).backward()
        optimiser.step()
        schedule.step()
    return networks


def predict(case: Case) -> list[Labels]:
    """One answer for each of the classifier's last 20 epochs."""
    torch.manual_seed(0)
    source, target = map(torch.tensor, (case.source.X, case.target.X))
    cells = [source, target[~case.unlabelled]]
    codes = [torch.tensor(case.codes(c)) for c in (case.source, case.target[~case.unlabelled])]
    networks = train_autoencoders(cells, codes).requires_grad_(False)

    samples = torch.cat([net(x)[2] for net, x in zip(networks, cells)])
    wanted = torch.cat(codes)
    tested = networks[1](target[case.unlabelled])[0]
    classifier = nn.Linear(LATENT, len(case.types))
    optimiser = torch.optim.Adam(classifier.parameters(), 0.01, betas=(0.5, 0.999), fused=True)
    answers = []
    for _ in range(21):
        for batch in torch.randperm(len(samples))[:len(samples) // 32 * 32].split(32):
            optimiser.zero_grad()
            nn.functional.cross_entropy(classifier(samples[batch]), wanted[batch]).backward()
            optimiser.step()
        answers.append(case.types[classifier(tested).argmax(dim=1).numpy()])
    return answers[1:]

"""scNym (Kimmel and Kelley 2021) in its `no_new_identity` configuration, as the paper runs it."""
import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from adversarial import BATCH, draw_batch, reverse_gradient
from cases import Case, Labels
from features import shared_genes

TOTAL = 1e6
EPOCHS, BURN_IN, PATIENCE = 100, 20, 40


def block(width: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(width, 256), nn.BatchNorm1d(256), nn.Dropout(0.5), nn.ReLU())


def with_dropouts(cells: Tensor) -> Tensor:
    counts = cells.expm1() * (torch.rand_like(cells) > 0.1)
    return (TOTAL * functional.normalize(counts, p=1)).log1p()


def mix_match_loss(network: nn.Module, source: Tensor, wanted: Tensor, target: Tensor,
                   target_weight: float) -> Tensor:
    with torch.no_grad():
        guessed = functional.normalize(network.eval()(target).softmax(dim=1) ** 2, p=1)
    cells, labels = torch.cat([with_dropouts(source), target]), torch.cat([wanted, guessed])
    partners = torch.randperm(len(cells))
    share = torch.distributions.Beta(0.3, 0.3).sample((len(cells), 1))
    cells, labels = (x.lerp(x[partners], torch.minimum(share, 1 - share)) for x in (cells, labels))
    logits, count = network.train()(cells), len(source)
    errors = (logits[count:].softmax(dim=1) - labels[count:]) ** 2
    return (functional.cross_entropy(logits[:count], labels[:count])
            + target_weight * errors.sum(dim=1).mean())


def predict(case: Case) -> list[Labels]:
    """One answer for each epoch, then that of the epoch chosen on held-out source cells."""
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    source, target = map(torch.tensor, shared_genes(case, TOTAL))
    wanted = functional.one_hot(torch.tensor(case.codes(case.source))).float()
    training, selection, _ = torch.randperm(len(source)).tensor_split(
        [int(0.81 * len(source)), int(0.9 * len(source))])

    embedding = nn.Sequential(block(source.shape[1]), block(256), block(256))
    network = nn.Sequential(embedding, nn.Linear(256, len(case.types)))
    adversary = nn.Sequential(nn.Linear(256, 256), nn.ReLU(), nn.Linear(256, 2))
    optimiser = torch.optim.Adadelta([*network.parameters(), *adversary.parameters()],
                                     weight_decay=1e-4)
    answers, lowest_loss, chosen = [], math.inf, BURN_IN
    for epoch in range(EPOCHS):
        strength = 0.1 * math.exp(-5 * (min(epoch / BURN_IN, 1) - 1) ** 2)
        for drawn in training[torch.randperm(len(training))].split(BATCH):
            unlabelled = target[draw_batch(target)]
            loss = mix_match_loss(network, source[drawn], wanted[drawn], unlabelled, epoch / EPOCHS)
            embedded = embedding(torch.cat([source[drawn], unlabelled]))
            domains = (torch.arange(len(embedded)) >= len(drawn)).long()
            guesses = adversary(reverse_gradient(embedded, strength))
            optimiser.zero_grad()
            (loss + functional.cross_entropy(guesses, domains)).backward()
            optimiser.step()
        with torch.no_grad():
            answers.append(case.types[network.eval()(target).argmax(dim=1).numpy()])
            loss = functional.cross_entropy(network(source[selection]), wanted[selection]).item()
        if epoch >= BURN_IN and loss < lowest_loss:
            lowest_loss, chosen = loss, epoch
        if epoch - chosen >= PATIENCE:
            break
    return [*answers, answers[chosen]]

"""scAdapt (Zhou et al. 2021). The paper stops it before its second phase, at iteration 15,000."""
import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from adversarial import draw_batch, reverse_gradient
from cases import Case, Labels
from features import shared_genes


def warm_up(progress: float) -> float:
    return 2 / (1 + math.exp(-10 * progress)) - 1


def make_discriminator() -> nn.Sequential:
    layers = nn.Sequential(nn.Linear(256, 1024), nn.ReLU(), nn.Dropout(0.5),
                           nn.Linear(1024, 1024), nn.ReLU(), nn.Dropout(0.5), nn.Linear(1024, 1))
    for linear in layers[::3]:
        nn.init.xavier_normal_(linear.weight)
        nn.init.zeros_(linear.bias)
    return layers


def virtual_adversarial_loss(network: nn.Sequential, cells: Tensor, bfloat16: bool) -> Tensor:
    # The step passes the first layer apart from the cells, or bfloat16 would round it away.
    def first_layer(values: Tensor) -> Tensor:
        with torch.autocast("cpu", torch.bfloat16, enabled=bfloat16):
            return functional.linear(values, network[0].weight).float()

    hidden = first_layer(cells) + network[0].bias
    fixed = network[1:](hidden).softmax(dim=1).detach()

    def divergence(step: Tensor) -> Tensor:
        moved = network[1:](hidden + first_layer(step)).log_softmax(dim=1)
        return functional.kl_div(moved, fixed, reduction="batchmean")

    probe = functional.normalize(torch.rand_like(cells) - 0.5).requires_grad_()
    (steepest,) = torch.autograd.grad(divergence(10 * probe), probe)
    return divergence(functional.normalize(steepest))


def predict(case: Case, iterations: int, bfloat16: bool) -> list[Labels]:
    """One answer for every 100 iterations."""
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    source, target = map(torch.tensor, shared_genes(case, 1e6))
    codes = torch.tensor(case.codes(case.source))
    class_weights = 1 / (1 - 0.9999 ** codes.bincount())

    extractor = nn.Sequential(nn.Linear(source.shape[1], 512), nn.ReLU(),
                              nn.Linear(512, 256), nn.ReLU())
    classifier = nn.Linear(256, len(case.types))
    network = nn.Sequential(*extractor, classifier)
    discriminator = make_discriminator()
    optimiser = torch.optim.SGD(
        [{"params": network.parameters()}, {"params": discriminator.parameters(), "lr": 1e-2}],
        lr=1e-3, momentum=0.9, weight_decay=1e-3, nesterov=True, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda t: (1 + 0.001 * t) ** -0.75)

    answers = []
    for iteration in range(1, iterations + 1):
        drawn, unlabelled = draw_batch(source), target[draw_batch(target)]
        with torch.autocast("cpu", torch.bfloat16, enabled=bfloat16):
            embedded = extractor(torch.cat([source[drawn], unlabelled]))
            source_logits, target_logits = classifier(embedded).float().tensor_split([len(drawn)])
            reversed_embedding = reverse_gradient(embedded.float(), warm_up(iteration / 5_000))
            domains = discriminator(reversed_embedding).float()
        is_source = (torch.arange(len(domains)) < len(drawn)).float()
        adaptation = (2 * functional.binary_cross_entropy_with_logits(domains[:, 0], is_source)
                      - 0.2 * torch.linalg.svdvals(target_logits.softmax(dim=1)).mean()
                      + virtual_adversarial_loss(network, unlabelled, bfloat16))
        optimiser.zero_grad()
        (functional.cross_entropy(source_logits, codes[drawn], class_weights)
         + warm_up(iteration / 15_000) * adaptation).backward()
        optimiser.step()
        schedule.step()
        if iteration % 100 == 0 or iteration == iterations:
            answers.append(case.types[network(target).argmax(dim=1).numpy()])
    return answers

"""Trains a small gated network to tell two spirals apart, with Adam written out.

    hasten run --report-opt examples/plugins/torch_spirals.py
"""

import math

import torch
import torch.nn.functional as F


class Classifier(torch.nn.Module):
    def __init__(self, width):
        super().__init__()
        self.entry = torch.nn.Parameter(torch.randn(2, width) * 2)
        self.bias = torch.nn.Parameter(torch.randn(width))
        self.gate = torch.nn.Parameter(torch.randn(width, width) / math.sqrt(width))
        self.exit = torch.nn.Parameter(torch.zeros(2, width))

    def forward(self, points):
        h = torch.tanh(points @ self.entry + self.bias)
        h = h + F.gelu(h @ self.gate) * 0.5
        h = h * torch.rsqrt((h**2).mean(dim=-1, keepdim=True) + 1e-6)
        return F.linear(h, self.exit)


def spirals(count):
    labels = torch.arange(count) % 2
    radius = torch.linspace(0.1, 1, count)
    angle = radius * 7 + labels * math.pi
    return torch.stack([radius * angle.cos(), radius * angle.sin()], dim=1), labels


def adam(gradient, mean, square, step):
    mean = 0.9 * mean + 0.1 * gradient
    square = 0.999 * square + 0.001 * gradient**2
    change = 0.02 * (mean / (1 - 0.9**step)) / ((square / (1 - 0.999**step)).sqrt() + 1e-8)
    return change, mean, square


def main():
    torch.manual_seed(1)
    points, labels = spirals(64)
    model = Classifier(16)
    parameters = list(model.parameters())
    moments = [(torch.zeros_like(each), torch.zeros_like(each)) for each in parameters]
    for step in range(1, 601):
        scores = model(points)
        loss = F.cross_entropy(scores, labels)
        gradients = torch.autograd.grad(loss, parameters)
        with torch.no_grad():
            for index, parameter in enumerate(parameters):
                change, *moments[index] = adam(gradients[index], *moments[index], step)
                parameter -= change
        if step % 100 == 0:
            accuracy = (scores.argmax(dim=1) == labels).float().mean()
            print(f"step {step}: loss {loss.item()!r}, accuracy {accuracy.item():.0%}")


main()

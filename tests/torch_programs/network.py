import torch


class Network(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.randn(4, 3))
        self.bias = torch.nn.Parameter(torch.randn(3))

    def forward(self, x):
        return ((torch.tanh(x @ self.weight + self.bias) - 0.5) ** 2).mean()


def rate(steps: int) -> float:
    value = 0.1
    for _ in range(steps):
        value *= 0.999
    return value

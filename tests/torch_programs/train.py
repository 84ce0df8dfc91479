"""One rank of a data-parallel run."""

import sys

import hasten  # noqa: F401 - it serves the modules that pyproject.toml names.

# isort: split
import network
import torch
import torch.distributed

torch.distributed.init_process_group("gloo")
rank = torch.distributed.get_rank()
torch.manual_seed(rank)
model = torch.nn.parallel.DistributedDataParallel(network.Network())
for _ in range(5):
    model.zero_grad()
    model(torch.randn(8, 4)).backward()
    with torch.no_grad():
        for parameter in model.parameters():
            parameter -= network.rate(100) * parameter.grad
torch.distributed.destroy_process_group()

evaluator = sys.modules.get("hasten._torch")
with open(f"rank{rank}.txt", "w") as file:
    print([parameter.tolist() for parameter in model.parameters()], file=file)
    print(evaluator.counts()["regions"] if evaluator else 0, file=file)

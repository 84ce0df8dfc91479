"""Shows all that can be seen of a result, and notes what the plugin did for it."""

import atexit
import hashlib
import json
import sys
import warnings

import torch

NOTES = {}


def counts():
    """Empty under CPython, and until the first region."""
    evaluator = sys.modules.get("hasten._torch")
    return evaluator.counts() if evaluator else {}


def graph(node):
    return node and (node.name(), [graph(earlier) for earlier, _ in node.next_functions])


def digest(content):
    return hashlib.sha256(content).hexdigest()[:12]


def describe(value):
    if isinstance(value, tuple):
        return type(value).__name__, [describe(item) for item in value]
    if not isinstance(value, torch.Tensor):
        return repr(value)
    if (
        type(value) not in (torch.Tensor, torch.nn.Parameter)
        or value.layout != torch.strided
        or value.is_meta
    ):
        return type(value).__name__, repr(value)
    elements = torch.empty(value.shape, dtype=value.dtype).copy_(value.detach()).flatten()
    bits = elements.view(torch.uint8).numpy().tobytes()
    layout = (value.dtype, tuple(value.shape), value.stride(), value.storage_offset())
    flags = (value.requires_grad, value.is_leaf, value.is_inference(), value._is_view(), value._base is None)
    return type(value).__name__, layout, flags, digest(bits), digest(repr(graph(value.grad_fn)).encode())


def gradients(result, inputs):
    """Of the first order and the second."""
    results = result if isinstance(result, tuple) else (result,)
    found = []
    tracked = [each for each in inputs if isinstance(each, torch.Tensor) and each.requires_grad]
    for _ in range(2):
        results = [each for each in results if isinstance(each, torch.Tensor) and each.grad_fn]
        if not results or not tracked or not torch.is_grad_enabled():
            break
        weights = [torch.linspace(-1, 2, each.numel()).to(each).view(each.shape) for each in results]
        results = torch.autograd.grad(results, tracked, weights, create_graph=True, allow_unused=True)
        found.append(describe(results))
    return found


def show(name, function, *inputs, differentiate=True):
    before = counts()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = function(*inputs)
        except Exception as error:
            result = error
    NOTES[name] = {key: count - before.get(key, 0) for key, count in counts().items()}
    NOTES[name]["raised"] = isinstance(result, Exception)
    print(name, describe(result), [(str(each.message)[:60], each.lineno) for each in caught])
    if differentiate:
        print(gradients(result, inputs))
    return result


@atexit.register
def write_notes():
    with open("notes.json", "w") as file:
        json.dump(NOTES, file)

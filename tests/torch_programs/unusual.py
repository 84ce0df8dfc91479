"""The name of each case that has to run as a region starts with `hit`."""

import sys
import threading
import traceback
import weakref
from unittest import mock

import torch
import torch.autograd.forward_ad as forward
import torch.nn.functional as F
from observe import describe, show
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils.checkpoint import checkpoint

torch.manual_seed(0)
torch.backends.cudnn.benchmark = True
X, Y = torch.randn(3, 4), torch.randn(3, 4)
W = torch.randn(4, 4, requires_grad=True)


def affine(x, y):
    return x * 2 + y


def layer(x, w):
    return F.relu(x @ w) * 0.5


def by_method(x):
    return (x.tanh() + 1).sum()


def hit_between(name):
    """A region that keeps missing is asked less often."""
    show(f"hit after {name}", lambda: (affine(X, Y), layer(X, W), by_method(X)))


def watchers():
    class Functions(TorchFunctionMode):
        def __torch_function__(self, function, types, args=(), kwargs=None):
            print("function", function.__name__)
            return function(*args, **(kwargs or {}))

    class Operators(TorchDispatchMode):
        def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
            print("operator", operator)
            return operator(*args, **(kwargs or {}))

    def under(context):
        with context:
            return layer(X, W)

    def pack(tensor):
        print("packs", tensor.dtype, tuple(tensor.shape))
        return tensor.detach()

    contexts = {
        "function mode": Functions,
        "dispatch mode": Operators,
        "autocast": lambda: torch.autocast("cpu"),
        "default device": lambda: torch.device("cpu"),
        "saved tensor hooks": lambda: torch.autograd.graph.saved_tensors_hooks(pack, lambda tensor: tensor),
        "anomaly detection": lambda: torch.autograd.set_detect_anomaly(True),
    }
    for name, context in contexts.items():
        show(f"miss {name}", lambda context=context: under(context()))
        hit_between(name)

    def profiled():
        with torch.autograd.profiler.profile(use_kineto=False) as profile:
            affine(X, Y)
        return [event.name for event in profile.function_events]

    def dual():
        with forward.dual_level():
            return tuple(forward.unpack_dual(affine(forward.make_dual(X, Y), Y)))

    show("miss profiler", profiled)
    show("miss forward gradients", dual)
    show("miss trace", lambda: torch.jit.trace(affine, (X, Y), check_trace=False).code)
    show("miss fx", lambda: torch.fx.symbolic_trace(affine).code)
    show("miss vmap", torch.vmap(affine), X, Y)
    show("miss func.grad", torch.func.grad(by_method), X)
    show("miss checkpoint", lambda x, w: checkpoint(layer, x, w, use_reentrant=False), X, W)
    show("miss script", lambda: torch.jit.script(affine)(X, Y))
    hit_between("tools")


def other_tensors():
    class Loud(torch.Tensor):
        @classmethod
        def __torch_function__(cls, function, types, args=(), kwargs=None):
            if function.__name__ in ("mul", "add"):
                print("subclass", function.__name__)
            return super().__torch_function__(function, types, args, kwargs)

    show("miss subclass", affine, X, Y.as_subclass(Loud))
    show("miss sparse", affine, X.to_sparse(), Y.to_sparse())
    show("miss meta", affine, X.to("meta"), Y.to("meta"))
    show("miss complex", affine, X * 1j, Y)
    show("miss negated view", affine, torch._neg_view(X), Y)
    show("miss array", affine, X.numpy(), Y.numpy())
    show("miss list", affine, [X], [Y])
    show("miss numbers", affine, 3, 4.5)
    show("hit empty", affine, torch.ones(0, 4), torch.ones(4))
    show("hit mixed dtypes", affine, X, Y.double())
    show("hit ints", affine, X.long(), Y)
    show("hit bools", affine, X > 0, Y > 0)
    show("hit offset", affine, X[1:], Y[1])
    show("hit expanded", affine, X[:1].expand(3, 4), Y)
    images = torch.randn(2, 3, 4, 5)
    show("hit channels last", affine, images.contiguous(memory_format=torch.channels_last), images)
    for shape in [(3, 1, 1), (2, 1, 4, 5), (2, 1, 1, 1), (1, 3, 4, 1), (1, 1, 1, 1, 1)]:
        show(f"hit broadcast {shape}", affine, images, torch.randn(shape))
        show(f"hit broadcast first {shape}", affine, torch.randn(shape), images)
    torch.set_flush_denormal(True)
    show("hit flushed", affine, X * 1e-39, Y * 1e-39)
    torch.set_flush_denormal(False)


def patches():
    with mock.patch("torch.nn.functional.relu", torch.sin):
        show("miss patched function", layer, X, W)
    with mock.patch("torch.relu", torch.cos):
        show("miss patched callee", layer, X, W)
    with mock.patch.object(torch.Tensor, "__add__", lambda a, b: a - b):
        show("miss patched operator", affine, X, Y)
    hit_between("patches")
    with mock.patch.object(torch.Tensor, "tanh", torch.Tensor.exp):
        show("miss patched method", by_method, X)
    own = X.clone()
    own.tanh = own.cos
    show("miss instance's method", by_method, own)
    hit_between("methods")


def failures():
    def mismatched(x, w):
        h = x @ w
        h = h.relu() + x.t()
        return h

    try:
        mismatched(X, W)
    except RuntimeError:
        traceback.print_exc(file=sys.stdout)
    show("miss sizes", lambda x, y: x * 2 + y.t(), X, Y)
    show("miss dimension", lambda x: (x + 1).sum(dim=7), X)
    show("miss index", lambda x, i: x[i] * 2 + 1, X, 3)
    show("miss keyword", lambda x: F.softmax(x + 1, axis=0), X)
    show("miss bare size", lambda x: torch.reshape(x + 1, 12), X)
    show("miss bool", lambda x: (x - True) * 2, X)
    show("miss zero", lambda x, n: x * (1 / n) + 1, X, 0)
    show("miss huge int", lambda x, n: x * n + 1, X, 10**30)
    show("miss warning of ATen", lambda x: (x[0] + 1).sum().var() * 2, X)
    show("miss warning of Python", lambda x, y: F.mse_loss(x + 1, y[0]), X, Y)
    show("miss implicit dimension", lambda x: F.softmax(x + 1, dim=None), X)
    show("miss warning given once", lambda x: x[0].T * 2 + 1, X)
    changed = X.clone()
    show("miss in place", lambda x: F.relu(x, inplace=True) * 2, changed)
    print(describe(changed))

    def stale(x, w):
        h = x * 1
        y = (h * w[0]).tanh() + 1
        h.add_(1)
        return y.sum().backward()

    show("hit stale", stale, X, W, differentiate=False)


class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.inner = torch.nn.Linear(4, 4)
        self.gain = torch.nn.Parameter(torch.randn(4))
        self.register_buffer("shift", torch.randn(4))
        self.scale = 0.25

    def forward(self, x):
        return (F.linear(x, self.inner.weight, self.inner.bias) - self.shift) * self.gain * self.scale


class Counting(Net):
    @property
    def scale(self):
        print("reads the scale")
        return 2

    @scale.setter
    def scale(self, value):
        pass


def modules():
    net = Net()
    show("hit module", lambda x, *_: net(x), X, *net.parameters())
    show("miss property", Counting(), X)
    torch.nn.utils.parametrize.register_parametrization(net, "gain", torch.nn.Tanh())
    show("miss parametrized", net, X)


def identities():
    def same(x):
        return x.contiguous().float()

    print(show("hit same object", same, X) is X, show("hit same parameter", same, W) is W)
    view = show("hit view", lambda x: x.view(4, 3).t(), X)
    print(view._base is X, view.data_ptr() == X.data_ptr())
    x = X.clone().requires_grad_()
    alive = weakref.ref(x)
    for _ in range(3):
        result = weakref.ref(layer(x, W))
    del x
    print(alive(), result())


def threads():
    results = [None] * 4

    def work(index):
        with torch.inference_mode(index % 2 == 0):
            for _ in range(200):
                results[index] = layer(affine(X, Y), W)

    def run():
        workers = [threading.Thread(target=work, args=(index,)) for index in range(len(results))]
        for worker in workers:
            worker.start()
        for worker in workers:
            worker.join()
        return tuple(results)

    show("hit threads", run)


for part in (identities, modules, threads, other_tensors, watchers, patches, failures):
    part()

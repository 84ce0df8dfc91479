"""Emulates a GPU's grid of blocks of threads, for `cuda` and `hip`, where `hasten.gpu` does not run it.

A block's threads run one after another, until one has to wait for the others. Those then get real threads.
"""

from __future__ import annotations

import functools
import itertools
import math
import struct
import sys
import threading
from collections.abc import Callable
from typing import Any

from .memory import Pointer, PointsTo, Subscriptable, allocated, code_of, pointer_marker

Extent = tuple[int, int, int]
# It takes a kernel, the grid, the block and the arguments.
Emulation = Callable[[Callable[..., object], Any, Any, tuple[Any, ...]], None]

_running = threading.local()


class _Abandoned(BaseException):
    """Unwinds a thread after another of its block has failed."""


class _Block:
    def __init__(
        self, call: Callable[[], object], place: Extent, grid: Extent, size: Extent, warp: int
    ) -> None:
        self.call, self.place, self.grid, self.size, self.warp = call, place, grid, size, warp
        self.shared: list[Pointer] = []
        self.posted: dict[int, Any] = {}
        self.changes = threading.Condition()
        self._unstarted = list(reversed(range(math.prod(size))))
        self._live = set(self._unstarted)
        # The group that each waiting thread waits for.
        self._waiting: dict[int, range] = {}
        self._threads: list[threading.Thread] = []
        self._error: BaseException | None = None

    def run(self) -> None:
        while self._unstarted and self._error is None:
            self._run_thread(self._unstarted.pop())
        for thread in self._threads:
            thread.join()
        if self._error is not None:
            raise self._error

    def _run_thread(self, number: int) -> None:
        _running.thread = _Thread(self, number)
        try:
            self.call()
        except BaseException as error:
            self._error = self._error or error
        finally:
            _running.thread = None
            with self.changes:
                self._live.remove(number)
                self._release()

    def _release(self) -> None:
        for group in set(self._waiting.values()):
            members = self._live.intersection(group)
            if all(self._waiting.get(number) == group for number in members):
                for number in members:
                    del self._waiting[number]
                self.changes.notify_all()
        if self._waiting and len(self._waiting) == len(self._live):
            self._error = self._error or RuntimeError("the threads of a block wait at different barriers")
        if self._error is not None:
            self.changes.notify_all()

    def meet(self, number: int, group: range) -> None:
        """Waits for those of the group that have not returned."""
        with self.changes:
            while self._unstarted:
                self._threads.append(threading.Thread(target=self._run_thread, args=(self._unstarted.pop(),)))
                self._threads[-1].start()
            self._waiting[number] = group
            self._release()
            self.changes.wait_for(lambda: number not in self._waiting or self._error is not None)
            if self._waiting.pop(number, None) is not None:
                raise _Abandoned


class _Thread:
    def __init__(self, block: _Block, number: int) -> None:
        self.block, self.number = block, number
        self.shared_count = 0

    @property
    def warp(self) -> range:
        first = self.number - self.number % self.block.warp
        return range(first, first + self.block.warp)


def _thread() -> _Thread:
    thread: _Thread | None = getattr(_running, "thread", None)
    if thread is None:
        raise RuntimeError("this works only in a kernel that has been launched")
    return thread


def _extent(given: int | tuple[int, ...]) -> Extent:
    sizes = given if isinstance(given, tuple) else (given,)
    if not 1 <= len(sizes) <= 3 or not all(isinstance(size, int) and size >= 0 for size in sizes):
        raise ValueError(f"a grid or a block has one to three sizes that are not negative, unlike {given!r}")
    x, y, z = (*sizes, 1, 1)[:3]
    return x, y, z


def extents(grid: Any, block: Any) -> tuple[Extent, Extent]:
    grid, block = _extent(grid), _extent(block)
    if math.prod(block) > 1024:
        raise ValueError("a block has at most 1024 threads")
    return grid, block


def launch_on(
    warp: int, kernel: Callable[..., object], grid: Any, block: Any, arguments: tuple[Any, ...]
) -> None:
    grid, block = extents(grid, block)
    for z, y, x in itertools.product(*map(range, reversed(grid))):
        _Block(lambda: kernel(*arguments), (x, y, z), grid, block, warp).run()


@functools.lru_cache(maxsize=256)
def _indexed_names(code: Any) -> frozenset[str]:
    """The variables that its body subscripts, which no pointer can be."""
    import ast
    import inspect
    import textwrap

    try:
        definition: Any = ast.parse(textwrap.dedent(inspect.getsource(code))).body[0]
        nodes = [node for statement in definition.body for node in ast.walk(statement)]
    except (OSError, SyntaxError, AttributeError):
        return frozenset()
    return frozenset(getattr(node.value, "id", "") for node in nodes if isinstance(node, ast.Subscript))


def pointer_parameters(kernel: Any) -> list[tuple[str, PointsTo | None]]:
    """Each positional parameter, and what its annotation points to, unless it is used as an array."""
    code = getattr(kernel, "__code__", None)
    found = []
    for name in code.co_varnames[hasattr(kernel, "__self__") : code.co_argcount] if code else ():
        try:
            annotation = kernel.__annotations__.get(name)
            marker = pointer_marker(
                eval(annotation, kernel.__globals__) if type(annotation) is str else annotation
            )
            is_pointer = marker and code_of(marker.element) and name not in _indexed_names(code)
            found.append((name, marker if is_pointer else None))
        except Exception:
            # An annotation may name what only a type checker has.
            found.append((name, None))
    return found


def _kind(code: str, size: int) -> str:
    kinds = {"int": "bhilqn", "uint": "BHILQN", "float": "efd"}
    name = next((name for name, codes in kinds.items() if len(code) == 1 and code in codes), None)
    return f"{name}{8 * size}" if name else "bool" if code == "?" else f"items of the format {code!r}"


def as_declared(kernel: Any, arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    """An array that is given for a parameter annotated as a pointer becomes one to its start."""
    converted = list(arguments)
    for place, (value, (name, marker)) in enumerate(zip(arguments, pointer_parameters(kernel), strict=False)):
        try:
            view = memoryview(value) if marker else None
        except TypeError:
            continue
        if marker is None or view is None:
            continue
        code = code_of(marker.element)
        wanted, given = _kind(code, struct.calcsize(code)), _kind(view.format.lstrip("@=<"), view.itemsize)
        subject = f"`{name}` of `{kernel.__qualname__}` is a pointer to {wanted}"
        if given != wanted:
            raise TypeError(f"{subject}, but its argument holds {given}")
        if not view.c_contiguous:
            raise TypeError(f"{subject}, but its argument is not contiguous")
        memory = view.cast("B") if view.nbytes else bytearray()
        converted[place] = Pointer(memory, 0, marker.element, mutable=marker.mutable and not view.readonly)
    return tuple(converted)


@functools.cache
def _launcher() -> Any:
    """`hasten.gpu`, unless this is a copy of the vocabulary that stands alone."""
    if "hasten._driver" not in sys.modules or not __name__.startswith("hasten."):
        return None
    return __import__("hasten.gpu").gpu


def dispatch(
    warp: int,
    kernel: Callable[..., object],
    grid: Any,
    block: Any,
    arguments: tuple[Any, ...],
    emulate: Emulation,
    is_tiled: bool = False,
) -> None:
    if launcher := _launcher():
        launcher.launch(warp, kernel, grid, block, arguments, emulate, is_tiled)
    else:
        emulate(kernel, grid, block, as_declared(kernel, arguments))


def compiled(kernel: object) -> bool:
    """Whether its latest launch ran compiled code, on the GPU or the CPU."""
    return bool(_launcher()) and _launcher().ran_on(kernel) in ("gpu", "cpu")


def _along(extent: Extent, axis: str) -> int:
    if axis not in ("x", "y", "z"):
        raise ValueError(f"the axis must be 'x', 'y' or 'z', not {axis!r}")
    return extent["xyz".index(axis)]


def thread_id(axis: str = "x") -> int:
    number, (width, height, _) = _thread().number, _thread().block.size
    return _along((number % width, number // width % height, number // (width * height)), axis)


def block_id(axis: str = "x") -> int:
    return _along(_thread().block.place, axis)


def block_dim(axis: str = "x") -> int:
    return _along(_thread().block.size, axis)


def grid_dim(axis: str = "x") -> int:
    return _along(_thread().block.grid, axis)


def global_id(axis: str = "x") -> int:
    return block_id(axis) * block_dim(axis) + thread_id(axis)


def syncthreads() -> None:
    thread = _thread()
    thread.block.meet(thread.number, range(math.prod(thread.block.size)))


def syncwarp() -> None:
    thread = _thread()
    thread.block.meet(thread.number, thread.warp)


def _from_lane(value: Any, choose: Callable[[int], int]) -> Any:
    """A thread keeps its own value if no thread has the lane that it asks for."""
    thread = _thread()
    posted, warp = thread.block.posted, thread.warp
    posted[thread.number] = value
    syncwarp()
    source = warp.start + choose(thread.number - warp.start)
    found = posted.get(source, value) if source in warp else value
    syncwarp()
    del posted[thread.number]
    return found


def shfl(value: Any, lane: int) -> Any:
    return _from_lane(value, lambda _own: lane % _thread().block.warp)


def shfl_up(value: Any, delta: int) -> Any:
    return _from_lane(value, lambda own: own - delta)


def shfl_down(value: Any, delta: int) -> Any:
    return _from_lane(value, lambda own: own + delta)


def shfl_xor(value: Any, mask: int) -> Any:
    return _from_lane(value, lambda own: own ^ mask)


def _shared(element: object, count: int) -> Pointer:
    """The nth that any thread of a block asks for is the same memory."""
    thread = _thread()
    with thread.block.changes:
        if thread.shared_count == len(thread.block.shared):
            thread.block.shared.append(allocated(element, count))
    thread.shared_count += 1
    return thread.block.shared[thread.shared_count - 1]


def _device_alloc(element: object, count: int) -> Pointer:
    return allocated(element, count, _launcher().new_memory if _launcher() else bytearray)


shared = Subscriptable(lambda element, count: lambda: _shared(element, count))
local = Subscriptable(lambda element, count: lambda: allocated(element, count))
device_alloc = Subscriptable(lambda element: lambda count: _device_alloc(element, count))

__all__ = [
    "block_dim", "block_id", "compiled", "device_alloc", "global_id", "grid_dim", "local", "shared", "shfl",
    "shfl_down", "shfl_up", "shfl_xor", "syncthreads", "syncwarp", "thread_id",
]  # fmt: skip

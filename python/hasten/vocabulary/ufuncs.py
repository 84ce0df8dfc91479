"""`vectorize` and `guvectorize`. It also stands in for `postpyc`, so it imports nothing relatively."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

__all__ = ["guvectorize", "parse_layout_signature", "vectorize"]

_KINDS = {"b": "bool", "i": "int", "u": "uint", "f": "float", "c": "complex"}
_BUILTINS = {bool: "bool", int: "int64", float: "float64", complex: "complex128"}
_PYTHON_TYPES = {"b": "bool", "i": "int", "u": "int", "f": "float", "c": "complex"}
_NAME_LETTERS = frozenset("abcdefghijklmnopqrstuvwxyz0123456789_")
_STARRED_OR_SUSPENDS = 0x04 | 0x08 | 0x20 | 0x80 | 0x200


class Layout:
    """The names of each input's and each output's core dimensions."""

    def __init__(self, inputs: list[list[str]], outputs: list[list[str]]) -> None:
        self.inputs = inputs
        self.outputs = outputs

    def __str__(self) -> str:
        sides = (",".join(f"({','.join(names)})" for names in side) for side in (self.inputs, self.outputs))
        return "->".join(sides)


def parse_layout_signature(text: str) -> Layout:
    """Reads the likes of "(m,k),(k)->(m)"."""
    compact = "".join(text.split())
    sides = [
        [operand.split(",") if operand else [] for operand in side[1:-1].split("),(")]
        for side in compact.split("->")
    ]
    names = [name for side in sides for operand in side for name in operand]
    are_names = all(name[:1].isalpha() and set(name) <= _NAME_LETTERS for name in names)
    if len(sides) != 2 or not are_names or str(Layout(*sides)) != compact:
        raise ValueError(f'{text!r} is no layout such as "(m,k),(k)->(m)"')
    return Layout(*sides)


def _dtype_of(annotation: Any) -> str | None:
    """That of a number, or of an array's elements."""
    if isinstance(annotation, type) and annotation in _BUILTINS:
        return _BUILTINS[annotation]
    for marker in getattr(annotation, "__metadata__", ()):
        # As in "u8" or "float32".
        if (name := str(getattr(marker, "name", "")))[:1] in ("i", "u", "f"):
            return name if name[0] == "f" else _KINDS[name[0]] + name[1:]
    if isinstance(annotation, type) and annotation.__module__ == "numpy" and hasattr(annotation, "itemsize"):
        numpy = sys.modules["numpy"]
        return str(numpy.dtype(annotation).name) if issubclass(annotation, numpy.generic) else None
    if getattr(annotation, "kind", None) in _KINDS:
        return _KINDS[annotation.kind] + ("" if annotation.kind == "b" else str(8 * annotation.itemsize))
    if isinstance(getattr(annotation, "dtype", None), type):
        return _dtype_of(annotation.dtype)
    # As in `NDArray[numpy.float32]`.
    inside = getattr(annotation, "__args__", ())
    is_array = getattr(annotation, "__name__", "") in ("NDArray", "ndarray", "dtype")
    return _dtype_of(inside[-1]) if inside and is_array else None


class _Kernel:
    def __init__(self, function: Any, layout: Layout | None) -> None:
        code = getattr(function, "__code__", None)
        if (
            code is None
            or code.co_flags & _STARRED_OR_SUSPENDS
            or code.co_kwonlyargcount
            or not code.co_argcount
        ):
            raise TypeError(
                "a ufunc is made of a plain function that has parameters, and only positional ones"
            )
        names = list(code.co_varnames[: code.co_argcount])
        self.function = function
        self.layout = layout
        self.input_count = len(layout.inputs if layout else names)
        self.cores = layout.inputs + layout.outputs if layout else [[]] * (len(names) + 1)
        if layout and len(self.cores) != len(names):
            raise TypeError(f"{function.__name__} needs a parameter for each input and output of {layout}")
        self.dtypes = [self._declared(name) for name in names + ["return"] * (layout is None)]
        self.entry: Any = next((item for item in code.co_consts if type(item).__module__ == "hasten"), None)
        self.may_compile = self.entry is None

    def _declared(self, name: str) -> str:
        annotation = self.function.__annotations__.get(name)
        if isinstance(annotation, str):
            annotation = eval(annotation, self.function.__globals__)
        if (dtype := _dtype_of(annotation)) is None:
            subject = "its result" if name == "return" else repr(name)
            raise TypeError(
                f"{self.function.__name__} cannot be a ufunc: "
                f"{subject} needs an annotation that names a type of number"
            )
        return dtype

    def ufunc(self, make: Callable[..., Any]) -> Any:
        order = list(dict.fromkeys(name for core in self.cores for name in core))
        numbered = [bytes(map(order.index, core)) for core in self.cores]
        operands = tuple(zip(self.dtypes, numbered, strict=True))
        function, layout = self.function, str(self.layout) if self.layout else None
        ufunc = make(function.__name__, function.__doc__, layout, operands, self.input_count, self.loop)
        # A ufunc has had a dict since NumPy 2.2.
        getattr(ufunc, "__dict__", {}).update(
            __wrapped__=function,
            __pp_sig__=str(self.layout or Layout(self.cores[:-1], [[]])),
            as_numpy_ufunc=lambda: ufunc,
        )
        return ufunc

    def loop(self, arrays: tuple[Any, ...]) -> None:
        """prelude/ndarrays/ufunc_loops.py has its compiled twin."""
        if self.may_compile:
            self.may_compile = False
            self.entry = self._compile()
        if hasattr(self.entry, "run_loop") and self.entry.run_loop(self.function, arrays):
            return
        inputs, outputs = arrays[: self.input_count], arrays[self.input_count :]
        for index in range(len(arrays[0])):
            # A traceback may keep what the function is given, and the arrays' memory does not last.
            arguments = [array[index].copy() if array.ndim > 1 else array.item(index) for array in inputs]
            if self.layout is None:
                outputs[0][index] = self.function(*arguments)
                continue
            results = [
                (array[index] if array.ndim > 1 else array[index : index + 1]).copy() for array in outputs
            ]
            self.function(*arguments, *results)
            for array in outputs:
                array[index : index + 1] = results.pop(0)

    def _compile(self) -> object:
        if "hasten._driver" not in sys.modules or "__hasten_linker__" in self.function.__globals__:
            return None
        from hasten._jit import entry_for

        signature = [
            f"ndarray[{dtype},{len(core) or 1}]"
            if core or place >= self.input_count
            else _PYTHON_TYPES[dtype[0]]
            for place, (dtype, core) in enumerate(zip(self.dtypes, self.cores, strict=True))
        ]
        return entry_for(self.function, tuple(signature[: self.function.__code__.co_argcount]))


def _maker() -> Callable[..., Any]:
    """Hasten's own, or that of an extension which carries this module."""
    for holder in sys.modules.get("hasten._driver"), *sys.meta_path:
        if make := getattr(holder, "make_ufunc", None):
            return make  # type: ignore[no-any-return]
    raise RuntimeError("making a ufunc needs Hasten, or an extension that it has built")


def _decorate(function: Any, layout: Layout | None) -> Any:
    kernel = _Kernel(function, layout)
    # Within a module of ufuncs, they call each other as plain functions.
    if linker := function.__globals__.get("__hasten_linker__"):
        linker.ufuncs[function] = kernel.ufunc(linker.make_ufunc)
        return function
    return kernel.ufunc(_maker())


def _check_target(target: str) -> None:
    if target != "cpu":
        raise ValueError(f'the only target is "cpu", not {target!r}')


def vectorize(function: Any = None, /, *, target: str = "cpu", nopython: bool = True) -> Any:
    """Makes a ufunc of a function of numbers. Its annotations give the types, not a list of them."""
    _check_target(target)
    return _decorate(function, None) if callable(function) else lambda function: _decorate(function, None)


def guvectorize(*arguments: Any, target: str = "cpu", nopython: bool = True) -> Callable[[Any], Any]:
    """Makes a generalized ufunc of a function whose last parameters are its outputs."""
    _check_target(target)
    if not arguments or not isinstance(arguments[-1], str):
        raise TypeError('guvectorize needs a layout, as in guvectorize("(n),(n)->()")')
    layout = parse_layout_signature(arguments[-1])
    return lambda function: _decorate(function, layout)

"""Compiles and loads a kernel for each set of forms that it is launched with."""

from __future__ import annotations

import builtins
import functools
import json
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from hasten import _cuda, _extracted
from hasten._extracted import Compiled, Refused, held_by
from hasten.gpu._devices import devices
from hasten.vocabulary.directives import directives_of
from hasten.vocabulary.modules.grids import pointer_parameters
from hasten.vocabulary.modules.memory import Pointer, code_of

# The driver compiles PTX for any later device, and the oldest PTX suits the most drivers.
_DEFAULT_CAPABILITY = 75
# The two last sites of runtime/grid/grid.h.
_SITES_OF_CPU = {
    2**20 - 1: {"error": "RuntimeError", "message": "the threads of a block wait at different barriers"},
    2**20 - 2: {"error": "MemoryError", "message": ""},
}


class Variant(NamedTuple):
    compiled: Compiled
    program: _cuda.Program
    # Those of the arguments and the captures.
    forms: str
    sites: list[dict[str, Any]]


@functools.lru_cache(maxsize=64)
def _loaded(content: bytes, facts_text: str, device: int | None) -> tuple[_cuda.Program, str, list[Any]]:
    """The closures that one `def` makes often have the same code."""
    facts = json.loads(facts_text)
    arguments, sites = facts["arguments"], facts["sites"]
    fields = (
        facts["symbol"],
        bytes(argument["reads"] for argument in arguments),
        bytes(argument["writes"] for argument in arguments),
        bytes(site.get("retry", False) for site in sites),
        sum(argument["words"] for argument in arguments),
        facts.get("casts", False),
    )
    return _cuda.load(content, fields, device), " ".join(argument["form"] for argument in arguments), sites


def _form_of_capture(changing: list[object], value: object) -> str | None:
    """Numbers are built into the code, unless they have been seen to change."""
    if callable(value) or isinstance(value, ModuleType):
        return None
    form = _cuda.prepare(1, 1, (value,), Pointer, b"")[1]
    is_constant = "[" not in (form or "").replace("tuple[", "")
    return None if is_constant and not any(value is each for each in changing) else form


class Kernel:
    """It must not refer to its function, which is its weak key."""

    def __init__(self, function: FunctionType) -> None:
        self.code, self.defaults = function.__code__, function.__defaults__
        self.is_tiled = any(directive.name == "tile.kernel" for directive in directives_of(function))
        self.is_enabled = _extracted.is_enabled()
        self.declared = b"".join(
            (code_of(marker.element) + "rw"[marker.mutable]).encode() if marker else b"  "
            for _, marker in pointer_parameters(function)
        )
        # By the warp's size, the device and the arguments' forms. A str is why there can be none.
        self.variants: dict[tuple[int, int | None, str], Variant | str] = {}
        self.ran_on: str | None = None
        self._changing: dict[tuple[int, str], Any] = {}

    @property
    def place(self) -> str:
        return f"{self.code.co_filename}:{self.code.co_firstlineno}"

    def build(self, function: FunctionType, warp: int, device: int | None, forms: str) -> Variant | str:
        if isinstance(stale := self.variants.get((warp, device, forms)), Variant):
            for holder, name, value in stale.compiled.bindings:
                if held_by(holder, name) is not value:
                    self._changing[id(holder), name] = holder
        made: Variant | str
        try:
            compiled = self._compile(function, warp, device, forms)
            # The launch looks at the kernel's own defaults.
            compiled.bindings = [each for each in compiled.bindings if each[0] is not function]
            made = Variant(compiled, *_loaded(compiled.content, compiled.facts, device))
        except Refused as refusal:
            made = str(refusal)
        except RuntimeError as error:
            # Memory may be freed later, and a slow launch would hide that it ran out.
            if getattr(error, "name", "") == "CUDA_ERROR_OUT_OF_MEMORY":
                raise
            made = f"{self.place}: {error}"
        self.variants[warp, device, forms] = made
        return made

    def _compile(self, function: FunctionType, warp: int, device: int | None, forms: str) -> Compiled:
        options = {"warp": str(warp)}
        if device is not None and (capability := devices()[device].capability) < _DEFAULT_CAPABILITY:
            options["arch"] = f"sm_{capability}"

        def attempt(changing: list[object]) -> Compiled:
            offer = functools.partial(_form_of_capture, changing)
            return Compiled(
                "gpu", "cpu" if device is None else "ptx", function, forms.split(), offer, **options
            )

        if changing := [held_by(holder, name) for (_, name), holder in self._changing.copy().items()]:
            try:
                return attempt(changing)
            except Refused:
                # One of them has to be constant, such as the size of shared memory.
                pass
        return attempt([])

    def site(self, variant: Variant, number: int) -> dict[str, Any]:
        whole = {
            "file": self.code.co_filename,
            "line": self.code.co_firstlineno,
            "function": self.code.co_name,
        }
        return whole | (_SITES_OF_CPU.get(number) or variant.sites[number])


def raise_at(site: dict[str, Any]) -> None:
    """The traceback ends at the kernel's line, as the emulation's would."""
    code = compile("raise error", site["file"], "exec")
    # Each unit of code is on the first line, at no column.
    lines = b"\xe8\0" * (len(code.co_code) // 2)
    code = code.replace(
        co_name=site["function"],
        co_qualname=site["function"],
        co_firstlineno=site["line"],
        co_linetable=lines,
    )
    kind = getattr(builtins, site["error"])
    exec(code, {"error": kind(site["message"]) if site["message"] else kind()})

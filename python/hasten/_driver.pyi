from collections.abc import Callable, Iterable
from types import CodeType
from typing import Any, NoReturn, TypeAlias, TypedDict

__version__: str
# "hasten" and its aliases.
VOCABULARY_MODULES: list[str]
# The modules of POST Python, and the files under `vocabulary` that stand in for them.
POST_MODULES: dict[str, str]

def main() -> NoReturn:
    """Carries out the command in `sys.argv` and ends the process."""

def run_prebuilt(manifest: str, /) -> NoReturn:
    """What a launcher calls: `hasten run --prebuilt`, with all of `sys.argv` going to the program."""

# The rest serves the import hook, `@jit` and the cell magic. Each raises RuntimeError, with words that can
# follow "because", when Hasten cannot do its part.

# `-O`, `--compile-all` and `--stress-exits`.
Flags: TypeAlias = tuple[int | None, bool, int]
# A function's qualified name, its first line, and an annotation for each parameter.
Signature: TypeAlias = tuple[str, int, tuple[str, ...]]
# A file, the globals that it does not bind itself, and the signatures to compile, if not all functions are.
Source: TypeAlias = tuple[str, list[str], list[Signature]]
# A module's name, and the entry of `sys.path` that leads to it. With a source, a directory of its project.
Order: TypeAlias = tuple[str, str, Source | None, Flags]
# Its index for `Adopt`, its file, its code, and whether compiling it warns.
Module: TypeAlias = tuple[int, str, CodeType, bool]
# See `hasten_open` in runtime/abi.h.
Adopt: TypeAlias = Callable[[int, dict[str, Any], Callable[[CodeType], CodeType]], None]

class Switch:
    entry: object
    observes: bool

def find_ppy(name: str, directories: Iterable[object], /) -> str | None:
    """The `.ppy` file of a module or package, unless a `.py` one comes before it."""

def configuration(directory: str, /) -> tuple[list[str], list[str], bool]:
    """The `modules`, `source-roots` and `native-import` of the project around the directory."""

def digest(file: str, /) -> str:
    """Empty when there is no such file."""

def keep_source(content: bytes, /) -> str:
    """Gives a file in the cache to source that has none."""

def load_library(order: Order, /) -> tuple[dict[str, str], dict[str, Module], Adopt, str] | None:
    """The digest of each file, the modules by name, `adopt`, and the report as JSON.

    There are no modules if nothing was worth compiling. None when the named module has a syntax error.
    """

def load_prebuilt(manifest: str, /) -> tuple[dict[str, str], dict[str, Module], Adopt, str]:
    """The same for the library that `hasten build` wrote for a program's child processes."""

def carry_out_order(directory: str, /) -> None:
    """What the process that `load_library` starts does."""

def take_from_program(name: str, file: str, is_importing: bool, /) -> tuple[CodeType, bool] | None:
    """Under `hasten run`, a module that is part of the program, and whether compiling it warns."""

def code_of_program(file: str, /) -> CodeType | None:
    """Under `hasten run`, the code that a file was compiled to, if it has not changed."""

def suggest(word: str, candidates: Iterable[str], /) -> str:
    """As in "did you mean `this`?". Empty when no candidate is near."""

def note(message: str, /) -> None: ...
def counters() -> tuple[int, int, int]:
    """The counts that HASTEN_STATS would write now. It also makes sure that it is written."""

def live_bytes() -> int:
    """Collects native cycles, and gives the size of the native values that remain."""

def make_switch(observer: Callable[[Switch], bool], /) -> Switch:
    """Calls the observer after each miss while `observes` holds, and tries again if that gives True."""

def make_ufunc(
    name: str,
    doc: str | None,
    layout: str | None,
    operands: tuple[tuple[str, bytes], ...],
    input_count: int,
    loop: Callable[[tuple[Any, ...]], object],
    /,
) -> Any:
    """Each operand is a dtype, and the numbers of its core dimensions. The loop gets an array of each."""

def swap_bytes(view: memoryview, old: bytes, new: bytes, /) -> bool:
    """Atomically replaces the 1, 2, 4 or 8 bytes of the view, if they are still `old`."""

class CompiledKernel(TypedDict):
    image: bytes
    """The ELF file, the object file or the text."""
    services: list[Any]
    """By its number, the function of each RPC. The first is None, and stands for writeback."""
    objects: list[object]
    exceptions: list[type[BaseException]]
    has_result: bool
    writeback: list[tuple[Any, str | None]]
    """An owner and its field, or a list or array and None, for each value that follows the result."""

def compile_kernel(
    target: str,
    function: object,
    arguments: tuple[object, ...],
    keywords: dict[str, object],
    product: str = "elf",
    /,
) -> CompiledKernel: ...
def compile_kernel_file(target: str, path: str, product: str = "elf", /) -> CompiledKernel: ...
def symbolize_kernel(image: bytes, offset: int, /) -> list[tuple[str, int, str]]: ...
def compile_function(
    dialect: str,
    product: str,
    function_or_file: object,
    forms: tuple[str, ...],
    form_of_capture: object,
    options: tuple[tuple[str, str], ...],
    /,
) -> tuple[bytes, str, list[tuple[Any, str, object]], list[tuple[Any, str]]]: ...

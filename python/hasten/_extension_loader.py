"""Imports the modules of an extension. Each extension holds a copy, so this imports nothing of Hasten.

Python finds the extension of a top-level package or module. `create_module` turns its spec into that of the
source file, and puts in a finder that does the same for the rest of the library.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
    from importlib.util import spec_from_file_location
    from types import CodeType, ModuleType
    from typing import Any

    # runtime/cpython/extension.cpp provides these.
    def open_artifact(files: dict[str, str], /) -> Any: ...
    def processor_features() -> list[str]: ...
    def make_ufunc(*arguments: Any) -> Any: ...
    def swap_bytes(*arguments: Any) -> bool: ...
else:
    # These are loaded already, which `importlib` and `types` may not be.
    from _frozen_importlib_external import PathFinder, SourceFileLoader, spec_from_file_location

    ModuleType = type(sys)

# By module name: the file's path from the directory that holds the packages, and its content.
Sources = dict[str, tuple[str, bytes]]


class Loader(SourceFileLoader):
    """Works from the extension's copy of the source where the file is absent."""

    def __init__(self, name: str, path: str, source: bytes, library: "LibraryFinder | None" = None) -> None:
        super().__init__(name, path)
        self.source = source
        self.library = library

    def get_data(self, path: str) -> bytes:
        try:
            return super().get_data(path)
        except (FileNotFoundError, NotADirectoryError):
            if path != self.path:
                raise
            return self.source

    def get_code(self, name: str) -> "CodeType | None":
        if self.library and (code := self.library.code_for(self)):
            return code
        if self.path.endswith(".ppy"):
            # Its bytecode would be cached under the name of a `.py` file's.
            return self.source_to_code(self.get_data(self.path), self.path)
        return super().get_code(name)

    def take_over(self, module: "Any") -> None:
        module.__spec__.loader = module.__loader__ = self
        self.exec_module(module)

    def spec(self) -> "ModuleSpec":
        directory, file = os.path.split(self.path)
        inside = [directory] if file.startswith("__init__.") else None
        spec = spec_from_file_location(self.name, self.path, loader=self, submodule_search_locations=inside)
        assert spec is not None
        return spec


class VocabularyFinder:
    """Comes last in `sys.meta_path`, so it supplies `hasten` and `ppy` only where they are not installed."""

    def __init__(self, extension: str, sources: Sources) -> None:
        self.extension = extension
        self.sources = sources
        # The vocabulary looks for these two.
        self.make_ufunc = make_ufunc
        self.swap_bytes = swap_bytes

    def find_spec(
        self, name: str, path: "Sequence[str] | None", target: object = None
    ) -> "ModuleSpec | None":
        if name not in self.sources:
            return None
        place, source = self.sources[name]
        return Loader(name, os.path.join(self.extension, place), source).spec()


class LibraryFinder:
    """Comes just before Python's own search of `sys.path`, and defers to it if that finds another file."""

    # Gives what HASTEN_STATS counts. Other extensions look for this name, and so does src/driver/stats.cpp.
    hasten_counters: "Callable[[], tuple[int, int, int]] | None" = None

    def __init__(self, base: str, sources: Sources, roots: tuple[str, ...]) -> None:
        self.sources = sources
        self.roots = roots
        self.files = {name: os.path.join(base, place) for name, (place, _) in sources.items()}
        absent = {name for name, file in self.files.items() if not os.path.exists(file)}
        # A library may be shipped without its sources, but one that has lost only some has been edited.
        self.removed = absent if len(absent) < len(self.files) else set()
        self.code: dict[str, CodeType] = {}

    def find_spec(
        self, name: str, path: "Sequence[str] | None", target: object = None
    ) -> "ModuleSpec | None":
        file = self.files.get(name)
        if file is None or name in self.removed:
            return None
        directory = os.path.dirname(file)
        found = PathFinder.find_spec(name, path)
        if found is not None and found.origin is not None:
            if found.origin == file and name not in self.code:
                # Python's own loader leaves itself out of the traceback of a syntax error.
                return found
            ours = found.origin == file or (name in self.roots and os.path.dirname(found.origin) == directory)
        else:
            is_package = os.path.basename(file).startswith("__init__.")
            ours = (os.path.dirname(directory) if is_package else directory) in (path or ())
        return self.loader(name).spec() if ours else None

    def loader(self, name: str) -> Loader:
        return Loader(name, self.files[name], self.sources[name][1], self)

    def code_for(self, loader: Loader) -> "CodeType | None":
        """Native code belongs to the first namespace that runs it, so a mere borrower gets none."""
        module = sys.modules.get(loader.name)
        if module is None:
            # This is so while `python -m` looks for its module.
            return self.code.pop(loader.name, None) if sys.argv[:1] == ["-m"] else None
        # Asking a lazy module for an attribute would load it.
        spec = ModuleType.__getattribute__(module, "__spec__") if isinstance(module, ModuleType) else None
        return self.code.get(loader.name) if getattr(spec, "loader", None) is loader else None

    def open(self, compiled: tuple[str, ...]) -> None:
        # Functions are inlined across modules, so one edit outdates them all.
        for name in compiled:
            file = self.files[name]
            if name in self.removed or self.loader(name).get_data(file) != self.sources[name][1]:
                edit = "been removed" if name in self.removed else "changed"
                note(f"running as plain Python, because {file} has {edit} since it was compiled")
                return
        opened = open_artifact(self.files)
        if opened is not None:
            self.code = {row[0]: row[2] for row in opened[0] if row[2] is not None}
            self.hasten_counters = opened[1]


class Linker:
    """Runs the modules behind a module of ufuncs. They are its own, and `sys.modules` never has them."""

    hasten_counters: "Callable[[], tuple[int, int, int]] | None" = None

    def __init__(self, extension: str, description: "dict[str, Any]") -> None:
        self.sources: Sources = description["sources"]
        self.entry: str = description["entry"]
        self.files = {name: os.path.join(extension, place) for name, (place, _) in self.sources.items()}
        self.code: dict[str, CodeType] = description["packages"]
        self.modules: dict[str, ModuleType] = {}
        self.builtins = vars(sys.modules["builtins"]) | {"__import__": self.import_module}
        # `@vectorize` uses these two.
        self.ufuncs: dict[object, object] = {}
        self.make_ufunc = make_ufunc
        if sys.flags.optimize == description["optimize"] and (opened := open_artifact(self.files)):
            self.code |= {row[0]: row[2] for row in opened[0] if row[2] is not None}
            self.hasten_counters = opened[1]

    def find_spec(self, *_arguments: object) -> None:
        """It is in `sys.meta_path` only for its counters."""

    def has(self, name: str) -> bool:
        return any(f"{own}.".startswith(f"{name}.") for own in self.sources)

    def load(self, name: str) -> "ModuleType":
        outer, _, leaf = name.rpartition(".")
        package = self.load(outer) if outer else None
        if name in self.modules:
            return self.modules[name]
        if not self.has(name):
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        module = self.modules[name] = ModuleType(name)
        if name in self.sources:
            loader = Loader(name, self.files[name], self.sources[name][1])
            spec = loader.spec()
            names = {
                "__file__": loader.path,
                "__loader__": loader,
                "__spec__": spec,
                "__package__": spec.parent,
            }
            vars(module).update(names, __builtins__=self.builtins, __hasten_linker__=self)
            exec(self.code.get(name) or loader.source_to_code(loader.source, loader.path), vars(module))
        if package:
            setattr(package, leaf, module)
        return module

    def import_module(
        self, name: str, importer: "Any" = None, _locals: object = None, members: "Any" = (), level: int = 0
    ) -> "ModuleType":
        if level > 0:
            name = f"{importer['__package__'].rsplit('.', level - 1)[0]}.{name}".rstrip(".")
        if not self.has(name.partition(".")[0]):
            return __import__(name, importer, None, members)
        module = self.load(name)
        for member in members or ():
            if self.has(f"{name}.{member}") and not hasattr(module, member):
                self.load(f"{name}.{member}")
        return module if members else self.modules[name.partition(".")[0]]

    def take_over(self, module: "ModuleType") -> None:
        """Gives the extension's module the ufuncs that the entry exports."""
        names = vars(self.load(self.entry))
        self.builtins["__import__"] = __import__
        module.__doc__ = names["__doc__"]
        for name in names.get("__all__", [name for name in names if not name.startswith("_")]):
            if type(names.get(name)) is type(note) and names[name] in self.ufuncs:
                setattr(module, name, self.ufuncs[names[name]])


def note(message: str) -> None:
    if sys.stderr is not None:
        print("hasten: note:", message, file=sys.stderr)


def write_stats(file: str, process: int) -> None:
    """Sums over every extension and the import hook, since each one's handler writes the same file."""
    processes = sys.modules.get("multiprocessing.process")
    if os.getpid() != process or (processes and processes.parent_process()):
        return
    readers = {getattr(finder, "hasten_counters", None) for finder in sys.meta_path}
    measurers = {getattr(read, "__self__", None) for read in readers}
    if driver := sys.modules.get("hasten._driver"):
        # Its sums include the extensions'.
        readers, measurers = {driver.counters}, {getattr(driver, "live_bytes", None)}
    counts = [read() for read in readers if read is not None]
    names = "native_entries", "python_fallbacks", "guard_exits"
    fields = [f'"{name}": {sum(each[i] for each in counts)}' for i, name in enumerate(names)]
    fields.append(f'"native_live_bytes": {sum(measure() for measure in measurers if measure)}')
    with open(file, "w") as stream:
        print("{" + ", ".join(fields) + "}", file=stream)


def check_processor(spec: "ModuleSpec", needed: tuple[str, ...]) -> None:
    present = processor_features() if needed else []
    missing = ", ".join(feature for feature in needed if feature not in present)
    if missing:
        message = f"Hasten compiled {spec.name} with --host-cpu, and this processor lacks {missing}"
        raise ImportError(message, name=spec.name, path=spec.origin)


def create_module(spec: "ModuleSpec", description: "dict[str, Any]") -> "ModuleType":
    check_processor(spec, description["cpu_features"])
    sources, roots = description["sources"], description["roots"]
    extension = spec.origin or ""
    if description["vocabulary"]:
        sys.meta_path.append(VocabularyFinder(extension, description["vocabulary"]))

    if file := os.environ.get("HASTEN_STATS"):
        import atexit

        atexit.register(write_stats, os.path.abspath(file), os.getpid())

    if "entry" in description:
        linker = Linker(extension, description)
        sys.meta_path.append(linker)
        vars(spec).update(hasten_loader=linker)
        return ModuleType(spec.name)

    if spec.name in roots:
        base = extension
        for _ in sources[spec.name][0].split("/"):
            base = os.path.dirname(base)
        finder = LibraryFinder(base, sources, roots)
        if spec.name in finder.removed:
            message = f"{finder.files[spec.name]} has been removed since it was compiled into {extension}"
            raise ModuleNotFoundError(message, name=spec.name, path=extension)
        # `python -O` wants other code than was compiled.
        if sys.flags.optimize == description["optimize"]:
            finder.open(description["compiled"])
        others: list[object] = list(sys.meta_path)
        sys.meta_path.insert(others.index(PathFinder) if PathFinder in others else len(others), finder)
        loader = finder.loader(spec.name)
    else:
        # Python has matched the last part of the name, as it does when a package is vendored.
        name = next(root for root in roots if root.rpartition(".")[2] == spec.name.rpartition(".")[2])
        note(f"running {spec.name} as plain Python, because it was compiled under the name {name}")
        place, source = sources[name]
        loader = Loader(spec.name, os.path.join(os.path.dirname(extension), os.path.basename(place)), source)

    vars(spec).update(vars(loader.spec()), loader_state=spec.loader_state, hasten_loader=loader)
    return ModuleType(spec.name)

"""The import hook's finder, and the functions that control it.

Every run imports this module, so it imports nothing that Python has not loaded, and leaves the serving to
`hasten._libraries`.
"""

import sys

from hasten import _driver

TYPE_CHECKING = False
if TYPE_CHECKING:
    import _imp
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec, SourceFileLoader
    from importlib.util import spec_from_file_location
    from os import PathLike
    from types import CodeType, ModuleType
    from typing import Any

    # Names to serve, import roots, `native_import`, flags, and whether the main module is compiled.
    Settings = tuple[list[str], list[str], bool | None, _driver.Flags, bool]
else:
    import _imp
    from _frozen_importlib_external import SourceFileLoader, spec_from_file_location

__all__ = [
    "AmbiguousModuleWarning",
    "PPyAmbiguousModuleWarning",
    "add_import_root",
    "import_roots",
    "install",
    "is_installed",
    "load_ipython_extension",
    "native_import",
    "native_imports",
    "uninstall",
]


# `multiprocessing` imports this just after it has made its `current_process()`.
_FOLLOWS_PROCESS = "multiprocessing.reduction"


class AmbiguousModuleWarning(UserWarning):
    """A module has both a `.ppy` and a `.py` file."""


PPyAmbiguousModuleWarning = AmbiguousModuleWarning


class Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, library: str) -> None:
        super().__init__(name, path)
        # The module or package that this one is compiled with.
        self.library = library

    def get_code(self, name: str) -> "CodeType | None":
        # `runpy` and `pkgutil` ask too, for a namespace that is not the module's. A lazy one must not wake.
        module = sys.modules.get(self.name)
        namespace = type(sys).__getattribute__(module, "__dict__") if isinstance(module, type(sys)) else {}
        is_importing = getattr(namespace.get("__spec__"), "loader", None) is self
        compiled = _driver.take_from_program(self.name, self.path, is_importing)
        if compiled is None and is_importing:
            from hasten._libraries import serve

            compiled = serve(self.name, self.path, self.library, namespace)
        if compiled is not None and not compiled[1]:
            return compiled[0]
        try:
            # The bytecode of a `.ppy` file would be cached under the name of a `.py` file's.
            if self.path.endswith(".ppy"):
                plain: CodeType | None = self.source_to_code(self.get_data(self.path), self.path)
            else:
                plain = super().get_code(name)
        except Exception as error:
            # Python hides its import system's frames from a syntax error only if none of ours is among them.
            error.__traceback__ = error.__traceback__ and error.__traceback__.tb_next
            raise
        return plain if compiled is None else compiled[0]


class Finder:
    def __init__(self) -> None:
        self.names: set[str] = set()
        # Those of the names that an import has found.
        self.found: set[str] = set()
        self.roots: list[str] = []
        # What `native_import` has been told, which overrides the configuration.
        self.is_native: bool | None = None
        # `hasten test --backend pytest` passes its own on.
        self.flags: _driver.Flags = (None, False, 0)
        self._directories_read: set[str] = set()
        self._problems: set[str] = set()

    def find_spec(
        self, name: str, path: "Sequence[str] | None", target: "ModuleType | None" = None
    ) -> "ModuleSpec | None":
        # Hasten's own modules, among them those that serve an alias, are none of the hook's business. Under
        # `-X lazy_imports=all`, even `_driver` may be one that is yet to be imported.
        if name == "hasten" or name.startswith(("hasten._", "hasten.vocabulary")):
            return None
        if name.partition(".")[0] in _driver.VOCABULARY_MODULES:
            from hasten._aliases import find_alias

            spec = find_alias(name, lambda: self._ask_the_others(name, path, target))
            if spec is not None or name.startswith("hasten."):
                return spec
        if name.partition(".")[0] in _driver.POST_MODULES:
            from hasten._aliases import find_post_module

            if spec := find_post_module(name, lambda: self._ask_the_others(name, path, target)):
                return spec
        if path is None and (_imp.is_builtin(name) or _imp.is_frozen(name)):
            return None
        if name == _FOLLOWS_PROCESS:
            bequeath()
        self._read_configuration()
        library = self.library_of(name)
        try:
            file = _driver.find_ppy(
                name.rpartition(".")[2], [*sys.path, *self.roots] if path is None else path
            )
        except RuntimeError:
            # No file has such a name, or the working directory has gone.
            return None
        if file is not None:
            spec = self._ppy_spec(name, file, library or name)
        else:
            spec = self._ask_the_others(name, path, target) if library else None
        if spec is None or library is None:
            return spec
        if name in self.names:
            self.found.add(name)
        # Any other loader, such as pytest's, has its own idea of what the source means.
        if type(spec.loader) is SourceFileLoader:
            spec.loader = Loader(name, spec.loader.path, library)
        return spec

    def _ppy_spec(self, name: str, file: str, library: str) -> "ModuleSpec | None":
        if _driver.digest(hidden := file.removesuffix("ppy") + "py"):
            import warnings

            warnings.warn_explicit(f"{file} is imported, and not {hidden}", AmbiguousModuleWarning, file, 1)
        directory, _, leaf = file.rpartition("/")
        inside = [directory] if leaf == "__init__.ppy" else None
        if inside:
            self.names.add(name)
        loader = Loader(name, file, library)
        return spec_from_file_location(name, file, loader=loader, submodule_search_locations=inside)

    def _ask_the_others(
        self, name: str, path: "Sequence[str] | None", target: "ModuleType | None"
    ) -> "ModuleSpec | None":
        finders: list[Any] = list(sys.meta_path)
        for finder in finders[finders.index(self) + 1 :] if self in finders else ():
            spec: ModuleSpec | None = getattr(finder, "find_spec", lambda *_: None)(name, path, target)
            if spec is not None:
                return spec
        return None

    def library_of(self, name: str) -> str | None:
        """The outermost name that covers the module."""
        return min((each for each in self.names if f"{name}.".startswith(f"{each}.")), key=len, default=None)

    def _read_configuration(self) -> None:
        """That of the projects around the working directory and the entries of `sys.path`."""
        installed = (f"{sys.prefix}/lib", f"{sys.base_prefix}/lib")
        for directory in ("", *sys.path):
            if not isinstance(directory, str) or directory in self._directories_read:
                continue
            self._directories_read.add(directory)
            if directory.startswith(installed):
                continue
            try:
                self.names.update(_driver.configuration(directory)[0])
            except RuntimeError as problem:
                self.note_once(f"the configuration is not used, because of {problem}", str(problem))

    def note_once(self, message: str, cause: str) -> None:
        if cause not in self._problems:
            self._problems.add(cause)
            _driver.note(message)


finder = Finder()


class Bequest:
    """Has a process that `multiprocessing` spawns compile what its parent does.

    Each `Process` takes along a copy of its parent's `_config`. The child unpickles that after it has
    imported the main module, and before it looks for its target.
    """

    def __init__(self, settings: "Settings | str | None") -> None:
        # A text is the manifest of a prebuilt run. None stands for what the hook has when the child starts.
        self.settings = settings

    def __reduce__(self) -> tuple[object, tuple[object, ...]]:
        import os
        from multiprocessing.spawn import get_executable

        settings = self.settings
        if settings is None and is_installed():
            settings = sorted(finder.names), finder.roots, finder.is_native, finder.flags, False
        # Another interpreter need not have Hasten.
        if settings is None or os.fsdecode(get_executable() or "") != sys.executable:
            return type(None), ()
        # Under `hasten run` the package is not in `sys.modules`, so its functions cannot be pickled.
        return eval, ("__import__('hasten._children')._children.arrive(settings)", {"settings": settings})


def bequeath(settings: "Settings | str | None" = None) -> None:
    config = sys.modules["multiprocessing.process"].current_process()._config
    config["hasten.hook" if settings is None else "hasten.program"] = Bequest(settings)


def install(*names: str) -> None:
    """Puts the hook in, and has it also serve these `.py` modules, each package with its submodules.

    Those that are imported already are not run again: their functions get native code where they are.
    """
    if names:
        from hasten import _names

        for name in names:
            _names.check(name)
        for name in names:
            _names.expect(name)
    add_names(names)


def add_names(names: "Sequence[str]") -> None:
    """`install`, for names that no user has typed."""
    finder.names.update(names)
    if not is_installed():
        sys.meta_path.insert(0, finder)
    if _FOLLOWS_PROCESS in sys.modules:
        bequeath()
    for name in names:
        if name in sys.modules:
            from hasten._libraries import take_over

            take_over(finder.library_of(name) or name)


def uninstall() -> None:
    """Takes the hook out. What it has imported stays as it is."""
    if is_installed():
        sys.meta_path.remove(finder)


def is_installed() -> bool:
    return any(each is finder for each in sys.meta_path)


def add_import_root(directory: "str | PathLike[str]") -> None:
    """Has top-level `.ppy` modules looked for there too, after `sys.path`."""
    import os

    if (root := os.path.abspath(directory)) not in finder.roots:
        finder.roots.append(root)


def import_roots() -> tuple[str, ...]:
    return tuple(finder.roots)


def native_import(enabled: bool | None = None) -> bool:
    """Switches compiling on or off for what follows, and says whether it is on."""
    from hasten._libraries import is_native

    if enabled is not None:
        finder.is_native = bool(enabled)
    return is_native("")


def native_imports() -> dict[str, tuple[str, ...]]:
    """For each module that the hook has served compiled, the qualified names of its compiled functions."""
    from hasten._libraries import compiled_functions

    return compiled_functions()


def load_ipython_extension(shell: "Any") -> None:
    """What `%load_ext hasten` calls."""
    from hasten._ipython import register

    register(shell)

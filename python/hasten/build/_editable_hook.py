"""Hasten's build backend copies this into an editable install, as a package with the vocabulary inside.

Python runs it at every start, so it loads Hasten only when one of the project's modules is first imported.
Without Hasten they run as plain Python.
"""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import FileFinder, ModuleSpec, PathFinder, SourceFileLoader
    from types import CodeType
else:
    from _frozen_importlib_external import FileFinder, PathFinder, SourceFileLoader


class PpyLoader(SourceFileLoader):
    def get_code(self, name: str) -> "CodeType":
        # Its bytecode would be cached under the name of a `.py` file's.
        return self.source_to_code(self.get_data(self.path), self.path)


class PpyFinder:
    def __init__(self, packages: set[str]) -> None:
        self.packages = packages

    def find_spec(
        self, name: str, path: "Sequence[str] | None" = None, target: object = None
    ) -> "ModuleSpec | None":
        if name.partition(".")[0] not in self.packages:
            return None
        for entry in sys.path if path is None else path:
            spec = FileFinder(entry, (PpyLoader, [".ppy"]), (SourceFileLoader, [".py"])).find_spec(name)
            if spec is not None and spec.loader is not None:
                return spec if isinstance(spec.loader, PpyLoader) else None
        return None


class VocabularyFinder:
    """Comes last in `sys.meta_path`, so it supplies `hasten` and `ppy` only where they are not installed."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> "ModuleSpec | None":
        return (
            PathFinder.find_spec(name, [__file__.rpartition("/")[0]]) if name in ("hasten", "ppy") else None
        )


class Trigger:
    def __init__(self, modules: list[str]) -> None:
        self.modules = modules
        self.waiting_for = {name.partition(".")[0] for name in modules}

    def find_spec(self, name: str, path: object = None, target: object = None) -> "ModuleSpec | None":
        if name not in self.waiting_for:
            return None
        packages, self.waiting_for = self.waiting_for, set()
        from importlib.util import find_spec

        if "hasten" not in sys.modules and find_spec("hasten") is None:
            sys.meta_path.append(VocabularyFinder())
        import hasten

        if hasattr(hasten, "is_installed"):
            hasten.install(*self.modules)
        else:
            sys.meta_path.insert(0, PpyFinder(packages))
        return find_spec(name)


def serve(modules: list[str]) -> None:
    sys.meta_path.insert(0, Trigger(modules))

"""Serves `ppy` as `hasten`, and the vocabulary's modules under both, as in `import ppy.cuda`.

Also serves the modules of POST Python where they are not installed.
"""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from importlib.machinery import ModuleSpec
    from types import ModuleType
else:
    from _frozen_importlib import ModuleSpec


class _Loader:
    """Has the import give a module that exists already, and leaves that one's own name and spec alone."""

    def __init__(self, module: object) -> None:
        self._module = module

    def create_module(self, _spec: ModuleSpec) -> None:
        return None

    def exec_module(self, placeholder: "ModuleType") -> None:
        modules: dict[str, object] = sys.modules  # type: ignore[assignment]
        modules[placeholder.__name__] = self._module


def _is_installed(spec: ModuleSpec) -> bool:
    places = [spec.origin] if spec.origin else list(spec.submodule_search_locations or ())
    return all("/site-packages/" in place or "/dist-packages/" in place for place in places)


def find_alias(name: str, find_otherwise: "Callable[[], ModuleSpec | None]") -> ModuleSpec | None:
    """`name` starts with one of the vocabulary's names."""
    import hasten
    from hasten.vocabulary import DIRECTIVES_WITH_MEMBERS, HOMES

    top, _, member = name.partition(".")
    loader: object
    if not member:
        other = find_otherwise()
        if other is not None and not _is_installed(other):
            return None
        loader = _Loader(hasten)
    elif sys.modules.get(top) is hasten and (
        HOMES.get(member) == "modules" or member in DIRECTIVES_WITH_MEMBERS
    ):
        loader = _Loader(getattr(hasten, member))
    else:
        return None
    return ModuleSpec(name, loader)  # type: ignore[arg-type]


def find_post_module(name: str, find_otherwise: "Callable[[], ModuleSpec | None]") -> ModuleSpec | None:
    """The real ones come first, since their ufuncs are no `numpy.ufunc`s and a program can tell."""
    from _frozen_importlib_external import spec_from_file_location  # type: ignore[import-not-found,unused-ignore]

    from hasten import _driver

    home = __path__[0].rpartition("/")[0]
    if "." in name and not getattr(sys.modules.get("postpyc"), "__file__", "").startswith(home):
        return None
    if name == "postpyc.build":
        return ModuleSpec(name, _Loader(__import__("hasten.build").build))  # type: ignore[arg-type]
    if name not in _driver.POST_MODULES or find_otherwise() is not None:
        return None
    file = f"{home}/vocabulary/{_driver.POST_MODULES[name]}"
    return spec_from_file_location(name, file, submodule_search_locations=[] if name == "postpyc" else None)

"""Has the import hook serve an application that uvicorn knows only by a string, and the reloader see `.ppy`.

The hook's names reach uvicorn's worker processes as they do any child of `multiprocessing`.
"""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any


class _Watch:
    """Adapts uvicorn just after the program has imported it, which it may never do."""

    def find_spec(
        self, name: str, path: "Sequence[str] | None", target: "ModuleType | None" = None
    ) -> "ModuleSpec | None":
        # The package imports this after `uvicorn.config`.
        if name == "uvicorn.main":
            from hasten.plugins.uvicorn.configs import adapt

            adapt(sys.modules["uvicorn.config"].Config)
        return None


def start(_directory: str) -> None:
    watch: Any = _Watch()
    sys.meta_path.insert(0, watch)

"""Makes an editable install compile its modules through the import hook, so that no edit is served stale."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import hasten
from hasten.build._wheel import Wheel


def add_hook(wheel: Wheel, modules: Sequence[str]) -> None:
    own = Path(hasten.__file__).parent
    hook = wheel.directory / f"_hasten_editable_{wheel.distribution}"
    shutil.copytree(
        own / "vocabulary", hook / "hasten/vocabulary", ignore=shutil.ignore_patterns("__pycache__")
    )
    shutil.copyfile(own / "build/_editable_hook.py", hook / "__init__.py")
    shutil.copyfile(own / "_stand_in.py", hook / "hasten/__init__.py")
    shutil.copyfile(own / "_stand_in.py", hook / "ppy.py")
    hook.with_suffix(".pth").write_text(f"import {hook.name}; {hook.name}.serve({list(modules)!a})\n")

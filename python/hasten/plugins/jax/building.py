"""Has another process import the project, and export its functions."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from pathlib import Path

import hasten

from .running import DIRECTORY


def _may_export(file: str) -> bool:
    source = Path(file).read_bytes()
    return (b"jax" in source or b"jit" in source) and (
        b"Tensor" in source or b"Shape" in source or b".jax" in source
    )


def build(modules: dict[str, str], search_path: list[str], output: str) -> None:
    chosen = {name: file for name, file in modules.items() if _may_export(file)}
    if not chosen:
        return
    order = {
        "modules": chosen,
        "path": search_path,
        "directory": os.path.join(os.path.abspath(output), DIRECTORY),
    }
    start = (
        "import sys; sys.path.append(sys.argv.pop()); from hasten.plugins.jax.exporting import main; main()"
    )
    done = subprocess.run(
        [sys.executable, "-P", "-B", "-c", start, json.dumps(order), os.path.dirname(hasten.__path__[0])],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        env=os.environ | {"HASTEN_IMPORT": "python"},
        check=False,
    )
    if done.returncode != 0:
        raise RuntimeError(
            f"importing the project, to export its JAX functions, ended with status {done.returncode}"
        )

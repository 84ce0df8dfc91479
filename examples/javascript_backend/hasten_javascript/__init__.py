"""A backend for Hasten that writes a JavaScript module. An int is a BigInt, so results are Python's."""

import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from hasten.backends import Backend, Context, Format, Pass, Toolchain, Unsupported
from hasten.backends.ir import Block, Program

from .module import RUNTIME, module_text, refusals


def drop_counts(program: Program, context: Context) -> str:
    """JavaScript collects its own garbage."""

    def cleaned(block: Block) -> Block:
        dropped = ("retain", "release", "pin", "pins.release")
        return replace(block, instructions=tuple(each for each in block.instructions if each.op not in dropped))

    return program.rewritten({function: map(cleaned, function.blocks) for function in program.functions})


class JavaScript(Backend):
    api_version = 1
    formats = (Format("js", ".mjs"),)
    forms = ("executable", "library")
    defaults = {"recursion-limit": 1000}

    def __init__(self, settings: Mapping[str, Any]) -> None:
        super().__init__(settings)
        if settings["recursion-limit"] < 1:
            raise ValueError("`recursion-limit` must be positive")

    def toolchain(self) -> Toolchain:
        return Toolchain(True, f"none needed; {shutil.which('node') or 'Node.js'} runs what it writes")

    def fingerprint(self) -> str:
        return RUNTIME.read_text()

    def passes(self) -> Sequence[Pass]:
        return [drop_counts]

    def validate(self, program: Program, context: Context) -> Iterable[Unsupported]:
        return refusals(program)

    def emit(self, program: Program, format: Format, context: Context) -> str:
        return module_text(program, self.settings["recursion-limit"])

    def build(self, program: Program, directory: Path, context: Context) -> Sequence[str]:
        file = directory / f"{program.name}.mjs"
        file.write_text(self.emit(program, self.formats[0], context))
        return [f"run it with `node {file.name}`"] if program.form == "executable" else []

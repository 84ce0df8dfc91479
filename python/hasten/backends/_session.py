"""One use of an installed backend. src/driver/installed_backend.cpp takes it through the steps."""

import contextlib
import hashlib
import os
import sys
import traceback
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from . import Backend, Context, Format, Pass, Unsupported
from ._reader import read_program
from .ir import Callee, Function, Instruction, Program

FORM_FLAGS = {"executable": "--standalone", "library": "--library", "hosted": "--python-extension"}
_MOST_REFUSALS_SHOWN = 10


class Problem(Exception):
    """Ends the command. `details` are errors to print first. If `unknown` is near one of the `known` names, a
    suggestion takes the place of `advice`."""

    def __init__(
        self,
        message: str,
        advice: str = "",
        *,
        details: Sequence[str] = (),
        unknown: str = "",
        known: Iterable[str] = (),
    ) -> None:
        self.message, self.advice, self.details = message, advice, details
        self.unknown, self.known = unknown, list(known)


@contextlib.contextmanager
def foreign_code(failure: str) -> Iterator[None]:
    """Keeps what a backend prints out of the output, and turns what it raises into one line."""
    try:
        with contextlib.redirect_stdout(sys.stderr):
            yield
    except (Problem, Unsupported):
        raise
    except (Exception, SystemExit) as error:
        frames = [
            frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith("<")
        ]
        place = f" ({_shown(frames[-1].filename)}:{frames[-1].lineno})" if frames else ""
        raise Problem(f"{failure}: {type(error).__name__}: {error}{place}") from None


def digest(*fields: object) -> str:
    return hashlib.sha256(ascii(fields).encode()).hexdigest()


def _shown(file: str) -> str:
    return file.removeprefix(os.path.join(os.getcwd(), ""))


def _source_line(program: Program, where: Instruction | Function | None) -> str | None:
    """As "FILE:LINE". Code of the prelude is traced to the user's call of it."""
    places: dict[Instruction | Function, tuple[Function, int]] = {}
    callers: dict[int, list[Instruction | Function]] = {}
    for function in program.functions:
        places[function] = function, (line := function.line)
        if function.general is not None:
            callers.setdefault(function.general, []).append(function)
        for instruction in function.instructions():
            places[instruction] = (
                function,
                (line := instruction.location.line if instruction.location else line),
            )
            if instruction.immediates and isinstance(callee := instruction.immediates[0], Callee):
                callers.setdefault(callee.index, []).append(instruction)
    trail = [where] if where in places else []
    for step in trail:
        function, line = places[step]
        if function.file and not function.is_prelude:
            return f"{_shown(function.file)}:{line}"
        trail += callers.pop(function.index, ())
    return None


class Session:
    program: Program
    context: Context

    def __init__(self, name: str, backend: Backend, fingerprint: str, format: Format | None = None) -> None:
        self.name, self._backend, self._fingerprint, self._format = name, backend, fingerprint, format
        self.extension, self.is_binary = (format.extension, format.binary) if format else ("", False)
        self.default_form = backend.forms[0]
        self.options = [*(FORM_FLAGS[form] for form in backend.forms), *backend.options]

    @contextlib.contextmanager
    def _calling(self, what: str) -> Iterator[None]:
        try:
            with foreign_code(f"{what} of the backend `{self.name}` failed"):
                yield
        except Unsupported as refusal:
            raise self._refused([refusal]) from None

    def _refused(self, refusals: Sequence[Unsupported]) -> Problem:
        if not hasattr(self, "context"):
            return Problem(f"the backend `{self.name}` cannot be used: {refusals[0]}")
        lines: dict[str, None] = {}
        for refusal in refusals:
            # A general body repeats its fast one, with fewer locations.
            is_vague = isinstance(refusal.where, Instruction) and not refusal.where.location
            if is_vague and any(line.endswith(f": {refusal}") for line in lines):
                continue
            lines[f"{_source_line(self.program, refusal.where) or self.context.source}: {refusal}"] = None
            if len(lines) == _MOST_REFUSALS_SHOWN:
                break
        return Problem(f"the backend `{self.name}` cannot take {self.context.source}", details=list(lines))

    def require_toolchain(self) -> None:
        with self._calling("`toolchain`"):
            toolchain = self._backend.toolchain()
            if not toolchain.available:
                raise Problem(f"the toolchain of the backend `{self.name}` is missing: {toolchain.detail}")

    def start(self, view: bytes, source: str, opt_level: int, target: str, host_cpu: bool) -> None:
        self.take(view)
        settings = sorted(self._backend.settings.items())
        identity = digest(self.program.text, self._fingerprint, settings, opt_level, target, host_cpu)
        self.context = Context(source, opt_level, target or None, host_cpu, identity)
        if self.program.form not in self._backend.forms:
            raise Problem(
                f"{source} is in the form `{self.program.form}`, which `{self.name}` does not take",
                f"emit it with `{FORM_FLAGS[self.default_form]}`",
            )

    def take(self, view: bytes) -> None:
        self.program = read_program(view)

    def passes(self) -> list[tuple[str, Pass]]:
        with self._calling("`passes`"):
            return [(getattr(each, "__name__", type(each).__name__), each) for each in self._backend.passes()]

    def run_pass(self, name: str, function: Pass) -> str:
        with self._calling(f"the pass `{name}`"):
            text: object = function(self.program, self.context)
        if not isinstance(text, str):
            raise Problem(
                f"the pass `{name}` of the backend `{self.name}` gave {type(text).__name__}, not text"
            )
        return text

    def validate(self) -> None:
        with self._calling("`validate`"):
            if refusals := list(self._backend.validate(self.program, self.context) or ()):
                raise self._refused(refusals)

    def emit(self) -> bytes:
        assert self._format
        with self._calling("`emit`"):
            content = self._backend.emit(self.program, self._format, self.context)
            if not isinstance(content, wanted := bytes if self.is_binary else str):
                raise Problem(
                    f"the backend `{self.name}` gave {type(content).__name__} for the format "
                    f"`{self._format.name}`, which takes {wanted.__name__}"
                )
            return content.encode() if isinstance(content, str) else content

    def build(self, directory: str) -> list[str]:
        with self._calling("`build`"):
            return [
                str(note) for note in self._backend.build(self.program, Path(directory), self.context) or ()
            ]

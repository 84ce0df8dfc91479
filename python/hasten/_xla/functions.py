"""Compiles a function for each set of dtypes and shapes that it is called with."""

from __future__ import annotations

import inspect
import json
from types import FunctionType
from typing import Any

from hasten._extracted import Compiled, Refused, is_enabled, note_refusal

from .pjrt import Device, device
from .values import NoForm, assemble, form_of, form_of_capture

_MOST_PROGRAMS = 64

Forms = tuple[str, ...]


class _Program:
    def __init__(self, compiled: Compiled, target: Device) -> None:
        self.compiled = compiled
        self.capture_forms = [form_of_capture(each) for each in compiled.captured()]
        self.layout: list[str] = json.loads(compiled.facts)[0].split()
        self.is_checked = self.layout[0] == "checked"
        del self.layout[: self.is_checked]
        self.executable = target.load(compiled.content)

    def is_current(self) -> bool:
        return self.compiled.is_current() and self.capture_forms == [
            form_of_capture(each) for each in self.compiled.captured()
        ]


def _forms(arguments: tuple[object, ...], fixed: frozenset[int], leaves: list[object]) -> Forms:
    return tuple([form_of(each, leaves, index in fixed) for index, each in enumerate(arguments)])


class Programs:
    """Those of one function."""

    def __init__(self, function: FunctionType) -> None:
        self._function = function
        self._device = device() if is_enabled() else None
        # By the plain forms: the arguments whose ints are constants, since they decide a shape.
        self._fixed: dict[Forms, frozenset[int]] = {}
        self._programs: dict[Forms, _Program | None] = {}
        self._count = 0

    def call(self, arguments: tuple[object, ...], keywords: dict[str, object]) -> Any:
        """NotImplemented if Python has to run it."""
        if self._device is None:
            return NotImplemented
        leaves: list[object] = []
        try:
            if keywords:
                arguments = self._positional(arguments, keywords)
            program = self._program(self._device, arguments, _forms(arguments, frozenset(), leaves))
        except NoForm as problem:
            return self._note(f"XLA cannot take {problem}")
        except (OverflowError, _Mismatch):
            return NotImplemented
        if program is None:
            return NotImplemented
        for each in program.compiled.captured():
            form_of(each, leaves)
        try:
            results = self._device.run(program.executable, leaves)
        except RuntimeError as problem:
            return self._note(f"XLA failed: {problem}")
        if program.is_checked and not results[-1]:
            return NotImplemented
        return assemble(iter(program.layout), iter(results), leaves, [])

    def _note(self, cause: str) -> Any:
        code = self._function.__code__
        note_refusal(self._function, Refused(f"{code.co_filename}:{code.co_firstlineno}: {cause}"))
        return NotImplemented

    def _positional(self, arguments: tuple[object, ...], keywords: dict[str, object]) -> tuple[object, ...]:
        try:
            bound = inspect.signature(self._function, follow_wrapped=False).bind(*arguments, **keywords)
        except TypeError:
            raise _Mismatch from None
        bound.apply_defaults()
        if named := keywords.keys() & bound.kwargs.keys():
            raise NoForm(f"`{min(named)}` as a keyword")
        return bound.args

    def _program(self, target: Device, arguments: tuple[object, ...], plain: Forms) -> _Program | None:
        fixed = self._fixed.get(plain)
        forms = _forms(arguments, fixed, []) if fixed else plain
        if forms in self._programs and ((known := self._programs[forms]) is None or known.is_current()):
            return known
        if self._count >= _MOST_PROGRAMS:
            self._note(f"it has been compiled {_MOST_PROGRAMS} times, for other shapes or constants")
            return None
        self._count += 1
        program = None
        try:
            program = _Program(self._compile(arguments, plain), target)
        except Refused as problem:
            note_refusal(self._function, problem)
        except RuntimeError as problem:
            self._note(f"XLA failed: {problem}")
        self._programs[_forms(arguments, self._fixed.get(plain, frozenset()), [])] = program
        return program

    def _compile(self, arguments: tuple[object, ...], plain: Forms) -> Compiled:
        """Fixes more of the ints only if it has to, and then as few as will do."""

        def attempt(chosen: frozenset[int]) -> Compiled:
            return Compiled(
                "xla", "stablehlo", self._function, _forms(arguments, chosen, []), form_of_capture
            )

        fixed = self._fixed.get(plain, frozenset())
        others = {
            index for index, each in enumerate(arguments) if form_of(each, [], True) != form_of(each, [])
        } - fixed
        try:
            return attempt(fixed)
        except Refused as problem:
            if not others:
                raise
            first_cause = str(problem)
        fixed |= others
        try:
            compiled = attempt(fixed)
        except Refused as problem:
            # If the values have made a difference, others may do better.
            if str(problem) != first_cause:
                self._fixed[plain] = fixed
            raise
        for index in sorted(others) if len(others) > 1 else ():
            try:
                compiled = attempt(fixed - {index})
                fixed -= {index}
            except Refused:
                continue
        self._fixed[plain] = fixed
        return compiled


class _Mismatch(Exception):
    """The arguments do not fit the parameters, which Python will say."""

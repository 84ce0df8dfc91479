"""Text that comes from CPython: input, files and matches. A test gives it its type back."""

from typing import Any

from .primitives import fallback_on_deep_copies, model, probe


@model("builtins.input")
def builtin_input(*_prompt: Any) -> Any:
    # It is whatever `sys.stdin.readline` gives, which need not be a str.
    return probe(fallback_on_deep_copies(), "str")


@model("object.read.__returned__", "object.readline.__returned__", "object.read_text.__returned__")
@model("object.getvalue.__returned__", "object.group.__returned__", "object.sub.__returned__")
@model("object.decode.__returned__")
def likely_text(result: Any) -> Any:
    return probe(result, "str")

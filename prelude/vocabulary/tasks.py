"""The tasks of `hasten.aio` without CPython. runtime/libc/tasks.cpp is the scheduler."""

from typing import Any

from ..primitives import (
    fallback,
    fields,
    is_a,
    model,
    new_native,
    primitive,
    python_version,
    require,
    reraise,
    runtime,
    value_record,
)
from ..runtime import I64, Object


@primitive
def set_new_task(task: Any) -> None:
    """What `standalone.task.__run__` is given when the next task starts."""


@primitive
def finish_coroutine(coroutine: Any, first: Any) -> Any:
    """Calls `first`, awaits the coroutine and keeps its result. Gives None, or the exception of either."""


@primitive
def coroutine_result(coroutine: Any) -> Any:
    """What that has kept."""


@runtime("hasten_start_task", "fails", "native")
def start_task(is_first: bool) -> I64: ...


@runtime("hasten_is_new_task")
def is_new_task() -> bool: ...


@runtime("hasten_wait_for_turn", "fails", "native")
def wait_for_turn() -> None: ...


@runtime("hasten_wait_for_time", "fails", "native")
def wait_for_time(seconds: float) -> None: ...


@runtime("hasten_wait_for_task", "fails", "native")
def wait_for_task(task: I64) -> None: ...


@runtime("hasten_run_tasks", "fails", "native")
def run_tasks() -> None: ...


@runtime("hasten_note_failure")
def note_failure(error: Object) -> None: ...


@runtime("hasten_claim_failure")
def claim_failure(error: Object) -> None: ...


def new_task(coroutine: Any, is_first: bool) -> Any:
    task = new_native("handle", "task")
    task.coroutine, task.is_done, task.error, task.number = coroutine, False, None, 0
    set_new_task(task)
    task.number = start_task(is_first)
    return value_record("spawned", task, coroutine)


@model("standalone.task.__run__")
def run_task(task: Any) -> None:
    error = finish_coroutine(task.coroutine, wait_for_turn)
    task.error, task.is_done = error, True
    if error is not None:
        note_failure(error)


def outcome_of_task(spawned: Any) -> Any:
    task, coroutine = fields(spawned)
    error = task.error
    if error is not None:
        claim_failure(error)
        reraise(error)
    return coroutine_result(coroutine)


@model("standalone.hasten.aio.spawn")
def spawn_task(_form: str, coroutine: Any, /) -> Any:
    return new_task(coroutine, False) if is_a(coroutine, "generator") else fallback()


@model("standalone.hasten.aio.run")
def run_first_task(_form: str, coroutine: Any, /) -> Any:
    if not is_a(coroutine, "generator"):
        return fallback()
    first = new_task(coroutine, True)
    run_tasks()
    return outcome_of_task(first)


@model("spawned.__await__")
def await_task(spawned: Any) -> Any:
    task, _ = fields(spawned)
    if not task.is_done:
        wait_for_task(task.number)
    return outcome_of_task(spawned)


@model("spawned.done")
def task_is_done(spawned: Any, /) -> Any:
    return fields(spawned)[0].is_done


@model("standalone.hasten.aio.sleep")
def start_sleeping(_form: str, seconds: Any) -> Any:
    return value_record("sleeping", float(seconds)) if is_a(seconds, "bool int float") else fallback()


@model("sleeping.__await__")
def await_sleeping(sleeping: Any) -> None:
    (seconds,) = fields(sleeping)
    if python_version() >= 313:
        require(seconds == seconds, "ValueError", "Invalid delay: NaN (not a number)")
    if seconds > 0.0:
        wait_for_time(seconds)
    else:
        wait_for_turn()

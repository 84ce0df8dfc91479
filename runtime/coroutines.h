// What compiled coroutines call. abi.h gives the conventions.
#pragma once

#include "runtime/runtime.h"

extern "C" {

/// The RuntimeError that replaces a StopIteration which leaves a coroutine, or the exception itself.
PyObject* hasten_coroutine_exception(PyObject* exception, bool isGenerator);
/// Clears a pending StopAsyncIteration, and says whether there was one.
bool hasten_catch_stop_async_iteration();

/// As `recv` and `send`, which never block. A failure is the negated errno.
int64_t hasten_socket_receive(int64_t socket, int64_t address, int64_t size);
int64_t hasten_socket_send(int64_t socket, int64_t address, int64_t size);

// ---- Only without CPython: the tasks and sockets of `hasten.aio`. A wait fails if its task is cancelled.

/// Enters the program again on a new stack, where `hasten_is_new_task` is true once. Returns the task's
/// number, which is valid until it ends, when that code calls `hasten_wait_for_turn`.
int64_t hasten_start_task(bool isFirst);
bool hasten_is_new_task();
int32_t hasten_wait_for_turn();
int32_t hasten_wait_for_time(double seconds);
int32_t hasten_wait_for_task(int64_t task);
/// Gives a bool, which is false if the socket has been closed meanwhile.
int32_t hasten_wait_for_socket(int64_t socket, bool writes);
/// Runs all tasks until the first has ended, and then cancels the others.
int32_t hasten_run_tasks();
/// A task's exception is shown once nothing else holds it, unless it has been claimed.
void hasten_note_failure(PyObject* exception);
void hasten_claim_failure(PyObject* exception);

/// These give a socket or a port, or the negated errno. A connection may still be under way.
int64_t hasten_socket_listen(PyObject* host, int64_t port, int64_t backlog);
int64_t hasten_socket_connect(PyObject* host, int64_t port);
int64_t hasten_socket_accept(int64_t socket);
int64_t hasten_socket_port(int64_t socket);
/// What came of connecting: 0, or the negated errno.
int64_t hasten_socket_outcome(int64_t socket);
/// Whether one of those has made it, and it has not been closed.
bool hasten_socket_is_open(int64_t socket);
void hasten_socket_close(int64_t socket);

// ---- Only with CPython

/// Suspends the native code until its coroutine has awaited the object. `what` is an Awaited.
PyObject* hasten_await(PyObject* awaitable, int64_t what);
/// Closing a coroutine goes on even if the one that it awaits catches GeneratorExit. The second raises that
/// again if one has been thrown in since the first.
int64_t hasten_closings();
int32_t hasten_go_on_closing(int64_t closings);
/// What `async for` makes of its source, and of what an `__aiter__` has returned.
PyObject* hasten_async_iterator_of(PyObject* source);
PyObject* hasten_checked_async_iterator(PyObject* iterator);
PyObject* hasten_next_awaitable(PyObject* iterator);
/// For a dict whose keys are ints.
bool hasten_is_key(PyObject* table, int64_t key);
/// `which` is an argument of LOAD_SPECIAL.
PyObject* hasten_context_method(PyObject* manager, int64_t which);
}

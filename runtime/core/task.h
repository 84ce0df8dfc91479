// A coroutine that gives a number to the one that awaits it. It starts when it is awaited or resumed.
#pragma once

#include "runtime/core/pool.h"

#include <coroutine>

namespace hasten::runtime {

// NOLINTBEGIN(readability-identifier-naming): the language chooses these names.
class Task {
public:
  struct promise_type {
    struct Return : std::suspend_always {
      static std::coroutine_handle<> await_suspend(std::coroutine_handle<promise_type> self) noexcept {
        return self.promise().caller;
      }
    };

    static void* operator new(size_t size) {
      void* frame = pool::allocate(size);
      if (!frame) hasten_no_memory();
      return frame;
    }
    static void operator delete(void* frame, size_t size) { pool::deallocate(frame, size); }

    Task get_return_object() { return Task(std::coroutine_handle<promise_type>::from_promise(*this)); }
    static std::suspend_always initial_suspend() { return {}; }
    static Return final_suspend() noexcept { return {}; }
    void return_value(int64_t value) { result = value; }
    static void unhandled_exception() {}

    std::coroutine_handle<> caller = std::noop_coroutine();
    int64_t result = 0;
  };

  explicit Task(std::coroutine_handle<promise_type> handle) : handle_(handle) {}
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;
  ~Task() { abandon(); }

  void start() const { handle_.resume(); }
  /// Destroys its variables, and with them the task that it awaits.
  void abandon() {
    if (handle_) handle_.destroy();
    handle_ = nullptr;
  }

  static bool await_ready() { return false; }
  std::coroutine_handle<> await_suspend(std::coroutine_handle<> caller) const {
    handle_.promise().caller = caller;
    return handle_;
  }
  int64_t await_resume() const { return handle_.promise().result; }

private:
  std::coroutine_handle<promise_type> handle_;
};
// NOLINTEND(readability-identifier-naming)

} // namespace hasten::runtime

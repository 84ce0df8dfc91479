// A coroutine that gives a number to the one that awaits it. It starts when it is awaited or resumed.
#pragma once

#include <coroutine>
#include <cstddef>
#include <cstdint>

namespace hasten::runtime {

/// Holds the frames of tasks that await each other, so that starting one cannot fail.
class FrameStack {
public:
  void* push(size_t size) {
    // The sizes of frames are constants, though not ones that a static_assert can see.
    if (size + sizeof(Header) > size_t(end() - top_) * sizeof(Header)) __builtin_trap();
    Header* header = top_;
    header->owner = this;
    top_ += 1 + (size + sizeof(Header) - 1) / sizeof(Header);
    return header + 1;
  }
  /// It is the newest of its stack.
  static void pop(void* frame) {
    Header* header = static_cast<Header*>(frame) - 1;
    header->owner->top_ = header;
  }

private:
  struct alignas(std::max_align_t) Header {
    FrameStack* owner;
  };
  static constexpr size_t kCapacity = 2048 / sizeof(Header);

  Header* end() { return room_ + kCapacity; }

  Header room_[kCapacity];
  Header* top_ = room_;
};

// NOLINTBEGIN(readability-identifier-naming): the language chooses these names.
class Task {
public:
  struct promise_type {
    struct Return : std::suspend_always {
      static std::coroutine_handle<> await_suspend(std::coroutine_handle<promise_type> self) noexcept {
        return self.promise().caller;
      }
    };

    /// Each task is a method of an object that has `frames`.
    static void* operator new(size_t size, auto& owner, const auto&...) { return owner.frames().push(size); }
    static void operator delete(void* frame) { FrameStack::pop(frame); }

    Task get_return_object() { return Task(std::coroutine_handle<promise_type>::from_promise(*this)); }
    static std::suspend_always initial_suspend() { return {}; }
    static Return final_suspend() noexcept { return {}; }
    void return_value(int64_t value) { result = value; }
    static void unhandled_exception() {}

    /// libstdc++'s `noop_coroutine` resumes a function of another type, which is undefined in the emitted C.
    std::coroutine_handle<> caller = std::coroutine_handle<>::from_address(__builtin_coro_noop());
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

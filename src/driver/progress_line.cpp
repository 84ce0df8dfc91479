#include "driver/progress_line.h"

#include "driver/console.h"

#include <chrono>
#include <system_error>

namespace hasten::driver {
namespace {

using namespace std::chrono_literals;

constexpr auto kPatience = 1s;
constexpr auto kRedrawPeriod = 200ms;
constexpr const char* kEraseLine = "\r\033[K";

} // namespace

ProgressLine::ProgressLine() {
  try {
    painter_ = std::thread(&ProgressLine::draw, this);
  } catch (const std::system_error&) {
    // The build can do without.
    return;
  }
}

ProgressLine::~ProgressLine() {
  {
    const std::scoped_lock lock(mutex_);
    isFinished_ = true;
  }
  finished_.notify_one();
  if (painter_.joinable()) painter_.join();
}

void ProgressLine::report(std::string_view activity, size_t done, size_t total) noexcept {
  const std::scoped_lock lock(mutex_);
  status_ = activity;
  if (total != 0) status_ += ", " + std::to_string(done) + " of " + counted(total, "unit");
}

void ProgressLine::draw() {
  const auto start = std::chrono::steady_clock::now();
  const auto isOver = [&] { return isFinished_; };
  std::unique_lock lock(mutex_);
  if (finished_.wait_for(lock, kPatience, isOver)) return;
  do {
    const auto seconds = (std::chrono::steady_clock::now() - start) / 1s;
    printToStderr(kEraseLine + ("hasten: " + status_ + " (" + std::to_string(seconds) + " s)"));
  } while (!finished_.wait_for(lock, kRedrawPeriod, isOver));
  printToStderr(kEraseLine);
}

} // namespace hasten::driver

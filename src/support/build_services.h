// What the driver lends the compiler for one build. Any thread may call these, several at a time.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace hasten {

/// Keeps the object code of units from one build to the next. A key is a hexadecimal digest.
class UnitStore {
public:
  virtual ~UnitStore() = default;
  virtual std::optional<std::string> find(const std::string& key) noexcept = 0;
  /// It may do nothing.
  virtual void keep(const std::string& key, std::string_view object) noexcept = 0;
};

class ProgressListener {
public:
  virtual ~ProgressListener() = default;
  /// As in "generating code", 3 of 20. `total` is 0 when the work cannot be counted.
  virtual void report(std::string_view activity, size_t done, size_t total) noexcept = 0;
};

struct BuildServices {
  /// Either may be null.
  UnitStore* store = nullptr;
  ProgressListener* progress = nullptr;
  /// The most threads that generate code; 0 for one on each processor.
  unsigned jobs = 0;

  void report(std::string_view activity, size_t done = 0, size_t total = 0) const {
    if (progress != nullptr) progress->report(activity, done, total);
  }
};

struct UnitCounts {
  size_t compiled = 0;
  size_t reused = 0;
};

} // namespace hasten

// Ties generated code to the Python that it comes from, with comments and `#line`.
#pragma once

#include "backend/c/options.h"
#include "backend/common/origins.h"

#include <map>

namespace hasten::backend::c {

class SourceLines {
public:
  explicit SourceLines(const COptions& options) : options_(options) {}

  bool isWanted() const { return options_.annotates || options_.hasLineDirectives; }
  /// Each of these gives whole lines, to put before a function or one of its statements.
  std::string beginFunction(const Origin& origin);
  std::string beginStatement(int32_t line, const std::string& indent);
  /// The same for code that has no source.
  std::string beginOther() { return beginFunction({}); }

private:
  const std::vector<std::string>& linesOf(const std::string& file);

  const COptions& options_;
  std::map<std::string, std::vector<std::string>> files_;
  std::string file_;
  int32_t lastShown_ = 0;
};

} // namespace hasten::backend::c

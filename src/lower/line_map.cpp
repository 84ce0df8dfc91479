#include "lower/line_map.h"

#include "syntax/trees.h"

#include <algorithm>

namespace hasten {

void LineMap::place(const syntax::Object& statement, const std::string& file, bool isGenerated) {
  const Span span = syntax::nodeOf(statement).span();
  const int shift = lastLine_ + 1 - span.line;
  syntax::shiftLines(syntax::nodeOf(statement), shift);
  runs_.push_back({lastLine_ + 1, span.endLine + shift, {file, span.line, isGenerated}});
  lastLine_ = span.endLine + shift;
}

WrittenPlace LineMap::placeOf(int line) const {
  const auto run = std::ranges::lower_bound(runs_, line, {}, &Run::last);
  if (run == runs_.end() || line < run->first) return {.isGenerated = true};
  return {run->start.file, run->start.line + line - run->first, run->start.isGenerated};
}

std::string LineMap::identity() const {
  std::string text;
  for (const Run& run : runs_)
    if (!run.start.isGenerated)
      text += std::to_string(run.first) + " " + std::to_string(run.start.line) + " " + run.start.file + '\0';
  return text;
}

} // namespace hasten

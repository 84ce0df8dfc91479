// An extracted function, as the compiler's core sees it. prelude/<dialect> has the rest of its meaning.
#pragma once

#include "extract/extract.h"
#include "lower/front_end.h"

namespace hasten::extract {

/// Answers a question of the prelude's `ask`. It may throw Refusal.
using Answers = std::function<std::string(const std::string& question, std::span<const Sketch> subjects)>;

/// The module ends with `D.result(f(D.argument(0, "form"), ...))`, where D is the dialect.
class FunctionFrontEnd final : public FrontEnd {
public:
  FunctionFrontEnd(const Extracted& function, std::string dialect, Answers answers);

  std::string name() const override { return dialect_; }
  Object tree() const override { return tree_; }
  std::string builtinNamed(const std::string& global) const override;
  std::string answer(const std::string& question, std::span<const Sketch> subjects) const override;
  WrittenPlace placeOf(int line) const override { return function_.lines.placeOf(line); }
  // It has no classes, and no `with`.
  bool isGeneric(const std::string&) const override { return false; }
  bool isAlwaysComplete(const std::string&) const override { return false; }
  void lowerWith(syntax::Node, Lowering&) override {}
  void afterCall(syntax::Node, Lowering&) override {}

private:
  const Extracted& function_;
  const std::string dialect_;
  const Answers answers_;
  Object tree_;
};

} // namespace hasten::extract

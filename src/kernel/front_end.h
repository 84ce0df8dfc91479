// The kernel language, as the compiler's core sees it. prelude/kernel has the rest of its meaning.
#pragma once

#include "kernel/gather.h"
#include "kernel/timeline.h"

namespace hasten::kernel {

class KernelFrontEnd final : public FrontEnd {
public:
  KernelFrontEnd(const Gathered& gathered, std::string_view device) : gathered_(gathered), device_(device) {}

  std::string name() const override { return "kernel"; }
  Object tree() const override { return gathered_.tree; }
  std::string builtinNamed(const std::string& global) const override;
  /// prelude/kernel/forms.py lists the questions.
  std::string answer(const std::string& question, std::span<const Sketch> subjects) const override;
  bool isGeneric(const std::string& cls) const override { return gathered_.classes.at(cls).isGeneric; }
  bool isAlwaysComplete(const std::string& cls) const override {
    return !gathered_.classes.at(cls).isConstructed;
  }
  WrittenPlace placeOf(int line) const override { return gathered_.lines.placeOf(line); }
  void lowerWith(Node statement, Lowering& lowering) override { blocks_.lowerWith(statement, lowering); }
  void afterCall(Node call, Lowering& lowering) override { blocks_.after(call, lowering); }

private:
  void requireFit(const Form& given, const Form& wanted, const std::string& what) const;
  Form formOfField(const Sketch& owner, const std::string& name, bool isInitializing) const;
  std::string whyMissing(const std::string& cls, const std::string& name) const;

  const Gathered& gathered_;
  const std::string device_;
  Blocks blocks_;
};

} // namespace hasten::kernel

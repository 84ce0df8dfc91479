// The Z3 solver, loaded from its shared library when it is asked for.
#pragma once

#include <string>

namespace hasten::optimize {

class Solver {
public:
  /// Throws Refusal if the library cannot be loaded.
  explicit Solver(const std::string& library);
  Solver(const Solver&) = delete;
  ~Solver();

  /// For declarations and assertions in SMT-LIB. False too if Z3 gives up, which it does after a fixed amount
  /// of work, so that a build does not depend on the machine's speed.
  bool isContradiction(const std::string& script) const;

private:
  void* context_;
  const char* (*evaluate_)(void* context, const char* script);
  void (*deleteContext_)(void* context);
};

} // namespace hasten::optimize

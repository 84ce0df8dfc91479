#include "optimize/z3.h"

#include "support/refusal.h"

#include <dlfcn.h>
#include <string_view>

namespace hasten::optimize {
namespace {

template <class Function>
Function* z3Function(void* handle, const char* name) {
  void* symbol = handle != nullptr ? dlsym(handle, name) : nullptr;
  if (symbol == nullptr) throw Refusal(std::string("Z3 cannot be loaded: ") + dlerror());
  return reinterpret_cast<Function*>(symbol);
}

} // namespace

Solver::Solver(const std::string& library) {
  void* handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* settings = z3Function<void*()>(handle, "Z3_mk_config")();
  evaluate_ = z3Function<const char*(void*, const char*)>(handle, "Z3_eval_smtlib2_string");
  deleteContext_ = z3Function<void(void*)>(handle, "Z3_del_context");
  context_ = z3Function<void*(void*)>(handle, "Z3_mk_context")(settings);
  z3Function<void(void*)>(handle, "Z3_del_config")(settings);
  // By default an error ends the process.
  z3Function<void(void*, void*)>(handle, "Z3_set_error_handler")(context_, nullptr);
  evaluate_(context_, "(set-option :rlimit 100000)");
}

Solver::~Solver() { deleteContext_(context_); }

bool Solver::isContradiction(const std::string& script) const {
  evaluate_(context_, "(push)");
  const char* answer = evaluate_(context_, (script + "(check-sat)").c_str());
  const bool isProved = answer != nullptr && std::string_view(answer) == "unsat\n";
  evaluate_(context_, "(pop)");
  return isProved;
}

} // namespace hasten::optimize

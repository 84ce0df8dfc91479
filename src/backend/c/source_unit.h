// One file of C under construction: the names, types and data that its functions share.
#pragma once

#include "backend/c/options.h"
#include "backend/c/writer/helpers.h"
#include "backend/c/writer/routine.h"
#include "backend/common/input.h"
#include "backend/common/plan.h"

namespace hasten::backend::c {

/// A function takes the thread and the depth if it needs them, and then its parameters. One that cannot fail
/// returns its result if it has just one. Any other takes a pointer for each result, and one that can fail
/// returns whether it has succeeded. For a general body, see write_transfers.cpp.
struct Signature {
  std::string name;
  bool takesThread = false, takesDepth = false;
  bool returnsResult = false;
};

class SourceUnit {
public:
  SourceUnit(const Input& input, const COptions& options);

  const Input& input;
  const ir::Module& module;
  const COptions& options;
  const Plan plan;
  /// What the program's code calls: small inline functions, and the runtime or its declarations.
  Helpers helpers;
  /// The program's own types and variables.
  Helpers data;
  Names names;
  Table<ir::FunctionId, Signature> signatures;

  /// Those of the runtime, which the code of a GPU does without.
  void loadHelpers();
  bool isHosted() const { return input.form == Form::Hosted; }
  /// An unused name for something outside the functions.
  std::string claim(const std::string& wanted);
  /// Its `file` is empty if it has none.
  Origin originOf(ir::FunctionId id) const;

  std::string typeOf(ir::Rep rep) const;
  std::string typeOf(ir::Storage storage) const;
  /// The same for a parameter or result of the runtime, where any pointer is `void*`.
  std::string runtimeTypeOf(ir::Rep rep) const;
  /// What to call for a function of the runtime or of a C library.
  std::string import(const std::string& symbol, const std::string& result,
                     llvm::ArrayRef<std::string> params);
  /// The thread and the depth, as far as the callee takes them.
  std::vector<Expr> contextFor(ir::FunctionId callee, Expr thread, Expr depth) const;

  // Each of these defines its thing on first use, and gives its name.
  /// `make` is given that name.
  std::string define(const std::string& wanted, llvm::function_ref<Helper(const std::string&)> make);
  /// A struct with a field for each column, or the type of a list's only column.
  std::string elementType(ir::LayoutId id);
  /// A HastenLayout.
  std::string descriptor(ir::LayoutId id);
  std::string staticVariable(ir::StaticId id);
  /// Zeroed memory, the same for each use of a name.
  std::string scratch(const std::string& name, size_t size);

  /// Short, and as Python would show it.
  std::string describe(ir::ConstantId id) const;

private:
  void reserveNames();
  void nameFunctions();
  void findContexts();

  std::map<std::string, std::string> defined_;
};

struct FunctionText {
  std::string prototype, definition;
};

/// Without the types that tell its instances apart.
std::string plainNameOf(const ir::Function& function);
/// The text under a heading, unless it is empty.
std::string section(std::string_view title, const std::string& text);
/// `head` is what comes before the parameters.
FunctionText finishFunction(const std::string& head, const Body& body);

/// The small helpers that generated code needs besides the runtime's, as a table.
std::string supportTable();
/// What the next two define for a program without CPython.
constexpr llvm::StringRef kProgramSymbols[] = {"hasten_constants", "hasten_entries", "hasten_payload",
                                               "hasten_program"};
/// `hasten_constants`, and for CPython `hasten_site`.
std::string sharedVariables(const SourceUnit& unit);
/// `hasten_program`, with its payload and entries.
std::string programRecord(SourceUnit& unit);
/// The functions that C calls: `main`, or a library's exports.
std::string publicFunctions(SourceUnit& unit);

} // namespace hasten::backend::c

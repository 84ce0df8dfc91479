// DWARF that maps machine code to Python functions, files and lines, inlined calls included.
//
// A unit is compiled with the line numbers of its slice, and is cached that way. The true ones are written
// into the object code just before it is linked, so moving a function up or down its file recompiles nothing.
#pragma once

#include "backend/common/origins.h"

#include <llvm/IR/DIBuilder.h>

namespace hasten::backend {

class LineTable {
public:
  explicit LineTable(llvm::Module& module) : module_(module), builder_(module) {}

  /// Does nothing if the origin has no file. The prelude's functions are marked as artificial.
  void describe(llvm::Function& function, const std::string& name, const Origin& origin);
  /// Null unless the function has been described.
  static llvm::DILocation* locate(const llvm::Function& function, int32_t line);
  void finish();

private:
  llvm::Module& module_;
  llvm::DIBuilder builder_;
  bool isStarted_ = false;
};

/// Replaces each line N in the object code by `lines[N - 1]`.
void bindLines(std::string& object, llvm::ArrayRef<int32_t> lines);

} // namespace hasten::backend

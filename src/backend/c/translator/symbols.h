// The names, types and data of a module of bitcode, in C.
//
// Inside a function an integer is held in the least unsigned type that fits it, with its other bits clear. In
// a signature those of 32 and 64 bits are signed, as generated code has them. Any pointer is `void*`.
#pragma once

#include "backend/c/writer/helpers.h"
#include "backend/c/writer/routine.h"

#include <llvm/IR/Module.h>

#include <map>

namespace hasten::backend::c {

/// Throws. The runtime has come to use something of LLVM that is not translated.
[[noreturn]] void unsupported(const llvm::Value& value);
[[noreturn]] void unsupported(const llvm::Type& type);

/// The width of the type that holds an integer.
unsigned heldBits(const llvm::Type* type);
std::string integerType(unsigned bits, bool isSigned);
Expr integerLiteral(const llvm::APInt& value);

class Symbols {
public:
  explicit Symbols(const llvm::Module& module);

  const llvm::DataLayout& layout;
  /// The records so far.
  std::string table;

  const std::string& nameOf(const llvm::GlobalValue& symbol) const { return names_.at(&symbol); }
  std::string typeOf(llvm::Type* type);
  std::string passedTypeOf(llvm::Type* type);
  /// As in "(void*, int64_t)".
  std::string parameterList(const llvm::FunctionType* type);
  /// The inline function that makes a struct from its fields.
  std::string makerOf(llvm::Type* type) { return "rt_make_" + tagOf(type); }
  /// Absent unless it is a symbol's address plus a number.
  std::optional<Expr> addressOf(const llvm::Constant& pointer) const;

  void addImport(const llvm::GlobalValue& symbol);
  void addData(const llvm::GlobalVariable& data);

private:
  struct Image {
    std::string bytes;
    std::map<uint64_t, std::string> pointers;
  };

  std::string tagOf(llvm::Type* type);
  void flatten(const llvm::Constant& constant, uint64_t offset, Image& image) const;

  std::map<const llvm::GlobalValue*, std::string> names_;
  std::map<llvm::Type*, std::string> tags_;
};

Helper translateFunction(Symbols& symbols, const llvm::Function& function);

} // namespace hasten::backend::c

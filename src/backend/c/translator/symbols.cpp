#include "backend/c/translator/symbols.h"

#include "backend/c/writer/literals.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Constants.h>
#include <llvm/Support/Endian.h>

namespace hasten::backend::c {
namespace {

constexpr size_t kWordSize = 8;
constexpr size_t kLongestName = 48;

[[noreturn]] void refuse(const auto& thing) {
  std::string text = "cannot translate ";
  llvm::raw_string_ostream(text) << thing;
  throw std::runtime_error(text);
}

/// Without namespaces, template arguments and parameters.
std::string shortNameOf(const std::string& symbol) {
  std::string name;
  int depth = 0;
  for (const char letter : llvm::demangle(symbol)) {
    depth += letter == '<' || letter == '(';
    if (depth <= 0) name += letter;
    depth -= letter == '>' || letter == ')';
  }
  llvm::StringRef rest = name;
  for (const llvm::StringRef scope : {"hasten::", "runtime::", "boost::", "multiprecision::", "backends::"})
    if (const size_t at = rest.rfind(scope); at != llvm::StringRef::npos)
      rest = rest.substr(at + scope.size());
  return rest.take_front(kLongestName).str();
}

} // namespace

void unsupported(const llvm::Value& value) { refuse(value); }
void unsupported(const llvm::Type& type) { refuse(type); }

unsigned heldBits(const llvm::Type* type) {
  if (type->getIntegerBitWidth() > 128) unsupported(*type);
  return std::max(8U, std::bit_ceil(type->getIntegerBitWidth()));
}

std::string integerType(unsigned bits, bool isSigned) {
  if (bits == 128) return isSigned ? "HastenWide" : "HastenUnsignedWide";
  return (isSigned ? "int" : "uint") + std::to_string(bits) + "_t";
}

Expr integerLiteral(const llvm::APInt& value) {
  const unsigned bits = value.getBitWidth();
  if (bits == 1) return truth(!value.isZero());
  if (bits > 64)
    return cast("HastenUnsignedWide", call("HASTEN_WIDE", {integerLiteral(value.lshr(64).trunc(64)),
                                                           integerLiteral(value.trunc(64))}));
  const uint64_t word = value.getZExtValue();
  return atom((word < 1 << 16 ? llvm::utostr(word) : "0x" + llvm::utohexstr(word, true)) + (bits > 32 ? "ul"
                                                                                            : bits > 16
                                                                                                ? "u"
                                                                                                : ""));
}

Symbols::Symbols(const llvm::Module& module) : layout(module.getDataLayout()) {
  Names names;
  for (const llvm::GlobalValue& symbol : module.global_values()) {
    const std::string name = symbol.getName().str();
    const bool isInterface = name.starts_with("hasten_") || name.starts_with("_Py_");
    names_[&symbol] = name == "main"                             ? "hasten_main"
                      : isInterface && !symbol.hasLocalLinkage() ? name
                      : symbol.isDeclaration()                   ? "libc_" + name
                                                                 : "rt_" + names.claim(shortNameOf(name));
  }
}

std::string Symbols::tagOf(llvm::Type* type) {
  if (const auto found = tags_.find(type); found != tags_.end()) return found->second;
  const std::string tag = "struct" + std::to_string(tags_.size());
  tags_[type] = tag;
  std::string fields;
  std::vector<std::string> parameters, names;
  for (llvm::Type* field : type->subtypes()) {
    if (field->isAggregateType()) unsupported(*type);
    names.push_back("f" + std::to_string(names.size()));
    fields += " " + parameters.emplace_back(typeOf(field) + " " + names.back()) + ";";
  }
  const std::string name = "struct rt_" + tag;
  table += recordOf("rt_" + tag, {name + " {" + fields + " };"});
  table +=
      recordOf(makerOf(type), {"static inline " + name + " " + makerOf(type) + "(" + listed(parameters) +
                               ") {\n    " + name + " made = {" + listed(names) + "};\n    return made;\n}"});
  return tag;
}

std::string Symbols::typeOf(llvm::Type* type) {
  if (type->isIntegerTy(1)) return "bool";
  switch (type->getTypeID()) {
  case llvm::Type::VoidTyID: return "void";
  case llvm::Type::PointerTyID: return "void*";
  case llvm::Type::FloatTyID: return "float";
  case llvm::Type::DoubleTyID: return "double";
  case llvm::Type::IntegerTyID: return integerType(heldBits(type), false);
  case llvm::Type::StructTyID: return "struct rt_" + tagOf(type);
  default: unsupported(*type);
  }
}

std::string Symbols::passedTypeOf(llvm::Type* type) {
  return type->isIntegerTy(32) || type->isIntegerTy(64) ? integerType(heldBits(type), true) : typeOf(type);
}

std::string Symbols::parameterList(const llvm::FunctionType* type) {
  std::vector<std::string> types;
  for (llvm::Type* parameter : type->params()) types.push_back(passedTypeOf(parameter));
  if (type->isVarArg()) types.emplace_back("...");
  return "(" + listed(types, "void") + ")";
}

std::optional<Expr> Symbols::addressOf(const llvm::Constant& pointer) const {
  llvm::APInt offset(64, 0);
  const auto* symbol =
      llvm::dyn_cast<llvm::GlobalObject>(pointer.stripAndAccumulateConstantOffsets(layout, offset, true));
  if (!symbol) return std::nullopt;
  const std::string start = (llvm::isa<llvm::Function>(symbol) ? "" : "&") + nameOf(*symbol);
  if (offset.isZero()) return cast("void*", atom(start));
  return cast("void*", binary(cast("char*", atom(start)), "+", number(offset.getSExtValue())));
}

/// Under a name of our own, so that it needs no header and clashes with none.
void Symbols::addImport(const llvm::GlobalValue& symbol) {
  const std::string& name = nameOf(symbol);
  // The program defines the others.
  if (!name.starts_with("libc_")) return;
  const auto* function = llvm::dyn_cast<llvm::Function>(&symbol);
  const std::string declared = function ? passedTypeOf(function->getReturnType()) + " " + name +
                                              parameterList(function->getFunctionType())
                                        : "char " + name + "[]";
  if (symbol.isThreadLocal()) unsupported(symbol);
  table += recordOf(name, {"HASTEN_EXTERN " + declared + " __asm__(" + stringLiteral(symbol.getName()) + ")" +
                           (symbol.hasExternalWeakLinkage() ? " __attribute__((weak));" : ";")});
}

void Symbols::flatten(const llvm::Constant& constant, uint64_t offset, Image& image) const {
  llvm::Type* type = constant.getType();
  const auto put = [&](const llvm::APInt& bits) {
    llvm::StoreIntToMemory(bits, reinterpret_cast<uint8_t*>(&image.bytes[offset]),
                           layout.getTypeStoreSize(type));
  };
  if (constant.isNullValue() || llvm::isa<llvm::UndefValue>(constant)) return;
  if (const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(&constant)) return put(integer->getValue());
  if (const auto* real = llvm::dyn_cast<llvm::ConstantFP>(&constant))
    return put(real->getValue().bitcastToAPInt());
  if (const auto* data = llvm::dyn_cast<llvm::ConstantDataArray>(&constant)) {
    llvm::copy(data->getRawDataValues(), &image.bytes[offset]);
  } else if (auto* fields = llvm::dyn_cast<llvm::StructType>(type)) {
    for (unsigned index = 0; index < fields->getNumElements(); ++index)
      flatten(*constant.getAggregateElement(index),
              offset + layout.getStructLayout(fields)->getElementOffset(index), image);
  } else if (type->isArrayTy()) {
    for (unsigned index = 0; index < type->getArrayNumElements(); ++index)
      flatten(*constant.getAggregateElement(index),
              offset + index * layout.getTypeAllocSize(type->getArrayElementType()), image);
  } else if (const auto address = type->isPointerTy() ? addressOf(constant) : std::nullopt;
             address && offset % kWordSize == 0) {
    image.pointers[offset] = spell(*address, {});
  } else {
    unsupported(constant);
  }
}

/// As bytes, or as words if it holds addresses.
void Symbols::addData(const llvm::GlobalVariable& data) {
  if (data.hasAppendingLinkage()) unsupported(data);
  const uint64_t size = std::max<uint64_t>(layout.getTypeAllocSize(data.getValueType()), 1);
  Image image{std::string(llvm::alignTo(size, kWordSize), '\0')};
  flatten(*data.getInitializer(), 0, image);
  const std::string& name = nameOf(data);
  const std::string qualifier = data.isConstant() ? " const " : " ";
  const uint64_t alignment = data.getAlign().value_or(layout.getPreferredAlign(&data)).value();
  const std::string aligned =
      alignment > 1 ? " __attribute__((aligned(" + llvm::utostr(alignment) + ")))" : "";
  std::string text = data.isThreadLocal() ? "static __thread " : "static ";
  if (image.pointers.empty()) {
    const llvm::StringRef bytes = llvm::StringRef(image.bytes).rtrim('\0');
    // C++ wants room for the literal's last zero.
    text += "char" + qualifier + name + "[" + llvm::utostr(std::max<uint64_t>(size, bytes.size() + 1)) + "]" +
            aligned;
    if (!bytes.empty() || data.isConstant()) text += " =" + longStringLiteral(bytes);
  } else {
    text += "void*" + qualifier + name + "[" + llvm::utostr(image.bytes.size() / kWordSize) + "]" + aligned +
            " = {";
    for (uint64_t offset = 0; offset < size; offset += kWordSize) {
      const uint64_t word = llvm::support::endian::read64le(&image.bytes[offset]);
      text += offset % (4 * kWordSize) == 0 ? "\n    " : " ";
      text += image.pointers.contains(offset) ? image.pointers[offset]
              : word == 0                     ? "NULL"
                                              : "(void*)" + integerLiteral(llvm::APInt(64, word)).text;
      text += ",";
    }
    text += "\n}";
  }
  table += recordOf(name, {text + ";"});
}

} // namespace hasten::backend::c

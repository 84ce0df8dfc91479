#include "backend/c/source_unit.h"

#include "backend/c/writer/literals.h"
#include "support/c_names.h"
#include "support/fault.h"
#include "support/refusal.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>

#include <bit>
#include <numeric>

namespace hasten::backend::c {
namespace {

/// GCC declares these, though they are not in the C library.
constexpr std::string_view kOtherBuiltins[] = {"alloca", "fpclassify", "isfinite",    "isgreater",
                                               "isless", "isnormal",   "isunordered", "pow10",
                                               "pow10f", "pow10l",     "signbit"};

constexpr size_t kLongestDescription = 40;

} // namespace

std::string plainNameOf(const ir::Function& function) {
  const llvm::StringRef name = function.name;
  return name.take_front(name.find_first_of("([")).str();
}

SourceUnit::SourceUnit(const Input& input, const COptions& options)
    : input(input), module(input.module), options(options), plan(makePlan(module, options.optLevel > 0)),
      signatures(module.functions.size()) {
  reserveNames();
  nameFunctions();
  findContexts();
}

void SourceUnit::loadHelpers() {
  if (!isHosted()) {
    const std::string path = options.runtimeDirectory + kHelperTable;
    const auto table = llvm::MemoryBuffer::getFile(path);
    if (!table) throw Refusal("cannot read the runtime's C from " + path + ": " + table.getError().message());
    helpers.addTable((*table)->getBuffer());
  }
  helpers.addTable(supportTable());
}

void SourceUnit::reserveNames() {
  for (const ir::Extern& callee : module.externs) names.reserve(callee.symbol);
  for (const ir::Export& each : module.exports) names.reserve(each.symbol);
  forEachIdentifier(input.header, [&](llvm::StringRef name) {
    if (name.end()[0] == '(' || name.upper() == name) names.reserve(name);
  });
}

std::string SourceUnit::claim(const std::string& wanted) {
  // A header shares its scope with the file that includes it.
  const std::string prefix = options.headerOnly ? identifierFrom(input.libraryName) + "_py_" : "";
  const std::string name = identifierFrom(wanted.starts_with(prefix) ? wanted : prefix + wanted);
  // A compiler knows the types of those, and the assembler would take a static function for the imported one.
  return names.claim(name, isInCLibrary(name) || llvm::is_contained(kOtherBuiltins, name));
}

Origin SourceUnit::originOf(ir::FunctionId id) const {
  if (plan[id].fast) id = plan[id].fast;
  return id.index < input.origins.size() ? input.origins[id] : Origin();
}

void SourceUnit::nameFunctions() {
  // The user's functions have the first choice.
  for (const bool isUsers : {true, false})
    for (const ir::FunctionId id : plan.ids()) {
      const Origin origin = originOf(id);
      if (plan[id].fast || isUsers != (!origin.file.empty() && !origin.isPrelude)) continue;
      const ir::Function& function = module.functions[id];
      signatures[id].name = claim(plainNameOf(function));
      signatures[id].returnsResult = !plan[id].fails && function.results.size() == 1;
      if (function.general) signatures[function.general].name = claim(signatures[id].name + "_general");
    }
}

void SourceUnit::findContexts() {
  Table<ir::FunctionId, std::vector<ir::FunctionId>> callers(plan.size());
  std::vector<ir::FunctionId> work;
  for (const ir::FunctionId id : plan.ids()) {
    Signature& signature = signatures[id];
    for (const ir::FunctionId callee : calleesOf(module.functions[id])) {
      callers[callee].push_back(id);
      signature.takesDepth |= plan[callee].isParallel;
    }
    for (const ir::Block& block : module.functions[id].blocks)
      for (const ir::Inst& inst : block.insts) {
        signature.takesDepth |= inst.op == ir::Op::CheckDepth;
        signature.takesThread |=
            inst.op == ir::Op::Poll ||
            (inst.op == ir::Op::CallExtern && module.externs[ir::ExternId(inst.imm)].takesThread);
      }
    signature.takesThread |= signature.takesDepth || isHosted();
    work.push_back(id);
  }
  while (!work.empty()) {
    const ir::FunctionId id = work.back();
    work.pop_back();
    for (const ir::FunctionId caller : callers[id])
      for (bool Signature::* const need : {&Signature::takesThread, &Signature::takesDepth})
        if (signatures[id].*need && !std::exchange(signatures[caller].*need, true)) work.push_back(caller);
  }
}

std::vector<Expr> SourceUnit::contextFor(ir::FunctionId callee, Expr thread, Expr depth) const {
  std::vector<Expr> arguments;
  if (signatures[callee].takesThread) arguments.push_back(std::move(thread));
  if (signatures[callee].takesDepth) arguments.push_back(std::move(depth));
  return arguments;
}

std::string SourceUnit::typeOf(ir::Rep rep) const {
  switch (rep) {
  case ir::Rep::Bool: return "bool";
  case ir::Rep::I64: return options.intWidth == 32 ? "int32_t" : "int64_t";
  case ir::Rep::I128: return "HastenWide";
  case ir::Rep::Tagged: return "HastenInt";
  case ir::Rep::F64: return "double";
  case ir::Rep::Object: return "PyObject*";
  case ir::Rep::Native: return "HastenList*";
  case ir::Rep::Int: break;
  }
  fault("an int reached the backend without a width");
}

std::string SourceUnit::typeOf(ir::Storage storage) const {
  if (storage == ir::Storage::U8) return "uint8_t";
  if (storage == ir::Storage::I32) return "int32_t";
  return storage == ir::Storage::U64 ? "uint64_t" : typeOf(ir::repOfStorage(storage));
}

std::string SourceUnit::runtimeTypeOf(ir::Rep rep) const {
  return rep == ir::Rep::I64                                ? "int64_t"
         : rep == ir::Rep::Object || rep == ir::Rep::Native ? "void*"
                                                            : typeOf(rep);
}

std::string SourceUnit::define(const std::string& wanted,
                               llvm::function_ref<Helper(const std::string&)> make) {
  std::string& name = defined_[wanted];
  if (name.empty()) {
    name = claim(wanted);
    data.add(name, make(name));
  }
  return name;
}

std::string SourceUnit::import(const std::string& symbol, const std::string& result,
                               llvm::ArrayRef<std::string> params) {
  if (helpers.has(symbol)) return symbol;
  const std::string list = "(" + listed(params, "void") + ")";
  if (symbol.starts_with("hasten_")) {
    HASTEN_ASSERT(isHosted(), "the runtime's C lacks " + symbol);
    helpers.add(symbol, {"HASTEN_EXTERN " + result + " " + symbol + list + ";"});
    return symbol;
  }
  // Through a volatile pointer, since a compiler that folds or rewrites a call of libm can change the last
  // bit.
  return define("c_" + symbol, [&](const std::string& name) {
    const std::string direct = claim(name + "_symbol");
    return Helper{"HASTEN_EXTERN " + result + " " + direct + list + " __asm__(" + stringLiteral(symbol) +
                  ");\n" + "static " + result + " (*const volatile " + name + ")" + list + " = " + direct +
                  ";"};
  });
}

std::string SourceUnit::elementType(ir::LayoutId id) {
  const ir::Layout& layout = module.layouts[id];
  if (layout.isList() && layout.columns.size() == 1) return typeOf(layout.columns[0]);
  return define(
      (layout.isList() ? "Item" : "Struct") + std::to_string(id.index), [&](const std::string& name) {
        std::vector<size_t> order(layout.columns.size());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::sort(order, {},
                          [format = formatOf(layout)](size_t column) { return format.offsets[column]; });
        std::string text = "typedef struct " + name + " {";
        for (const size_t column : order)
          text += " " + typeOf(layout.columns[column]) + " f" + std::to_string(column) + ";";
        return Helper{text + " } " + name + ";"};
      });
}

std::string SourceUnit::descriptor(ir::LayoutId id) {
  return define("layout" + std::to_string(id.index), [&](const std::string& name) {
    const ir::Layout& layout = module.layouts[id];
    std::vector<std::string> slots;
    for (const HastenLayout::Slot slot : slotsOf(layout))
      slots.push_back("{" + llvm::utostr(slot.offset) + ", " + llvm::utostr(llvm::to_underlying(slot.kind)) +
                      "}");
    const std::string array = slots.empty() ? "NULL" : claim(name + "_slots");
    return Helper{
        (slots.empty() ? "" : "static const HastenReference " + array + "[] = {" + listed(slots) + "};\n") +
        "static const HastenLayout " + name + " = {" +
        listed({llvm::utostr(formatOf(layout).stride), llvm::utostr(slots.size()), array,
                llvm::utostr(llvm::to_underlying(layout.shape))}) +
        "};"};
  });
}

std::string SourceUnit::staticVariable(ir::StaticId id) {
  return define("global" + std::to_string(id.index), [&](const std::string& name) {
    return Helper{"static " + typeOf(module.statics[id]) + " " + name + ";"};
  });
}

std::string SourceUnit::scratch(const std::string& name, size_t size) {
  return define(name, [&](const std::string& claimed) {
    return Helper{"static void* " + claimed + "[" + std::to_string(size / sizeof(void*)) + "];"};
  });
}

std::string SourceUnit::describe(ir::ConstantId id) const {
  using Kind = ir::Constant::Kind;
  const ir::Constant& constant = module.constants[id];
  std::string text;
  switch (constant.kind) {
  case Kind::Bytes: text = "b"; [[fallthrough]];
  case Kind::Str:
    text += '"';
    for (const char letter : constant.text) text += letter == '\n' ? "\\n" : std::string(1, letter);
    text += '"';
    break;
  case Kind::Int:
  case Kind::Builtin: text = constant.text; break;
  case Kind::Float: text = floatLiteral(std::bit_cast<double>(constant.number)).text; break;
  case Kind::Tuple: text = "a tuple"; break;
  case Kind::Globals: text = "globals()"; break;
  case Kind::Code: text = "code"; break;
  default: break;
  }
  if (text.starts_with("builtins.")) text.erase(0, text.find('.') + 1);
  return text.size() > kLongestDescription ? text.substr(0, kLongestDescription) + "..." : text;
}

std::string section(std::string_view title, const std::string& text) {
  return text.empty() ? "" : "\n/* ======== " + std::string(title) + " ======== */\n\n" + text;
}

FunctionText finishFunction(const std::string& head, const Body& body) {
  const std::string signature = head + "(" + listed(body.parameters, "void") + ")";
  return {signature + ";", signature + " {\n" + body.text + "}\n"};
}

} // namespace hasten::backend::c

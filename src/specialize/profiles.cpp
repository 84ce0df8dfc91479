#include "specialize/profiles.h"

#include "support/remarks.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

namespace hasten::specialize {
namespace {

/// A function is called often if it has at least this share of the calls that the most called one has.
constexpr uint64_t kOftenDivisor = 20;

/// Leaves out the numbers of constants, functions and modules, which an edit elsewhere changes.
std::string digestOfCode(const Program& program, const ir::Function& function) {
  std::string text;
  for (const ir::Block& block : function.blocks)
    for (const ir::Inst& inst : block.insts) {
      text += "\n" + std::to_string(int(inst.op)) + " ";
      if (ir::info(inst.op).immediates == "C") {
        const ir::Constant& constant = program.constants[ir::ConstantId(inst.imm)];
        const bool isNumber =
            constant.kind == ir::Constant::Kind::Float || constant.kind == ir::Constant::Kind::Bool;
        text += isNumber ? std::to_string(constant.number) : constant.text;
      } else {
        text += std::to_string(inst.imm);
      }
      for (const ir::ValueId operand : inst.operands) text += "," + std::to_string(operand.index);
      for (const ir::Edge& edge : inst.edges) text += ">" + std::to_string(edge.target.index);
    }
  return llvm::utohexstr(llvm::xxh3_64bits(text), true, 16);
}

std::vector<std::pair<SourceFunctionId, std::string>> profileNames(const Program& program) {
  std::vector<std::pair<SourceFunctionId, std::string>> names;
  std::map<std::string, int> uses;
  for (const SourceFunctionId id : program.functions.ids()) {
    const SourceFunction& function = program.functions[id];
    const SourceModule& module = program.modules[function.module];
    if (module.isPrelude || function.kind == SourceFunction::Kind::ClassBody) continue;
    const std::string name = module.name + ":" + function.qualifiedName;
    const int use = ++uses[name];
    names.emplace_back(id, use == 1 ? name : name + "#" + std::to_string(use));
  }
  return names;
}

/// An annotation is only ever tested for, so a wrong one costs time and nothing else.
void seedParameter(Parameter& parameter, const std::map<std::string, uint64_t>& seen) {
  if (!parameter.annotation.empty() || parameter.kind >= Parameter::Kind::Varargs) return;
  uint64_t total = 0;
  for (const uint64_t count : llvm::make_second_range(seen)) total += count;
  std::vector<std::string> usual;
  for (const auto& [type, count] : seen)
    if (count * kOftenDivisor >= total) usual.push_back(type);
  parameter.annotation = llvm::join(usual, " | ");
}

} // namespace

void prepareForProfiling(Program& program) {
  for (const auto& [id, name] : profileNames(program)) {
    const ir::Function* code = program.lowered(id);
    if (code == nullptr) continue;
    SourceFunction& function = program.functions[id];
    function.eventPrefix =
        llvm::join_items(kEventSeparator, name, program.modules[function.module].file,
                         std::to_string(function.span.line), digestOfCode(program, *code), "");
  }
}

std::vector<Remark> followProfile(Program& program, const Profile& profile) {
  uint64_t mostCalls = 0;
  for (const FunctionProfile& seen : llvm::make_second_range(profile.functions))
    mostCalls = std::max(mostCalls, seen.calls);
  std::vector<Remark> stale;
  for (const auto& [id, name] : profileNames(program)) {
    const auto found = profile.functions.find(name);
    if (found == profile.functions.end()) continue;
    const FunctionProfile& seen = found->second;
    const ir::Function* code = program.lowered(id);
    SourceFunction& function = program.functions[id];
    if (code == nullptr || digestOfCode(program, *code) != seen.digest) {
      Remark& remark =
          stale.emplace_back(makeRemark(RemarkKind::StaleProfile, function.span, {function.qualifiedName}));
      remark.file = program.modules[function.module].file;
      remark.function = function.qualifiedName;
      continue;
    }
    function.profile = &seen;
    function.isCalledOften = seen.calls >= 2 && seen.calls >= mostCalls / kOftenDivisor;
    for (Parameter& parameter : function.parameters)
      if (const auto types = seen.arguments.find(parameter.name); types != seen.arguments.end())
        seedParameter(parameter, types->second);
  }
  return stale;
}

} // namespace hasten::specialize

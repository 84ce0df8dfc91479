#include "specialize/profiles.h"

#include "support/hotness.h"
#include "support/remarks.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

namespace hasten::specialize {
namespace {

/// A type is usual if it has at least this share of a parameter's arguments.
constexpr uint64_t kUsualDivisor = 20;

std::string shortDigest(const std::string& text) {
  return llvm::utohexstr(llvm::xxh3_64bits(text), true, 16);
}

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
  return shortDigest(text);
}

/// The first half tells whether it has been edited. The second tells whether its branches still have the same
/// numbers, which another form of build or version of Python can change.
std::string digestOfFunction(Program& program, SourceFunctionId id) {
  const ir::Function* code = program.lowered(id);
  return shortDigest(program.wordingOf(id)) + "-" + (code != nullptr ? digestOfCode(program, *code) : "");
}

/// A file that was profiled as a program may be built as a module.
const FunctionProfile* findIn(const Profile& profile, const std::string& name, const std::string& file) {
  if (const auto found = profile.functions.find(name); found != profile.functions.end())
    return &found->second;
  const auto asMain = profile.functions.find("__main__" + name.substr(name.find(':')));
  return asMain != profile.functions.end() && asMain->second.file == file ? &asMain->second : nullptr;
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
    if (count * kUsualDivisor >= total) usual.push_back(type);
  parameter.annotation = llvm::join(usual, " | ");
}

} // namespace

void prepareForProfiling(Program& program) {
  for (const auto& [id, name] : profileNames(program)) {
    if (program.lowered(id) == nullptr) continue;
    SourceFunction& function = program.functions[id];
    function.eventPrefix =
        llvm::join_items(kEventSeparator, name, program.modules[function.module].file,
                         std::to_string(function.span.line), digestOfFunction(program, id), "");
  }
}

std::vector<Remark> followProfile(Program& program, const Profile& profile) {
  const uint64_t mostCalls = mostCallsIn(profile);
  std::vector<Remark> stale;
  for (const auto& [id, name] : profileNames(program)) {
    SourceFunction& function = program.functions[id];
    const FunctionProfile* found = findIn(profile, name, program.modules[function.module].file);
    if (found == nullptr) continue;
    const FunctionProfile& seen = *found;
    const std::string digest = digestOfFunction(program, id);
    if (!seen.digest.starts_with(digest.substr(0, digest.find('-')))) {
      Remark& remark =
          stale.emplace_back(makeRemark(RemarkKind::StaleProfile, function.span, {function.qualifiedName}));
      remark.file = program.modules[function.module].file;
      remark.function = function.qualifiedName;
      continue;
    }
    if (seen.digest == digest) function.profile = &seen;
    function.isCalledOften = isCalledOften(seen, mostCalls);
    for (Parameter& parameter : function.parameters)
      if (const auto types = seen.arguments.find(parameter.name); types != seen.arguments.end())
        seedParameter(parameter, types->second);
  }
  return stale;
}

} // namespace hasten::specialize

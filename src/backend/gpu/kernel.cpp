#include "backend/gpu/lowering.h"
#include "ir/text.h"
#include "ir/verify.h"
#include "optimize/edit.h"
#include "optimize/passes.h"
#include "support/fault.h"
#include "support/refusal.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

namespace hasten::gpu {
namespace {

/// PTX and CUDA have names of their own that start with an underscore.
std::string symbolOfKernel(const std::string& name) {
  std::string symbol;
  for (const char letter : name)
    symbol +=
        llvm::isAlnum(letter) || letter == '_' ? std::string(1, letter) : "_" + llvm::toHex({&letter, 1});
  return symbol.starts_with('_') || symbol == "WARP_SZ" ? "kernel" + symbol : symbol;
}

/// Inlining mixes the lines of several files, so each location has its file where its scope was.
void noteFiles(Lowering& lowering) {
  for (const ir::FunctionId id : lowering.module.functions.ids()) {
    const backend::Origin& origin = lowering.source.origins[id];
    for (ir::Location& location : lowering.module.functions[id].locations) {
      if (origin.isPrelude || origin.file.empty()) location.span = {};
      location.scope = lowering.module.constants.string(origin.file);
    }
  }
}

/// A thread can be ordered after another only by seeing what an atomic gives. If none looks, as in a
/// histogram, then no order needs the fences that it costs a GPU.
void relaxUnseenAtomics(Kernel& kernel) {
  bool isSeen = false;
  for (const ir::Function& function : kernel.module.functions) {
    const auto definitions = optimize::findDefinitions(function);
    forEachInst(function, [&](const ir::Inst& inst) {
      ir::forEachUse(inst, [&](ir::ValueId value) {
        const ir::Inst* made = definitions[value];
        isSeen |= made != nullptr && made->op == ir::Op::CallExtern &&
                  kernel.operations[ir::ExternId(made->imm)].isAtomic();
      });
    });
  }
  for (Operation& operation : kernel.operations)
    if (operation.isAtomic() && !isSeen) operation.order = Operation::Order::Relaxed;
}

/// Copies what the entry reaches into a module of its own.
class Compactor {
public:
  explicit Compactor(Lowering& lowering) : lowering_(lowering) {}

  void run() {
    Kernel& kernel = lowering_.kernel;
    kernel.entry = take(kernel.entry);
    kernel.module = std::move(module_);
    kernel.sites = std::move(sites_);
  }

private:
  ir::FunctionId take(ir::FunctionId id) {
    if (functions_.contains(id)) return functions_.at(id);
    ir::Function function = lowering_.module.functions[id];
    function.hot = true;
    function.pinCount = 0;
    function.directives = {.fastmath = lowering_.kernel.fastmath};
    for (ir::Location& location : function.locations) location.scope = {};
    for (ir::Block& block : function.blocks)
      for (size_t index = 0; index < block.insts.size(); ++index) {
        ir::Inst& inst = block.insts[index];
        if (lowering_.meaningOf(inst).operation.kind == Operation::Kind::Fail)
          renumberSite(function, block.insts.at(index - 1));
        if (inst.op == ir::Op::CallFunction) inst.imm = take(ir::FunctionId(inst.imm)).index;
        if (inst.op == ir::Op::CallExtern) inst.imm = take(ir::ExternId(inst.imm)).index;
      }
    return functions_[id] = module_.functions.add(std::move(function));
  }

  ir::ExternId take(ir::ExternId id) {
    if (externs_.contains(id)) return externs_.at(id);
    lowering_.kernel.operations.add(lowering_.meanings[id].operation);
    return externs_[id] = module_.externs.add(lowering_.module.externs[id]);
  }

  void renumberSite(ir::Function& function, ir::Inst& constant) {
    const FailureSite& site = lowering_.kernel.sites.at(constant.imm);
    constant.imm = llvm::find(sites_, site) - sites_.begin();
    if (std::cmp_equal(constant.imm, sites_.size())) sites_.push_back(site);
    function.values[constant.result()].range = ir::Range::only(constant.imm);
  }

  Lowering& lowering_;
  ir::Module module_;
  std::vector<FailureSite> sites_;
  std::map<ir::FunctionId, ir::FunctionId> functions_;
  std::map<ir::ExternId, ir::ExternId> externs_;
};

/// A path need not be UTF-8, and a message may have several lines.
llvm::json::Value jsonText(const std::string& text) { return llvm::json::fixUTF8(text); }

std::string onOneLine(const std::string& text) {
  std::string escaped;
  llvm::raw_string_ostream stream(escaped);
  stream.write_escaped(text);
  return escaped;
}

} // namespace

Lowering::Lowering(KernelSource from)
    : source(std::move(from)), kernel{.module = std::move(source.module),
                                      .entry = source.body,
                                      .symbol = symbolOfKernel(source.name),
                                      .place = source.origin.file + ":" + std::to_string(source.origin.line),
                                      .arguments = source.arguments,
                                      .warpSize = source.warpSize,
                                      .fastmath = source.fastmath} {
  source.origins.resize(module.functions.size());
}

Meaning Lowering::meaningOf(const ir::Inst& inst) const {
  return inst.op == ir::Op::CallExtern ? meanings[ir::ExternId(inst.imm)] : Meaning();
}

FailureSite Lowering::siteAt(ir::FunctionId id, ir::LocationId location, std::string error,
                             std::string message) const {
  const ir::Function& function = module.functions[id];
  const backend::Origin& own = source.origins[id];
  const bool isUsers = !own.isPrelude && !own.file.empty();
  const backend::Origin& origin = isUsers ? own : source.origin;
  FailureSite site{std::move(error), std::move(message), origin.file, origin.line,
                   isUsers ? function.name : source.name};
  if (location && function.locations[location].span.line != 0) {
    site.file = module.constants[function.locations[location].scope].text;
    site.line = function.locations[location].span.line;
  }
  return site;
}

void Lowering::refuse(ir::FunctionId id, ir::LocationId location, const std::string& cause) const {
  const FailureSite site = siteAt(id, location, "", "");
  throw Refusal(site.file + ":" + std::to_string(site.line) + ": " + cause);
}

bool Kernel::waits() const { return llvm::any_of(operations, std::mem_fn(&Operation::waits)); }

uint64_t Kernel::bytesOf(Space space) const {
  uint64_t bytes = 0;
  for (const Memory& memory : memories)
    if (memory.space == space) bytes += memory.bytes();
  return bytes;
}

Kernel lowerKernel(KernelSource source) {
  Lowering lowering(std::move(source));
  noteFiles(lowering);
  readOperations(lowering);
  resolveFailures(lowering);
  requireDeviceCode(lowering);
  narrowToWords(lowering);
  buildEntry(lowering);
  optimize::simplify(lowering.module);
  typeAddresses(lowering);
  optimize::simplify(lowering.module);
  Compactor(lowering).run();
  relaxUnseenAtomics(lowering.kernel);
  if (const std::optional<std::string> problem = ir::verify(lowering.module, ir::Stage::Narrowed))
    fault("in a GPU kernel, " + *problem);
  return std::move(lowering.kernel);
}

std::string print(const Kernel& kernel) {
  std::string text = "; kernel " + kernel.symbol + "\n";
  for (const Argument& argument : kernel.arguments)
    text += "; argument " + argument.name + ": " + argument.form + (argument.isRead ? ", read" : "") +
            (argument.isWritten ? ", written" : "") + "\n";
  for (const auto [index, memory] : llvm::enumerate(kernel.memories))
    text += "; memory " + std::to_string(index) + (memory.space == Space::Shared ? ": shared " : ": local ") +
            std::string(nameOf(memory.element)) + "[" + std::to_string(memory.count) + "]\n";
  for (const auto [index, site] : llvm::enumerate(kernel.sites))
    text += "; site " + std::to_string(index) + ": " +
            onOneLine(site.file + ":" + std::to_string(site.line) + ": " + site.error + ": " + site.message) +
            "\n";
  return text + ir::print(kernel.module, ir::Names::Keep);
}

std::string factsOf(const Kernel& kernel) {
  llvm::json::Array arguments, sites;
  for (const Argument& argument : kernel.arguments)
    arguments.push_back(llvm::json::Object{{"name", argument.name},
                                           {"form", argument.form},
                                           {"words", argument.words.size()},
                                           {"reads", argument.isRead},
                                           {"writes", argument.isWritten}});
  for (const FailureSite& site : kernel.sites)
    sites.push_back(llvm::json::Object{
        {"error", site.error},
        {"message", jsonText(site.message)},
        {"file", jsonText(site.file)},
        {"line", site.line},
        {"function", site.function},
        {"retry", site.message == kPast64Bits || site.message.ends_with("needs CPython")}});
  const llvm::json::Value facts = llvm::json::Object{{"version", 1},
                                                     {"symbol", kernel.symbol},
                                                     {"warp", kernel.warpSize},
                                                     {"waits", kernel.waits()},
                                                     {"casts", kernel.casts},
                                                     {"shared_bytes", kernel.bytesOf(Space::Shared)},
                                                     {"local_bytes", kernel.bytesOf(Space::Local)},
                                                     {"arguments", std::move(arguments)},
                                                     {"sites", std::move(sites)}};
  std::string text;
  llvm::raw_string_ostream(text) << facts;
  return text;
}

} // namespace hasten::gpu

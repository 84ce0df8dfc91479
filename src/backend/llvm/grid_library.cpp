// GPU kernels for the CPU. A thread is a function that returns where it has to wait, and later goes on from
// there, so it needs no stack of its own. runtime/grid/scheduler.cpp calls it.

#include "backend/llvm/device_emitter.h"
#include "backend/llvm/gpu_kernels.h"
#include "backend/llvm/link.h"
#include "backend/llvm/optimize.h"
#include "backend/llvm/pass_runner.h"
#include "backend/llvm/recovery.h"
#include "backend/llvm/retarget.h"
#include "runtime/grid/thread.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/Local.h>

namespace hasten::backend {
namespace {

constexpr const char* kGridEntry = "hasten_grid_run";
/// A placeholder, which takes a grid::Pause. It does nothing if that is Ended.
constexpr const char* kPause = "grid.pause";
/// A thread yields once in so many atomics, in case it is spinning.
constexpr uint32_t kAtomicsInATurn = 64;

class GridEmitter final : public DeviceEmitter {
public:
  using DeviceEmitter::DeviceEmitter;

  llvm::Function* run() {
    llvm::Type* pointer = builder_.getPtrTy();
    auto* resume = llvm::Function::Create(
        llvm::FunctionType::get(builder_.getInt32Ty(), {pointer, pointer, pointer, pointer}, false),
        llvm::Function::ExternalLinkage, "hasten_grid_resume", module_);
    resume->setDoesNotThrow();
    resume->addFnAttr(kernel_.waits() ? llvm::Attribute::NoInline : llvm::Attribute::AlwaysInline);
    builder_.SetInsertPoint(llvm::BasicBlock::Create(module_.getContext(), "", resume));
    llvm::SmallVector<llvm::Value*> arguments;
    for (const auto [index, word] : llvm::enumerate(words()))
      arguments.push_back(
          builder_.CreateLoad(typeOfWord(word), at(resume->getArg(1), index * sizeof(uint64_t))));
    emitThread(resume->getArg(0), arguments);
    builder_.CreateRet(builder_.getInt32(static_cast<uint32_t>(grid::Pause::Ended)));
    return resume;
  }

private:
  llvm::Value* at(llvm::Value* base, uint64_t offset) {
    return builder_.CreateConstInBoundsGEP1_64(builder_.getInt8Ty(), base, offset);
  }

  llvm::Value* numberOf(grid::Pause why) { return builder_.getInt32(static_cast<uint32_t>(why)); }

  void pause(llvm::Value* why) {
    builder_.CreateCall(module_.getOrInsertFunction(kPause, builder_.getVoidTy(), builder_.getInt32Ty()),
                        why);
  }

  llvm::Value* place(const Operation& operation) override {
    static_assert(grid::kGridDim == 3 * static_cast<int>(Operation::Kind::GridDim));
    const size_t offset =
        operation.kind == Operation::Kind::Lane
            ? offsetof(grid::Thread, lane)
            : ((3 * static_cast<size_t>(operation.kind)) + operation.number) * sizeof(uint32_t);
    return builder_.CreateLoad(builder_.getInt32Ty(), at(context(), offset));
  }

  void synchronize(bool isWholeBlock) override {
    pause(numberOf(isWholeBlock ? grid::Pause::ForBlock : grid::Pause::ForWarp));
  }

  llvm::Value* shuffle(llvm::Value* bits, llvm::Value* lane) override {
    builder_.CreateStore(builder_.CreateZExt(bits, builder_.getInt64Ty()),
                         at(context(), offsetof(grid::Thread, offered)));
    builder_.CreateStore(lane, at(context(), offsetof(grid::Thread, source)));
    pause(numberOf(grid::Pause::ForShuffle));
    return builder_.CreateTrunc(
        builder_.CreateLoad(builder_.getInt64Ty(), at(context(), offsetof(grid::Thread, received))),
        bits->getType());
  }

  llvm::Value* sharedMemory(size_t number) override {
    uint64_t offset = 0;
    for (const gpu::Memory& memory : llvm::ArrayRef(kernel_.memories).take_front(number))
      if (memory.space == gpu::Space::Shared) offset += memory.bytes();
    return at(builder_.CreateLoad(builder_.getPtrTy(), at(context(), offsetof(grid::Thread, shared))),
              offset);
  }

  void fail(llvm::Value* site) override {
    builder_.CreateStore(builder_.CreateAdd(site, builder_.getInt64(1)),
                         at(context(), offsetof(grid::Thread, failure)));
  }

  llvm::Value* math(llvm::StringRef symbol, Arguments arguments) override {
    return callPure(symbol, arguments);
  }

  /// As in the emulation, threads overlap only in a kernel that waits.
  void beforeAtomic() override {
    if (!kernel_.waits()) return;
    llvm::Value* counter = at(context(), offsetof(grid::Thread, atomicsDone));
    llvm::Value* done =
        builder_.CreateAdd(builder_.CreateLoad(builder_.getInt32Ty(), counter), builder_.getInt32(1));
    builder_.CreateStore(done, counter);
    llvm::Value* isOver = builder_.CreateIsNull(builder_.CreateAnd(done, kAtomicsInATurn - 1));
    pause(builder_.CreateSelect(isOver, numberOf(grid::Pause::ToYield), numberOf(grid::Pause::Ended)));
  }
};

/// Puts each of the function's stack slots in the memory, from `size` on. Gives the size after them.
uint64_t moveSlots(llvm::Function& function, llvm::Value* memory, uint64_t size) {
  llvm::IRBuilder<> builder(function.getContext());
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function)))
    if (instruction.isLifetimeStartOrEnd()) instruction.eraseFromParent();
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    auto* slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (slot == nullptr) continue;
    size = llvm::alignTo(size, slot->getAlign());
    builder.SetInsertPoint(&function.getEntryBlock(), function.getEntryBlock().begin());
    slot->replaceAllUsesWith(builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), memory, size));
    size += *slot->getAllocationSize(function.getDataLayout());
    slot->eraseFromParent();
  }
  return llvm::alignTo(size, grid::kAlignment);
}

/// Makes each pause a return, and a call with the same `saved` go on after it.
void makeResumable(llvm::Function& resume, grid::Needs& needs) {
  llvm::Value* saved = resume.getArg(2);
  llvm::BasicBlock* start = &resume.getEntryBlock();
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(resume.getContext(), "", &resume, start));
  llvm::SwitchInst* dispatch = builder.CreateSwitch(builder.CreateLoad(builder.getInt32Ty(), saved), start);
  needs.localBytes = moveSlots(resume, resume.getArg(3), 0);

  llvm::Function* pause = resume.getParent()->getFunction(kPause);
  while (pause != nullptr && !pause->use_empty()) {
    auto* call = llvm::cast<llvm::CallInst>(pause->user_back());
    llvm::Value* why = call->getArgOperand(0);
    llvm::BasicBlock* before = call->getParent();
    llvm::BasicBlock* after = before->splitBasicBlock(call);
    llvm::BasicBlock* leave = llvm::BasicBlock::Create(resume.getContext(), "", &resume);
    call->eraseFromParent();
    before->getTerminator()->eraseFromParent();
    builder.SetInsertPoint(before);
    if (llvm::isa<llvm::Constant>(why) && !llvm::cast<llvm::Constant>(why)->isNullValue())
      builder.CreateBr(leave);
    else
      builder.CreateCondBr(builder.CreateIsNotNull(why), leave, after);
    builder.SetInsertPoint(leave);
    llvm::ConstantInt* number = builder.getInt32(dispatch->getNumCases() + 1);
    builder.CreateStore(number, saved);
    builder.CreateRet(why);
    dispatch->addCase(number, after);
  }

  const llvm::DominatorTree dominators(resume);
  std::vector<llvm::Instruction*> kept;
  for (llvm::Instruction& instruction : llvm::instructions(resume))
    if (llvm::any_of(instruction.uses(),
                     [&](const llvm::Use& use) { return !dominators.dominates(&instruction, use); }))
      kept.push_back(&instruction);
  for (llvm::Instruction* instruction : kept) llvm::DemoteRegToStack(*instruction);
  needs.savedBytes = moveSlots(resume, saved, sizeof(uint64_t));
  for (const unsigned own : {0, 1, 2}) resume.addParamAttr(own, llvm::Attribute::NoAlias);
}

void addScheduler(llvm::Module& module, const grid::Needs& needs, const std::string& path,
                  const llvm::TargetMachine& machine) {
  const auto words = std::bit_cast<std::array<uint64_t, sizeof(needs) / sizeof(uint64_t)>>(needs);
  llvm::Constant* contents = llvm::ConstantDataArray::get(module.getContext(), words);
  module.insertGlobalVariable(new llvm::GlobalVariable(
      contents->getType(), true, llvm::GlobalValue::ExternalLinkage, contents, "hasten_grid_needs"));
  std::unique_ptr<llvm::Module> scheduler = readRuntime(path, module.getContext(), machine);
  readBodies(*scheduler);
  if (llvm::Linker::linkModules(module, std::move(scheduler))) fault("cannot link " + path);
  for (llvm::GlobalObject& object : module.global_objects())
    if (!object.isDeclaration() && object.getName() != kGridEntry)
      object.setLinkage(llvm::GlobalValue::InternalLinkage);
}

} // namespace

std::string buildGridLibrary(const gpu::Kernel& kernel, const std::string& runtimeDirectory) {
  const LlvmSession session;
  // A cache may be shared by several machines.
  const std::unique_ptr<llvm::TargetMachine> machine =
      createMachine(*findTarget(""), llvm::CodeGenOptLevel::Default, false);
  std::string object;
  runRecoverably([&] {
    llvm::LLVMContext context;
    configure(context);
    const std::unique_ptr<llvm::Module> module = makeModule("kernel", context, *machine);
    llvm::Function* resume = GridEmitter(kernel, *module).run();
    verify(*module);
    PassRunner(*machine).run(*module, kFlatten);
    keepSingles(*resume);
    grid::Needs needs{.sharedBytes = llvm::alignTo(kernel.bytesOf(gpu::Space::Shared), grid::kAlignment),
                      .warpSize = static_cast<uint64_t>(kernel.warpSize)};
    if (kernel.waits()) makeResumable(*resume, needs);
    addScheduler(*module, needs, runtimeDirectory + "/grid.bc", *machine);
    verify(*module);
    PassRunner(*machine).run(*module, "default<O2>");
    expandWideDivisions(*module);
    object = generateCode(*module, *machine);
  });
  return linkAlone(object, kGridEntry);
}

} // namespace hasten::backend

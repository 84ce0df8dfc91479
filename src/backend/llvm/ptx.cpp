// GPU kernels for NVIDIA's GPUs. Everything here needs the independent scheduling of threads, from sm_70 on.

#include "backend/llvm/device_emitter.h"
#include "backend/llvm/gpu_kernels.h"
#include "backend/llvm/optimize.h"
#include "backend/llvm/pass_runner.h"
#include "backend/llvm/recovery.h"
#include "backend/llvm/retarget.h"
#include "runtime/grid/grid.h"
#include "support/refusal.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Linker/Linker.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace hasten::backend {
namespace {

constexpr unsigned kSharedSpace = 3;
constexpr uint64_t kMostSharedBytes = uint64_t{48} * 1024;
constexpr unsigned kOldestArchitecture = 70;
constexpr uint32_t kAllLanes = ~uint32_t{0};

class PtxEmitter final : public DeviceEmitter {
public:
  using DeviceEmitter::DeviceEmitter;

  void run(int mostThreads) {
    scope_ = module_.getContext().getOrInsertSyncScopeID("device");
    llvm::SmallVector<llvm::Type*> params;
    for (const gpu::Word& word : words()) params.push_back(typeOfWord(word));
    params.push_back(builder_.getPtrTy());
    auto* entry = llvm::Function::Create(llvm::FunctionType::get(builder_.getVoidTy(), params, false),
                                         llvm::Function::ExternalLinkage, kernel_.symbol, module_);
    entry->setCallingConv(llvm::CallingConv::PTX_Kernel);
    entry->setConvergent();
    entry->setDoesNotThrow();
    // Otherwise a kernel may get so many registers that a large block cannot be launched.
    entry->addFnAttr("nvvm.maxntid", std::to_string(mostThreads));
    builder_.SetInsertPoint(llvm::BasicBlock::Create(module_.getContext(), "", entry));
    llvm::Value* failure = builder_.CreateAlloca(builder_.getInt64Ty());
    makeSharedMemories();
    const llvm::SmallVector<llvm::Value*> arguments(llvm::make_pointer_range(entry->args()));
    llvm::Value* none = builder_.getInt64(-1);
    builder_.CreateStore(none, failure);
    emitThread(failure, llvm::ArrayRef(arguments).drop_back());
    llvm::Value* site = builder_.CreateLoad(builder_.getInt64Ty(), failure);
    llvm::BasicBlock *failed = newBlock(), *ended = newBlock();
    builder_.CreateCondBr(builder_.CreateICmpEQ(site, none), ended, failed);
    builder_.SetInsertPoint(failed);
    report(site, arguments.back());
    builder_.CreateBr(ended);
    builder_.SetInsertPoint(ended);
    builder_.CreateRetVoid();
  }

private:
  llvm::BasicBlock* newBlock() {
    return llvm::BasicBlock::Create(module_.getContext(), "", builder_.GetInsertBlock()->getParent());
  }

  llvm::Value* read(Operation::Kind kind, unsigned axis) {
    using namespace llvm::Intrinsic;
    constexpr ID kRegisters[4][3] = {
        {nvvm_read_ptx_sreg_tid_x, nvvm_read_ptx_sreg_tid_y, nvvm_read_ptx_sreg_tid_z},
        {nvvm_read_ptx_sreg_ctaid_x, nvvm_read_ptx_sreg_ctaid_y, nvvm_read_ptx_sreg_ctaid_z},
        {nvvm_read_ptx_sreg_ntid_x, nvvm_read_ptx_sreg_ntid_y, nvvm_read_ptx_sreg_ntid_z},
        {nvvm_read_ptx_sreg_nctaid_x, nvvm_read_ptx_sreg_nctaid_y, nvvm_read_ptx_sreg_nctaid_z}};
    return builder_.CreateIntrinsic(kRegisters[static_cast<size_t>(kind)][axis], {});
  }

  /// A thread's number in its block or a block's in the grid, and how many there are.
  std::pair<llvm::Value*, llvm::Value*> numberAmong(Operation::Kind id, Operation::Kind extent,
                                                    llvm::Type* type) {
    llvm::Value *number = llvm::ConstantInt::get(type, 0), *count = llvm::ConstantInt::get(type, 1);
    for (const unsigned axis : {2, 1, 0}) {
      llvm::Value* size = builder_.CreateZExt(read(extent, axis), type);
      llvm::Value* index = builder_.CreateZExt(read(id, axis), type);
      number = builder_.CreateAdd(builder_.CreateMul(number, size), index);
      count = builder_.CreateMul(count, size);
    }
    return {number, count};
  }

  /// They start as zeros, which all threads write before any can have ended.
  void makeSharedMemories() {
    for (const auto [number, memory] : llvm::enumerate(kernel_.memories)) {
      if (memory.space != gpu::Space::Shared) continue;
      const uint64_t count = std::max<uint64_t>(memory.bytes() / sizeof(uint64_t), 1);
      auto* type = llvm::ArrayType::get(builder_.getInt64Ty(), count);
      shared_[number] = new llvm::GlobalVariable(module_, type, false, llvm::GlobalValue::InternalLinkage,
                                                 llvm::UndefValue::get(type),
                                                 kernel_.symbol + "$shared" + std::to_string(number), nullptr,
                                                 llvm::GlobalValue::NotThreadLocal, kSharedSpace);
      zero(shared_[number], count);
    }
    if (!shared_.empty()) synchronize(true);
  }

  void zero(llvm::Value* memory, uint32_t count) {
    const auto [first, step] =
        numberAmong(Operation::Kind::ThreadId, Operation::Kind::BlockDim, builder_.getInt32Ty());
    llvm::BasicBlock* before = builder_.GetInsertBlock();
    llvm::BasicBlock *loop = newBlock(), *after = newBlock();
    builder_.CreateCondBr(builder_.CreateICmpULT(first, builder_.getInt32(count)), loop, after);
    builder_.SetInsertPoint(loop);
    llvm::PHINode* index = builder_.CreatePHI(builder_.getInt32Ty(), 2);
    builder_.CreateStore(builder_.getInt64(0),
                         builder_.CreateInBoundsGEP(builder_.getInt64Ty(), memory, index));
    llvm::Value* next = builder_.CreateAdd(index, step);
    builder_.CreateCondBr(builder_.CreateICmpULT(next, builder_.getInt32(count)), loop, after);
    index->addIncoming(first, before);
    index->addIncoming(next, loop);
    builder_.SetInsertPoint(after);
  }

  llvm::Value* place(const Operation& operation) override {
    if (operation.kind != Operation::Kind::Lane) return read(operation.kind, operation.number);
    return builder_.CreateIntrinsic(llvm::Intrinsic::nvvm_read_ptx_sreg_laneid, {});
  }

  /// Neither waits for a thread that has exited. The aligned `bar.sync` would need a warp to be at one place.
  void synchronize(bool isWholeBlock) override {
    if (isWholeBlock)
      builder_.CreateIntrinsic(llvm::Intrinsic::nvvm_barrier_cta_sync_all, {builder_.getInt32(0)});
    else
      builder_.CreateIntrinsic(llvm::Intrinsic::nvvm_bar_warp_sync, {builder_.getInt32(kAllLanes)});
  }

  /// `shfl.sync` gives anything for a lane that has exited or never existed, so a ballot finds those first.
  /// It also orders no memory, which the emulation's does.
  llvm::Value* shuffle(llvm::Value* bits, llvm::Value* lane) override {
    llvm::Type* half = builder_.getInt32Ty();
    llvm::Value *all = builder_.getInt32(kAllLanes), *last = builder_.getInt32(31);
    synchronize(false);
    llvm::Value* live =
        builder_.CreateIntrinsic(llvm::Intrinsic::nvvm_vote_ballot_sync, {all, builder_.getTrue()});
    llvm::Value* wanted = builder_.CreateAnd(builder_.CreateTrunc(lane, half), last);
    llvm::Value* isLive = builder_.CreateTrunc(builder_.CreateLShr(live, wanted), builder_.getInt1Ty());
    llvm::Value* isThere = builder_.CreateAnd(isLive, builder_.CreateICmpULT(lane, builder_.getInt64(32)));
    llvm::Value* source = builder_.CreateSelect(isThere, wanted, place({Operation::Kind::Lane}));
    const auto exchange = [&](llvm::Value* part) {
      return builder_.CreateIntrinsic(llvm::Intrinsic::nvvm_shfl_sync_idx_i32, {all, part, source, last});
    };
    if (bits->getType() == half) return exchange(bits);
    llvm::Value* parts = builder_.CreateBitCast(bits, llvm::FixedVectorType::get(half, 2));
    for (const uint64_t index : {0, 1})
      parts =
          builder_.CreateInsertElement(parts, exchange(builder_.CreateExtractElement(parts, index)), index);
    return builder_.CreateBitCast(parts, bits->getType());
  }

  llvm::Value* sharedMemory(size_t number) override {
    return builder_.CreateAddrSpaceCast(shared_.at(number), builder_.getPtrTy());
  }

  void fail(llvm::Value* site) override { builder_.CreateStore(site, context()); }

  /// LLVM 22 writes each `atom` as a relaxed one, whatever its order.
  llvm::Value* update(llvm::AtomicRMWInst::BinOp how, llvm::Value* address, llvm::Value* value,
                      llvm::AtomicOrdering ordering) override {
    using enum llvm::AtomicOrdering;
    if (isReleaseOrStronger(ordering))
      builder_.CreateFence(ordering == SequentiallyConsistent ? ordering : AcquireRelease, scope_);
    llvm::Value* old = DeviceEmitter::update(how, address, value, Monotonic);
    if (isAcquireOrStronger(ordering)) builder_.CreateFence(AcquireRelease, scope_);
    return old;
  }

  /// As grid::statusWord.
  void report(llvm::Value* site, llvm::Value* status) {
    using enum Operation::Kind;
    const auto [thread, threads] = numberAmong(ThreadId, BlockDim, builder_.getInt64Ty());
    const auto capped = [&](llvm::Value* number) {
      return builder_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, number,
                                            builder_.getInt64(grid::kLastThread));
    };
    llvm::Value* block = capped(numberAmong(BlockId, GridDim, builder_.getInt64Ty()).first);
    llvm::Value* number = capped(builder_.CreateAdd(builder_.CreateMul(block, threads), thread));
    llvm::Value* word =
        builder_.CreateNot(builder_.CreateOr(builder_.CreateShl(number, grid::kSiteBits), site));
    builder_.CreateAtomicRMW(llvm::AtomicRMWInst::UMax, status, word, {}, llvm::AtomicOrdering::Monotonic,
                             scope_);
  }

  llvm::Value* math(llvm::StringRef symbol, Arguments arguments) override {
    using namespace llvm::PatternMatch;
    if (symbol == "rint") return builder_.CreateUnaryIntrinsic(llvm::Intrinsic::rint, arguments[0]);
    if (symbol == "fma") return builder_.CreateFMA(arguments[0], arguments[1], arguments[2]);
    if (symbol == "pow" && match(arguments[1], m_SpecificFP(2)))
      return builder_.CreateFMul(arguments[0], arguments[0]);
    // The prelude keeps the exponent small.
    if (symbol == "scalbln")
      return callPure("__nv_scalbn",
                      {arguments[0], builder_.CreateTrunc(arguments[1], builder_.getInt32Ty())});
    return callPure("__nv_" + symbol, arguments);
  }

  std::map<size_t, llvm::GlobalVariable*> shared_;
};

/// The headers of the loops that have no known count, and may wait for another thread.
std::vector<llvm::BasicBlock*> waitingLoops(llvm::Function& entry) {
  llvm::DominatorTree dominators(entry);
  llvm::LoopInfo loops(dominators);
  const llvm::TargetLibraryInfoImpl known(entry.getParent()->getTargetTriple());
  llvm::TargetLibraryInfo library(known);
  llvm::AssumptionCache assumptions(entry);
  llvm::ScalarEvolution evolution(entry, library, assumptions, dominators, loops);
  const auto waits = [](const llvm::Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    return call != nullptr ? call->isConvergent() : instruction.isAtomic() && !instruction.use_empty();
  };
  // A mere bound has to be small, since an overflow check gives one too.
  const auto isCounted = [&](const llvm::Loop* loop) {
    return evolution.hasLoopInvariantBackedgeTakenCount(loop) ||
           evolution.getSmallConstantMaxTripCount(loop) != 0;
  };
  std::vector<llvm::BasicBlock*> headers;
  for (const llvm::Loop* loop : loops.getLoopsInPreorder())
    if (llvm::any_of(loop->blocks(), [&](llvm::BasicBlock* block) { return llvm::any_of(*block, waits); }) &&
        !isCounted(loop))
      headers.push_back(loop->getHeader());
  return headers;
}

/// A thread that has failed will never set a flag or free a lock, so one that may wait for that ends too.
void endWaitsAfterFailure(llvm::Function& entry) {
  constexpr uint32_t kRoundsPerPoll = 1024;
  const std::vector<llvm::BasicBlock*> headers = waitingLoops(entry);
  if (headers.empty()) return;
  llvm::LLVMContext& context = entry.getContext();
  llvm::IRBuilder<> builder(&entry.getEntryBlock(), entry.getEntryBlock().begin());
  llvm::AllocaInst* rounds = builder.CreateAlloca(builder.getInt32Ty());
  builder.CreateStore(builder.getInt32(0), rounds);
  auto* ended = llvm::BasicBlock::Create(context, "abandoned", &entry);
  llvm::IRBuilder<>(ended).CreateRetVoid();
  for (llvm::BasicBlock* header : headers) {
    llvm::BasicBlock* body = header->splitBasicBlock(header->getFirstInsertionPt());
    auto* poll = llvm::BasicBlock::Create(context, "poll", &entry);
    header->getTerminator()->eraseFromParent();
    builder.SetInsertPoint(header);
    llvm::Value* count =
        builder.CreateAdd(builder.CreateLoad(builder.getInt32Ty(), rounds), builder.getInt32(1));
    builder.CreateStore(count, rounds);
    builder.CreateCondBr(builder.CreateIsNull(builder.CreateAnd(count, kRoundsPerPoll - 1)), poll, body);
    builder.SetInsertPoint(poll);
    llvm::Value* status = builder.CreateLoad(builder.getInt64Ty(), entry.getArg(entry.arg_size() - 1), true);
    builder.CreateCondBr(builder.CreateIsNull(status), body, ended);
  }
  // What the optimizer has inferred may no longer hold.
  entry.removeFnAttr(llvm::Attribute::Memory);
  entry.removeFnAttr(llvm::Attribute::NoReturn);
  entry.setAttributes(entry.getAttributes().removeParamAttributes(context, entry.arg_size() - 1));
  llvm::DominatorTree dominators(entry);
  llvm::PromoteMemToReg(rounds, dominators);
}

std::unique_ptr<llvm::TargetMachine> createGpuMachine(const std::string& architecture) {
  TargetInfo target{.triple = "nvptx64-nvidia-cuda", .llvmTriple = "nvptx64-nvidia-cuda"};
  requireBackend(target);
  llvm::StringRef rest = architecture;
  unsigned number = 0;
  if (!rest.consume_front("sm_") || rest.consumeInteger(10, number) || number < kOldestArchitecture ||
      !createMachine(target, llvm::CodeGenOptLevel::None, false)
           ->getMCSubtargetInfo()
           ->isCPUStringValid(architecture))
    throw Refusal("`" + architecture + "` is not a CUDA architecture that Hasten knows; they start at sm_70");
  target.cpu = architecture;
  return createMachine(target, llvm::CodeGenOptLevel::Aggressive, false);
}

/// Gives what is wrong, if anything.
std::string linkLibdevice(llvm::Module& module, const std::string& path) {
  const auto isWanted = [](const llvm::Function& function) {
    return function.getName().starts_with("__nv_");
  };
  const auto wanted = llvm::find_if(module, isWanted);
  if (wanted == module.end()) return "";
  const std::string need =
      "`" + wanted->getName().drop_front(sizeof("__nv_") - 1).str() + "` needs CUDA's libdevice";
  if (path.empty()) return need + ", which was not found; set CUDA_HOME, or HASTEN_LIBDEVICE to its file";
  auto file = llvm::MemoryBuffer::getFile(path);
  if (!file) return need + ", but " + path + " cannot be read: " + file.getError().message();
  auto library = llvm::getOwningLazyBitcodeModule(std::move(*file), module.getContext());
  if (!library) return need + ", but " + path + " cannot be read: " + llvm::toString(library.takeError());
  (*library)->setTargetTriple(module.getTargetTriple());
  (*library)->setDataLayout(module.getDataLayout());
  if (llvm::Linker::linkModules(module, std::move(*library), llvm::Linker::LinkOnlyNeeded))
    return need + ", but " + path + " cannot be linked";
  for (llvm::Function& function : module) {
    if (function.isDeclaration() && isWanted(function))
      return path + " has no `" + function.getName().str() + "`";
    if (!function.isDeclaration() && function.getCallingConv() != llvm::CallingConv::PTX_Kernel)
      function.setLinkage(llvm::Function::InternalLinkage);
  }
  return "";
}

} // namespace

std::string emitPtx(std::span<const gpu::Kernel> kernels, const PtxOptions& options) {
  for (const gpu::Kernel& kernel : kernels) {
    if (kernel.warpSize != 32)
      throw Refusal(kernel.place + ": PTX has warps of 32 threads, so it cannot be for HIP");
    if (const uint64_t bytes = kernel.bytesOf(gpu::Space::Shared); bytes > kMostSharedBytes)
      throw Refusal(kernel.place + ": this asks for " + std::to_string(bytes) +
                    " bytes of shared memory, and a block has " + std::to_string(kMostSharedBytes));
  }
  const LlvmSession session;
  const std::unique_ptr<llvm::TargetMachine> machine = createGpuMachine(options.architecture);
  std::string text, problem;
  runRecoverably([&] {
    llvm::LLVMContext context;
    configure(context);
    const std::unique_ptr<llvm::Module> module = makeModule("kernels", context, *machine);
    for (const gpu::Kernel& kernel : kernels) PtxEmitter(kernel, *module).run(options.mostThreads);
    verify(*module);
    PassRunner(*machine).run(*module, kFlatten);
    llvm::for_each(*module, keepSingles);
    if (problem = linkLibdevice(*module, options.libdevice); !problem.empty()) return;
    PassRunner(*machine).run(*module, "default<O3>");
    for (const gpu::Kernel& kernel : kernels)
      if (!kernel.sites.empty()) endWaitsAfterFailure(*module->getFunction(kernel.symbol));
    expandWideDivisions(*module);
    verify(*module);
    if (options.stopsAtIr)
      llvm::raw_string_ostream(text) << *module;
    else
      text = generateCode(*module, *machine, llvm::CodeGenFileType::AssemblyFile);
  });
  if (!problem.empty()) throw Refusal(kernels.front().place + ": " + problem);
  return text;
}

} // namespace hasten::backend

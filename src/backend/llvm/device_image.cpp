#include "backend/llvm/device_image.h"

#include "backend/common/plan.h"
#include "backend/llvm/backend.h"
#include "backend/llvm/bare_metal.h"
#include "backend/llvm/link.h"
#include "backend/llvm/recovery.h"
#include "support/fault.h"

#include <llvm/ObjCopy/CommonConfig.h>
#include <llvm/ObjCopy/ELF/ELFConfig.h>
#include <llvm/ObjCopy/ELF/ELFObjcopy.h>
#include <llvm/Object/ELFObjectFile.h>

namespace hasten::backend {
namespace {

template <class T>
T readOrFault(llvm::Expected<T> result) {
  if (!result) fault("cannot read a device's object code: " + llvm::toString(result.takeError()));
  return std::move(*result);
}

std::unique_ptr<llvm::object::ObjectFile> openImage(std::string_view image) {
  return readOrFault(llvm::object::ObjectFile::createELFObjectFile({image, "kernel"}));
}

LlvmOptions optionsForDevice(const DeviceOptions& options) {
  HASTEN_ASSERT(options.device, "no device was given");
  return {.optLevel = options.optLevel,
          .hostCpu = false,
          .runtimeDirectory = options.runtimeDirectory,
          .form = Form::Executable,
          .device = options.device,
          .deviceDataSize = options.dataCapacity};
}

/// Drops the releases in rare blocks that can only end the program, after which the bare host frees all at
/// once.
void skipLastReleases(ir::Function& body) {
  Table<ir::BlockId, uint8_t> mayReturn(body.blocks.size());
  const auto leadsOn = [&](const ir::Inst& inst) {
    return inst.op == ir::Op::Return || inst.op == ir::Op::Transfer ||
           llvm::any_of(inst.edges, [&](const ir::Edge& edge) { return mayReturn[edge.target] != 0; });
  };
  for (bool grew = true; std::exchange(grew, false);)
    for (const ir::BlockId id : body.blocks.ids())
      if (!mayReturn[id] && llvm::any_of(body.blocks[id].insts, leadsOn)) grew = mayReturn[id] = true;
  for (const ir::BlockId id : body.blocks.ids())
    if (!mayReturn[id] && body.blocks[id].cold)
      std::erase_if(body.blocks[id].insts, [](const ir::Inst& inst) { return inst.op == ir::Op::Release; });
}

/// The module's body only makes the kernel's objects and writes them back. It has no deadline, but is long,
/// and each of its steps can fail with all the earlier ones to undo.
Input withCheapStartup(Input input) {
  ir::Module& module = input.module;
  for (const ir::Entry& entry : module.entries) {
    if (!entry.function) continue;
    for (const ir::FunctionId id : calleesOf(module.functions[entry.function])) {
      if (module.functions[id].name != "<module>") continue;
      module.functions[id].hot = false;
      skipLastReleases(module.functions[id]);
    }
  }
  return input;
}

/// A hidden symbol of an object file would still clash with those of the program that links it.
std::string withHiddenSymbolsLocal(std::string_view object) {
  llvm::objcopy::ELFConfig config;
  config.LocalizeHidden = true;
  std::string result;
  llvm::raw_string_ostream stream(result);
  const auto file = openImage(object);
  if (llvm::Error error = llvm::objcopy::elf::executeObjcopyOnBinary(
          {}, config, llvm::cast<llvm::object::ELFObjectFileBase>(*file), stream))
    fault("cannot rewrite a device's object code: " + llvm::toString(std::move(error)));
  return result;
}

} // namespace

std::string buildForDevice(const Input& input, const DeviceOptions& options, const BuildServices& services) {
  const std::vector<std::string> objects =
      compileObjects(withCheapStartup(input), optionsForDevice(options), services);
  services.report("linking");
  LlvmSession session;
  const std::string image = linkForDevice(objects, pathOfBareHost(options.runtimeDirectory, *options.device),
                                          options.isRelocatable);
  return options.isRelocatable ? withHiddenSymbolsLocal(image) : image;
}

std::string emitLlvmIrForDevice(const Input& input, const DeviceOptions& options) {
  return emitLlvmIr(withCheapStartup(input).module, optionsForDevice(options), input.origins);
}

std::set<std::string, std::less<>> symbolsOfBareHost(const std::string& runtimeDirectory) {
  // They are the same for each device.
  const auto file = readOrFault(
      llvm::object::ObjectFile::createObjectFile(pathOfBareHost(runtimeDirectory, *findDevice("host"))));
  std::set<std::string, std::less<>> names;
  for (const llvm::object::SymbolRef& symbol : file.getBinary()->symbols()) {
    using Symbol = llvm::object::SymbolRef;
    if ((readOrFault(symbol.getFlags()) & (Symbol::SF_Global | Symbol::SF_Undefined)) == Symbol::SF_Global)
      names.emplace(readOrFault(symbol.getName()));
  }
  return names;
}

void fillDeviceData(std::string& image, std::string_view data) {
  if (data.empty()) return;
  const auto file = openImage(image);
  for (const llvm::object::SectionRef& section : file->sections()) {
    if (readOrFault(section.getName()) != kDeviceDataSection) continue;
    const llvm::StringRef room = readOrFault(section.getContents());
    HASTEN_ASSERT(data.size() <= room.size(), "a kernel has too little room for its data");
    const auto start = image.begin() + (room.data() - image.data());
    std::fill(std::ranges::copy(data, start).out, start + std::ssize(room), '\0');
    return;
  }
  fault("a kernel has no room for data");
}

} // namespace hasten::backend

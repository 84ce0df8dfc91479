// Compiles the bare host for a device while Hasten is built. It takes seconds, which no kernel should wait
// for.
//   compile_bare_host DIRECTORY DEVICE
#include "backend/llvm/bare_metal.h"
#include "backend/llvm/retarget.h"
#include "support/fault.h"

#include <llvm/IR/Module.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/Target/TargetMachine.h>

namespace hasten::backend {
namespace {

std::string compileBareHost(const std::string& directory, const Device& device) {
  llvm::LLVMContext context;
  context.setDiscardValueNames(true);
  const auto machine = createMachine(device.machine, llvm::CodeGenOptLevel::Default, false);
  const std::unique_ptr<llvm::Module> runtime = translateBareHost(directory, device, context, *machine);
  widenArguments(*runtime, device.machine.widening);
  verify(*runtime);
  return generateCode(*runtime, *machine);
}

void writeBareHost(const std::string& directory, const std::string& name) {
  const Device* device = findDevice(name);
  HASTEN_ASSERT(device, "there is no device " + name);
  // Without its backend, a device is refused before this file would be read.
  const std::string object = hasBackend(device->machine) ? compileBareHost(directory, *device) : "";
  if (llvm::Error error =
          llvm::writeToOutput(pathOfBareHost(directory, *device), [&](llvm::raw_ostream& file) {
            file << object;
            return llvm::Error::success();
          }))
    fault(llvm::toString(std::move(error)));
}

} // namespace
} // namespace hasten::backend

int main(int count, char** words) try {
  HASTEN_ASSERT(count == 3, "give a directory and a device");
  hasten::backend::writeBareHost(words[1], words[2]);
  return 0;
} catch (const std::exception& error) {
  llvm::errs() << "compile_bare_host: " << error.what() << "\n";
  return 1;
}

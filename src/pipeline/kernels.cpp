#include "pipeline/kernels.h"

#include "backend/llvm/device_image.h"
#include "ir/text.h"
#include "kernel/front_end.h"
#include "pipeline/dialects.h"
#include "pipeline/image.h"
#include "support/refusal.h"

#include <llvm/ADT/StringExtras.h>

#include <bit>

namespace hasten {
namespace {

using syntax::Object;

constexpr size_t kLeastDataCapacity = 256;

const Device& deviceNamed(const std::string& name) {
  if (const Device* device = findDevice(name)) return *device;
  std::vector<std::string_view> names;
  for (const Device& device : knownDevices()) names.push_back(device.name);
  throw Refusal("there is no target `" + name + "`; the targets are " + llvm::join(names, ", "));
}

std::string translateKernel(const KernelRequest& request, const kernel::Gathered& gathered,
                            const backend::DeviceOptions& options, Phases& phases) {
  kernel::KernelFrontEnd frontEnd(gathered, request.device);
  auto [input, places, body] = specializeDialect(
      {.file = "<kernel>", .preludeDirectory = request.preludeDirectory, .frontEnd = &frontEnd},
      backend::symbolsOfBareHost(options.runtimeDirectory), gathered.entry, phases);
  optimizeModule(input.module, 0, phases);
  input.payload = makeImage(input.module, places);
  if (request.product == "ir") return ir::print(input.module);
  if (request.product == "llvm-ir") return backend::emitLlvmIrForDevice(input, options);
  return backend::buildForDevice(input, options, request.services);
}

} // namespace

KernelResult compileKernel(const KernelRequest& request) {
  KernelResult result;
  Phases phases(result.timings, false);
  const Device& device = deviceNamed(request.device);
  if (!llvm::is_contained({"elf", "object", "llvm-ir", "ir"}, request.product))
    throw Refusal("a kernel cannot be compiled to `" + request.product + "`");
  const kernel::Gathered gathered =
      request.function == nullptr
          ? kernel::gatherFile(request.file)
          : kernel::gatherCall(Object::borrow(request.function), Object::borrow(request.arguments),
                               Object::borrow(request.keywords));
  // With room to spare, a list can grow between calls and still find the code compiled.
  const backend::DeviceOptions options{.device = &device,
                                       .runtimeDirectory = request.runtimeDirectory + "/bare",
                                       .dataCapacity =
                                           std::bit_ceil(std::max(gathered.data.size(), kLeastDataCapacity)),
                                       .isRelocatable = request.product == "object"};
  const std::string identity = llvm::join_items(' ', "kernel", request.device, request.product,
                                                std::to_string(options.dataCapacity), gathered.identity());
  const std::string key = storeKeyOf(identity);
  phases.finished("gather");

  UnitStore* store = request.services.store;
  std::optional<std::string> image = store != nullptr ? store->find(key) : std::nullopt;
  if (!image) {
    image = translateKernel(request, gathered, options, phases);
    if (store != nullptr) store->keep(key, *image);
    phases.finished("backend");
  }
  if (!request.product.ends_with("ir")) backend::fillDeviceData(*image, gathered.data);
  result.value = Py_BuildValue(
      "{sOsOsOsOsOsO}", "image", Object::bytes(*image).get(), "services",
      Object::list(gathered.services).get(), "objects", Object::list(gathered.objects).get(), "exceptions",
      Object::list(gathered.exceptions).get(), "writeback", Object::list(gathered.writeback).get(),
      "has_result", Object::boolean(gathered.hasResult).get());
  return result;
}

KernelResult symbolizeKernel(std::string_view image, uint64_t offset) {
  std::vector<Object> frames;
  for (const backend::SourceLine& line : backend::symbolize(image, offset))
    frames.push_back(
        Object::tuple({Object::path(line.file), Object::integer(line.line), Object::string(line.function)}));
  return {Py_NewRef(Object::list(frames).get())};
}

} // namespace hasten

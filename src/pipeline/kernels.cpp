#include "pipeline/kernels.h"

#include "backend/llvm/device_image.h"
#include "ir/text.h"
#include "kernel/front_end.h"
#include "pipeline/image.h"
#include "pipeline/phases.h"
#include "specialize/specialize.h"
#include "support/fault.h"
#include "support/refusal.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>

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

void requireNoRefusal(const Report& report, const kernel::Gathered& gathered) {
  std::vector<std::string> messages;
  for (const Remark& refusal : report.refusals) {
    // One that has a code is the core's, and has the program's line.
    const bool isPlaced = refusal.code.empty() && !refusal.file.empty();
    WrittenPlace place =
        isPlaced ? WrittenPlace{refusal.file, refusal.span.line} : gathered.lines.placeOf(refusal.span.line);
    if (place.isGenerated) place = gathered.entry;
    messages.push_back(place.file + ":" + std::to_string(place.line) + ": " + refusal.message +
                       (isPlaced ? refusal.help : ""));
  }
  if (!messages.empty()) throw Refusal(llvm::join(messages, "\n"));
}

/// Gives the sites and functions the lines that the user wrote them on.
std::vector<image::Place> restorePlaces(backend::Input& input, const kernel::LineMap& lines) {
  for (backend::Origin& origin : input.origins) {
    if (origin.isPrelude) continue;
    const WrittenPlace written = lines.placeOf(origin.line);
    origin = written.isGenerated ? backend::Origin() : backend::Origin{"", written.file, written.line};
  }
  for (ir::Function& function : input.module.functions)
    for (ir::Location& location : function.locations) {
      const WrittenPlace written = lines.placeOf(location.span.line);
      location.span.line = location.span.endLine = written.isGenerated ? 0 : written.line;
    }
  std::vector<image::Place> places;
  for (ir::Site& site : input.module.sites) {
    Span& span = site.location.span;
    const WrittenPlace written = lines.placeOf(span.line);
    span.line = span.endLine = written.isGenerated ? 0 : written.line;
    places.push_back({input.module.constants.string(written.isGenerated ? "" : written.file).index,
                      site.location.scope.index, uint32_t(span.line), uint32_t(span.column + 1)});
  }
  return places;
}

std::string translateKernel(const KernelRequest& request, const kernel::Gathered& gathered,
                            const backend::DeviceOptions& options, Phases& phases) {
  kernel::KernelFrontEnd frontEnd(gathered, request.device);
  const std::unique_ptr<Program> program = loadProgram({.file = "<kernel>",
                                                        .preludeDirectory = request.preludeDirectory,
                                                        .isStandalone = true,
                                                        .frontEnd = &frontEnd});
  HASTEN_ASSERT(program, "the kernel's program does not compile");
  if (program->staysPython) requireNoRefusal({.refusals = {*program->staysPython}}, gathered);
  program->hostSymbols = backend::symbolsOfBareHost(options.runtimeDirectory);
  phases.finished("read");
  auto [module, report, sources] = specialize::specialize(*program, true);
  requireNoRefusal(report, gathered);
  if (module.entries.empty()) requireNoRefusal({.refusals = report.remarks}, gathered);
  phases.finished("specialize", module, ir::Stage::Specialized);
  optimizeModule(module, 0, phases);
  backend::Input input{.module = std::move(module),
                       .origins = originsOf(*program, sources),
                       .form = backend::Form::Executable};
  const std::vector<image::Place> places = restorePlaces(input, gathered.lines);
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
  const std::string key = llvm::toHex(llvm::BLAKE3::hash(llvm::arrayRefFromStringRef(identity)), true);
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

// The LLVM backend. This header keeps LLVM's own out of the rest of the compiler.
#pragma once

#include "backend/common/input.h"
#include "support/build_services.h"
#include "support/devices.h"

#include <set>

namespace hasten::backend {

struct LlvmOptions {
  /// 0 to 3. It applies to hot functions; the rest are always compiled as cheaply as possible.
  int optLevel = 2;
  /// Use every feature of this machine's processor rather than the portable baseline.
  bool hostCpu = true;
  /// Holds the runtime's archive and bitcode.
  std::string runtimeDirectory;
  /// The `PyInit_` symbols that make the artifact an extension module.
  std::vector<std::string> extensionInits;
  Form form = Form::Hosted;
  /// A library's name, without `lib` and `.so`.
  std::string libraryName;
  /// One that `findTarget` knows, which turns `hostCpu` off. Empty for this machine.
  std::string triple;
  /// Takes the place of `triple`. The rest of such a build is in device_image.h.
  const Device* device = nullptr;
  size_t deviceDataSize = 0;
};

/// The optimized LLVM IR of a module that has been through the whole pipeline.
std::string emitLlvmIr(const ir::Module& module, const LlvmOptions& options, Origins origins = {});

/// Compiles the module and links it, in process, with the runtime and the payload into a shared library.
/// Throws std::system_error when the file cannot be written, and InternalFault for anything else.
/// `origins` may leave out general bodies, and any functions at the end.
UnitCounts buildArtifact(const ir::Module& module, std::string_view payload, const LlvmOptions& options,
                         const std::string& path, Origins origins = {}, const BuildServices& services = {});

/// The contents of the object files that buildArtifact would link.
std::vector<std::string> compileObjects(const Input& input, const LlvmOptions& options,
                                        const BuildServices& services);

/// Those that the runtime's archive defines.
std::set<std::string, std::less<>> symbolsOfRuntime(const std::string& runtimeDirectory);

/// As in "22.1.8".
std::string llvmVersion();

} // namespace hasten::backend

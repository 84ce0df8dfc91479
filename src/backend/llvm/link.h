#pragma once

#include "backend/common/input.h"
#include "support/target_info.h"

#include <set>
#include <span>
#include <string>

namespace hasten::backend {

/// Links the contents of object files with the runtime's archive into a shared library at `path`.
/// With `extensionInits`, it is also an extension module under those names. Needs an LlvmSession.
void linkArtifact(std::span<const std::string> objects, const std::string& archive, const std::string& path,
                  std::span<const std::string> extensionInits = {});

/// The same for a program on the libc host, whose files are in `directory`. For another machine, the runtime
/// is among the objects.
void linkExecutable(std::span<const std::string> objects, const TargetInfo& target,
                    const std::string& directory, const std::string& path);

/// The same for a C library, which shows only its exports.
void linkLibrary(std::span<const std::string> objects, const TargetInfo& target, const std::string& directory,
                 const std::string& path, const std::string& name, std::span<const ir::Export> exports);

/// Links the objects with the bare host's, and gives the contents of a shared object that needs no library.
/// If it `isRelocatable` that is an object file instead, whose hidden symbols are still global.
std::string linkForDevice(std::span<const std::string> objects, const std::string& bareHost,
                          bool isRelocatable);

/// The contents of a shared library that has no runtime, and shows one symbol.
std::string linkAlone(const std::string& object, const std::string& symbol);

std::set<std::string, std::less<>> symbolsOfArchive(const std::string& path);

/// The path of glibc's libmvec, which an artifact needs only if it calls it. Empty if there is none.
const std::string& vectorMathLibrary();

} // namespace hasten::backend

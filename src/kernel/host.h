// What the live objects of the host say of themselves. python/hasten/kernel/_marks.py is the other side.
#pragma once

#include "syntax/trees.h"

namespace hasten::kernel {

using syntax::attributeOf;
using syntax::entryOf;
using syntax::Object;
using syntax::quoted;
using syntax::takeError;

/// The globals that stand for builtins start with these.
constexpr const char* kBuiltinPrefix = "hasten_kernel_";
constexpr const char* kMathPrefix = "hasten_math_";

inline std::string builtin(const std::string& name) { return kBuiltinPrefix + name; }

enum class Role : uint8_t { HostOnly, Compiled, Rpc, AsyncRpc, Extern };

struct Marked {
  Role role = Role::HostOnly;
  /// With its wrappers taken off. Null for what is no Python function.
  Object function;
  /// "staticmethod", "classmethod", "property" or empty.
  std::string descriptor;
};

Marked markedOf(Object thing);
/// The standalone spelling of one of the vocabulary's objects. Otherwise empty.
std::string vocabularyName(const Object& thing);
/// Empty unless the object is a member of that module, under its own name.
std::string nameWithin(const char* module, const Object& thing);
bool isCompiledClass(const Object& thing);
bool isHostException(const Object& thing);
std::vector<Object> firmwareExceptions();
Object typeOf(const Object& value);
std::string typeNameOf(const Object& value);
/// The stream of runtime/bare.h. Throws Refusal if the value does not fit the tag.
std::string encoded(const std::string& tag, const Object& value);

} // namespace hasten::kernel

// What the live objects of the host say of themselves. python/hasten/kernel/_marks.py is the other side.
#pragma once

#include "syntax/python.h"

namespace hasten::kernel {

using syntax::Object;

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
/// Takes the pending exception.
Object takeError();
/// Null where there is none.
Object attributeOf(const Object& owner, const std::string& name);
Object entryOf(const Object& mapping, const std::string& key);
/// The standalone spelling of one of the vocabulary's objects. Otherwise empty.
std::string vocabularyName(const Object& thing);
/// Empty unless the object is a member of that module, under its own name.
std::string nameWithin(const char* module, const Object& thing);
bool isCompiledClass(const Object& thing);
bool isHostException(const Object& thing);
std::vector<Object> firmwareExceptions();
Object typeOf(const Object& value);
std::string typeNameOf(const Object& value);
/// Source text for a str.
std::string quoted(const std::string& text);
/// The stream of runtime/bare.h. Throws Refusal if the value does not fit the tag.
std::string encoded(const std::string& tag, const Object& value);

} // namespace hasten::kernel

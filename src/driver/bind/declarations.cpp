// From Clang's view of a header to Bindings.
#include "driver/bind/macros.h"
#include "driver/console.h"
#include "driver/files.h"

#include <algorithm>
#include <set>

namespace hasten::driver {
namespace {

using clang::api;
using clang::Cursor;
using clang::CursorKind;
using clang::Type;
using clang::TypeKind;

/// Ends the binding of one declaration.
struct Unbindable {
  std::string reason;
};

bool isUnsignedInt(Type type) {
  return type.kind >= TypeKind::UnsignedPlainChar && type.kind <= TypeKind::UnsignedLongLong;
}

Type underlying(Type type) {
  type = api().canonical(type);
  return type.kind == TypeKind::Enum ? api().canonical(api().integerTypeOfEnum(api().declarationOf(type)))
                                     : type;
}

std::optional<std::string> scalarAnnotation(Type given) {
  const Type type = underlying(given);
  if (type.kind == TypeKind::Bool) return "bool";
  if (type.kind == TypeKind::Float) return "hasten.f32";
  if (type.kind == TypeKind::Double) return "float";
  if (!isUnsignedInt(type) && (type.kind < TypeKind::SignedPlainChar || type.kind > TypeKind::LongLong))
    return std::nullopt;
  return (isUnsignedInt(type) ? "hasten.u" : "hasten.i") + std::to_string(8 * api().sizeOf(type));
}

/// For a type that has no annotation.
std::string described(Type given) {
  const Type type = api().canonical(given);
  switch (type.kind) {
  case TypeKind::Function:
  case TypeKind::FunctionWithoutPrototype: return "a function";
  case TypeKind::Array:
  case TypeKind::ArrayWithoutSize: return "an array";
  case TypeKind::Record:
    if (api().declarationOf(type).kind == CursorKind::Union) return "a union";
    return api().sizeOf(type) < 0 ? "an opaque struct" : "a struct";
  case TypeKind::Pointer: {
    const std::string target = described(api().pointee(type));
    return target == "a function" ? "a function pointer" : "a pointer to " + target;
  }
  default: return quote(clang::spellingOf(type));
  }
}

std::optional<std::string> pointerAnnotation(Type type) {
  if (type.kind != TypeKind::Pointer) return std::nullopt;
  const Type target = api().pointee(type);
  // Python's bytes are unsigned.
  const bool isBytes = target.kind == TypeKind::Void || target.kind == TypeKind::SignedPlainChar;
  const std::optional<std::string> element = isBytes ? "hasten.u8" : scalarAnnotation(target);
  if (!element) return std::nullopt;
  return (api().isConst(target) ? "native.const_ptr[" : "native.ptr[") + *element + "]";
}

Bindings::Typed parameterOf(Cursor function, Type signature, unsigned index) {
  const Cursor declared = api().argument(function, index);
  const Type type = api().argumentType(signature, index);
  if (const std::optional<std::string> scalar = scalarAnnotation(type))
    return {clang::nameOf(declared), *scalar};
  const std::optional<std::string> pointer = pointerAnnotation(type);
  if (!pointer) throw Unbindable{"it takes " + described(type)};
  const bool mayBeNull = api().nullabilityOf(api().typeOf(declared)) == clang::Nullability::Nullable;
  return {clang::nameOf(declared), mayBeNull ? "ffi.nullable[" + *pointer + "]" : *pointer};
}

Bindings::Function functionOf(Cursor cursor) {
  const Type type = api().canonical(api().typeOf(cursor));
  if (api().linkageOf(cursor) != clang::Linkage::External || api().isInline(cursor))
    throw Unbindable{"a static or inline function, which has no symbol"};
  if (type.kind != TypeKind::Function) throw Unbindable{"a function without a prototype"};
  if (api().isVariadic(type)) throw Unbindable{"a variadic function"};
  if (api().conventionOf(type) != clang::Convention::C) throw Unbindable{"it has another calling convention"};
  Bindings::Function function{.name = clang::nameOf(cursor),
                              .symbol = clang::text(api().symbolOf(cursor)),
                              .declaration = clang::spellingOf(api().typeOf(cursor))};
  for (int index = 0; index < api().argumentCount(type); ++index)
    function.params.push_back(parameterOf(cursor, type, index));
  const Type result = api().resultType(type);
  function.result = result.kind == TypeKind::Void ? "None" : scalarAnnotation(result).value_or("");
  if (function.result.empty()) throw Unbindable{"it returns " + described(result)};
  return function;
}

/// Clang describes what has no name, as in "(unnamed at a.h:1:1)".
bool isAnonymous(const std::string& name) { return name.empty() || name.find(' ') != std::string::npos; }

std::vector<Bindings::Typed> fieldsOf(Type record) {
  if (const std::string sort = described(record); sort != "a struct") throw Unbindable{sort};
  std::vector<Bindings::Typed> fields;
  for (const Cursor member : clang::childrenOf(api().definitionOf(api().declarationOf(record)))) {
    if (member.kind == CursorKind::Struct || member.kind == CursorKind::Union)
      throw Unbindable{"a struct with another struct or a union inside"};
    if (member.kind != CursorKind::Field) continue;
    if (api().isBitField(member)) throw Unbindable{"a struct with a bit-field"};
    const std::optional<std::string> type = scalarAnnotation(api().typeOf(member));
    if (!type)
      throw Unbindable{"its field " + quote(clang::nameOf(member)) + " is " +
                       described(api().typeOf(member))};
    fields.push_back({clang::nameOf(member), *type});
  }
  return fields;
}

/// The header, and the files that it includes which cannot stand alone. docs/foreign.md has the rule.
std::set<std::string> ownFiles(const fs::path& header, const std::vector<Cursor>& cursors) {
  std::set<std::string> own{header};
  for (const Cursor cursor : cursors) {
    if (cursor.kind != CursorKind::Inclusion ||
        !own.contains(clang::positionOf(api().locationOf(cursor)).file))
      continue;
    const fs::path written = clang::nameOf(cursor);
    const fs::path file = clang::text(api().fileName(api().includedFile(cursor)));
    if (written.native().starts_with("bits/") || file.extension() == ".inc" || file.extension() == ".def" ||
        resolved(file).parent_path() == resolved(header).parent_path() / header.stem())
      own.insert(file);
  }
  return own;
}

class HeaderReader {
public:
  Bindings read(const std::string& file, const std::vector<std::string>& flags) && {
    const clang::ParsedFile parsed(file, flags);
    for (const auto& [position, message] : parsed.errors())
      throw Failure((position.file.empty()
                         ? "`-D`"
                         : displayPath(position.file) + ":" + std::to_string(position.line)) +
                    ": " + message);
    const std::vector<Cursor> cursors = parsed.declarations();
    const std::set<std::string> own = ownFiles(file, cursors);
    for (const Cursor cursor : cursors)
      if (own.contains(clang::positionOf(api().locationOf(cursor)).file)) add(cursor);

    const auto numbers = numericMacros(macros_, parsed, file, flags);
    for (const std::string& name : macros_) {
      if (const auto found = numbers.find(name); found != numbers.end())
        addConstant(found->second);
      else
        skip(name, "a macro that is not one number");
    }
    // A macro often stands in front of the function of its name.
    std::erase_if(bindings_.skipped, [&](const Bindings::Skipped& skipped) {
      return skipped.reason.starts_with("a macro") &&
             (functions_.contains(skipped.name) || constants_.contains(skipped.name));
    });
    return std::move(bindings_);
  }

private:
  void add(Cursor cursor) {
    const std::string name = clang::nameOf(cursor);
    // A reserved tag may still hold enumerators that are not.
    if (cursor.kind == CursorKind::Enum) addEnumerators(cursor);
    if (cursor.kind == CursorKind::Struct || cursor.kind == CursorKind::Union)
      for (const Cursor inner : clang::childrenOf(cursor))
        if (inner.kind == CursorKind::Enum) add(inner);
    if (isAnonymous(name) || cursor.kind == CursorKind::Inclusion) return;
    const bool isReserved =
        name.starts_with("__") || (cursor.kind != CursorKind::Function && name.size() > 1 && name[0] == '_' &&
                                   name[1] >= 'A' && name[1] <= 'Z');
    if (isReserved) return void(bindings_.reserved.insert(name));
    try {
      addNamed(name, cursor);
    } catch (const Unbindable& unbindable) {
      skip(name, unbindable.reason);
    }
  }

  void addNamed(const std::string& name, Cursor cursor) {
    switch (cursor.kind) {
    case CursorKind::Function: return addFunction(functionOf(cursor));
    case CursorKind::Struct:
    case CursorKind::Union:
    case CursorKind::Enum:
    case CursorKind::Typedef: return addType(name, api().canonical(api().typeOf(cursor)));
    case CursorKind::Variable: throw Unbindable{"a variable"};
    case CursorKind::Macro:
      if (api().isFunctionLike(cursor)) throw Unbindable{"a macro with parameters"};
      if (std::ranges::count(macros_, name) == 0) macros_.push_back(name);
      return;
    default: return;
    }
  }

  /// A later declaration may give the function another symbol.
  void addFunction(Bindings::Function function) {
    const auto [earlier, isNew] = functions_.try_emplace(function.name, bindings_.functions.size());
    if (isNew)
      bindings_.functions.push_back(std::move(function));
    else
      bindings_.functions[earlier->second].symbol = function.symbol;
  }

  void addType(const std::string& name, Type type) {
    const std::string spelling = clang::spellingOf(type);
    if (!types_.emplace(name, spelling).second) return;
    if (type.kind != TypeKind::Record) {
      const std::optional<std::string> scalar = type.kind == TypeKind::Enum ? "int" : scalarAnnotation(type);
      if (!scalar) throw Unbindable{"a name for " + described(type)};
      return bindings_.aliases.push_back({name, *scalar});
    }
    std::vector<Bindings::Typed> fields = fieldsOf(type);
    const auto [earlier, isNew] = structs_.try_emplace(spelling, bindings_.structs.size());
    if (isNew)
      bindings_.structs.push_back({name, std::move(fields)});
    else
      bindings_.structs[earlier->second].otherNames.push_back(name);
  }

  void addEnumerators(Cursor enumeration) {
    const bool isUnsigned = isUnsignedInt(underlying(api().typeOf(enumeration)));
    for (const Cursor member : clang::childrenOf(enumeration)) {
      if (member.kind != CursorKind::Enumerator) continue;
      const std::string name = clang::nameOf(member);
      if (name.starts_with("__"))
        bindings_.reserved.insert(name);
      else
        addConstant({name, "int",
                     isUnsigned ? std::to_string(api().unsignedEnumerator(member))
                                : std::to_string(api().signedEnumerator(member))});
    }
  }

  /// A macro hides the enumerator of its name, which it often just repeats.
  void addConstant(const Bindings::Constant& constant) {
    const auto [earlier, isNew] = constants_.try_emplace(constant.name, bindings_.constants.size());
    (isNew ? bindings_.constants.emplace_back() : bindings_.constants[earlier->second]) = constant;
  }

  void skip(const std::string& name, const std::string& reason) {
    if (skipped_.emplace(name, reason).second) bindings_.skipped.push_back({name, reason});
  }

  using Positions = std::map<std::string, size_t>;
  using Pairs = std::set<std::pair<std::string, std::string>>;
  Bindings bindings_;
  std::vector<std::string> macros_;
  Positions functions_, structs_, constants_;
  Pairs types_, skipped_;
};

} // namespace

Bindings readHeader(const std::string& file, const std::vector<std::string>& flags) {
  return HeaderReader().read(fs::absolute(file), flags);
}

} // namespace hasten::driver

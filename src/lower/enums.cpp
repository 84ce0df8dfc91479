// The enumerators of an `Enum` or an `IntEnum`.
#include "lower/classes.h"

#include "lower/constants.h"

#include <llvm/ADT/STLExtras.h>

namespace hasten::lower {
namespace {

using syntax::Kind;
using syntax::Node;
using syntax::Object;

constexpr std::string_view kRefused[] = {"__init__",  "__eq__", "__ne__", "__hash__",
                                         "__order__", "name",   "value"};

bool compares(const Object& a, int how, const Object& b) {
  const Object result = Object::attempt(PyObject_RichCompare(a.get(), b.get(), how));
  return result && result.isTrue();
}

/// One more than the largest. Before 3.13 that has to be the last too, since those versions differ otherwise.
Object nextValue(const std::vector<Object>& values) {
  if (values.empty()) return Object::integer(1);
  if (!std::ranges::all_of(values, [](const Object& value) { return PyLong_CheckExact(value.get()); }))
    return {};
  const Object& largest =
      *std::ranges::max_element(values, [](auto& a, auto& b) { return compares(a, Py_LT, b); });
  if (syntax::kPythonVersion < 313 && !compares(largest, Py_EQ, values.back())) return {};
  return Object::take(PyNumber_Add(largest.get(), Object::integer(1).get()));
}

/// The enum machinery takes `_name_` as an instruction, and leaves a private name alone.
bool isReserved(const std::string& name) {
  return !isSpecial(name) && name.starts_with('_') &&
         (name.ends_with('_') || name.find("__") != std::string::npos);
}

} // namespace

bool ClassReader::readEnum(Class& cls) {
  ClassShape& shape = cls.shape;
  // Enumerators are shared objects, so a store anywhere may reach one.
  const std::set<std::string>& stored = uses_.attributesStored;
  if (cls.isIrregular || shape.slots || uses_.storesAnything || stored.contains("_value_") ||
      stored.contains("_name_") || std::ranges::any_of(shape.members, [](auto& entry) {
        return isReserved(entry.first) || llvm::is_contained(kRefused, entry.first);
      }))
    return false;

  std::vector<Object> values;
  std::map<std::string, Object> locals;
  const Object firstWith = Object::take(PyDict_New());
  for (const auto& [name, annotation, expression] : cls.declarations) {
    if (!expression || isSpecial(name) || shape.members[name].function) continue;
    const bool isAuto = expression.is(Kind::Call) && libraryName(cls, expression["func"]) == "enum.auto" &&
                        expression.children().size() == 1;
    // In `A = B = auto()` the second shares the value of the first.
    const bool isShared = std::ranges::count(cls.declarations, expression, &Declaration::value) > 1;
    const Object value =
        isAuto && !isShared ? nextValue(values) : fold(cls.module, cls.scope, expression, locals);
    if (!value || !compares(value, Py_EQ, value) ||
        (shape.sort == Sort::IntEnum && !PyLong_CheckExact(value.get())))
      return false;
    const Object index = Object::integer(static_cast<long long>(values.size()));
    const int canonical =
        Object::borrow(PyDict_SetDefault(firstWith.get(), value.get(), index.get())).toInt();
    values.push_back(locals[name] = value);
    shape.enumerators.push_back(
        {name, intern(constants_, values[canonical]), static_cast<uint32_t>(canonical)});
    shape.members.erase(name);
  }
  // What is not a descriptor would be an enumerator.
  if (std::ranges::any_of(shape.members,
                          [](auto& entry) { return !entry.second.function && !isSpecial(entry.first); }))
    return false;
  for (auto& [name, member] : shape.members)
    if (member.kind != MemberKind::Property && stored.contains(name)) member = {};
  return true;
}

} // namespace hasten::lower

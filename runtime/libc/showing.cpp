// `str` and `repr` of objects.
#include "runtime/libc/big_ints.h"
#include "runtime/libc/codecs.h"
#include "runtime/libc/os_errors.h"
#include "runtime/libc/tokens.h"
#include "runtime/libc/writer.h"
#include "runtime/standalone_library.h"

#include <algorithm>

using namespace hasten::runtime;

namespace {

const char* nameOfClass(PyObject* cls) { return as<ExceptionClass>(cls)->name; }
PyObject* fromUtf8(const char* text) { return PyUnicode_DecodeUTF8(text, int64_t(strlen(text)), nullptr); }

PyObject* quoted(PyObject* object) {
  const Characters text(object);
  const auto holds = [&](char quote) { return PyUnicode_FindChar(object, quote, 0, text.length, 1) >= 0; };
  const Py_UCS4 quote = holds('\'') && !holds('"') ? U'"' : U'\'';
  Writer result;
  if (text.isBytes) result.put('b');
  result.put(quote);
  for (int64_t i = 0; i < text.length; ++i) {
    const Py_UCS4 point = text[i];
    if (point == quote || point == '\\')
      result.put('\\'), result.put(point);
    else if (point == '\n' || point == '\r' || point == '\t')
      result.put(point == '\n' ? "\\n" : point == '\r' ? "\\r" : "\\t");
    else if (point < 0x7f ? point >= ' '
                          : !text.isBytes && hasten::unicode::has(point, hasten::unicode::kPrintable))
      result.put(point);
    else
      result.put(Escape(point).text);
  }
  result.put(quote);
  return result.finish();
}

PyObject* inParentheses(PyObject* before, TupleObject& items, bool marksOne) {
  Writer result;
  result.take(before);
  result.put('(');
  for (PyObject*& item : items) {
    if (&item != items.begin()) result.put(", ");
    result.take(hasten_object_repr(item));
  }
  result.put(marksOne && items.length == 1 ? ",)" : ")");
  return result.finish();
}

PyObject* reprOfMember(PyObject* member, const MemberLabel& label) {
  Writer result;
  result.put('<'), result.take(newReference(label.className));
  result.put('.'), result.take(newReference(label.name));
  result.put(": "), result.take(hasten_object_str(member)), result.put('>');
  return result.finish();
}

std::nullptr_t refuseToken() {
  return raise(Error::NotImplementedError, "a function, class or module cannot be shown without CPython");
}

const ExceptionClass& classOfException(PyObject* exception) {
  return *as<ExceptionClass>(as<ExceptionObject>(exception)->cls);
}

/// Generated code calls such a method itself, but not for an exception that is inside another object.
std::nullptr_t refuseOwnText() {
  return raise(Error::NotImplementedError,
               "an exception's own text cannot be shown within another without CPython");
}

} // namespace

PyObject* hasten_object_repr(PyObject* object) {
  switch (object->kind) {
  case ObjectKind::None: return fromUtf8("None");
  case ObjectKind::Bool: return fromUtf8(object == &_Py_TrueStruct ? "True" : "False");
  case ObjectKind::Int:
    return labelOf(object) ? reprOfMember(object, *labelOf(object)) : hasten_object_str(object);
  case ObjectKind::Float: return hasten_float_to_str(hasten_unbox_float(object));
  case ObjectKind::Str:
  case ObjectKind::Bytes: return quoted(object);
  case ObjectKind::Tuple: return inParentheses(fromUtf8(""), *as<TupleObject>(object), true);
  case ObjectKind::Exception:
    if (classOfException(object).hasOwnRepr) return refuseOwnText();
    return inParentheses(hasten_type_name(object), *as<ExceptionObject>(object)->arguments, false);
  case ObjectKind::Class: {
    Writer result;
    PyObject* prefix = as<ExceptionClass>(object)->prefix;
    result.put(prefix && PyUnicode_GET_LENGTH(prefix) == 0 ? "<class '__main__." : "<class '");
    if (prefix) result.take(newReference(prefix));
    result.take(fromUtf8(nameOfClass(object)));
    result.put("'>");
    return result.finish();
  }
  case ObjectKind::Token: break;
  }
  return object->width == kLookalike ? newReference(as<Lookalike>(object)->shown) : refuseToken();
}

PyObject* hasten_new_lookalike(PyObject* shown) {
  PyObject* object = allocate(ObjectKind::Token, sizeof(Lookalike));
  if (!object) return nullptr;
  object->width = kLookalike;
  const auto finalize = [](PyObject* dying) { hasten_release_object(as<Lookalike>(dying)->shown); };
  *as<Lookalike>(object) = {{*object, finalize}, newReference(shown)};
  return object;
}

PyObject* hasten_object_str(PyObject* object) {
  if (object->kind == ObjectKind::Str) return newReference(object);
  if (object->kind == ObjectKind::Int) return hasten_int_to_str(valueOfInt(object));
  if (object->kind != ObjectKind::Exception) return hasten_object_repr(object);
  if (PyObject* text = as<ExceptionObject>(object)->text; classOfException(object).hasOwnStr)
    return text ? newReference(text) : refuseOwnText();
  if (PyObject* text = as<ExceptionObject>(object)->text; text && isInstance(object, Error::UnicodeError))
    return newReference(text);
  if (hasOsErrorText(*as<WholeException>(object))) return osErrorText(*as<WholeException>(object));
  TupleObject& arguments = *as<ExceptionObject>(object)->arguments;
  if (arguments.length != 1)
    return arguments.length == 0 ? fromUtf8("") : hasten_object_repr(&arguments.base);
  const bool showsKey = isInstance(object, Error::KeyError) && !isInstance(object, Error::OSError);
  return (showsKey ? hasten_object_repr : hasten_object_str)(*arguments.begin());
}

PyObject* hasten_str_escaped(PyObject* shown) {
  const Characters text(shown);
  Writer result;
  for (int64_t i = 0; i < text.length; ++i)
    text[i] < 0x80 ? result.put(text[i]) : result.put(Escape(text[i]).text);
  return result.finish();
}

PyObject* hasten_type_name(PyObject* object) {
  constexpr const char* kNames[] = {"NoneType", "bool", "int", "float", "str", "bytes", "tuple", "", "type"};
  if (object->kind == ObjectKind::Token) return refuseToken();
  if (labelOf(object)) return newReference(labelOf(object)->className);
  return fromUtf8(object->kind == ObjectKind::Exception ? nameOfClass(as<ExceptionObject>(object)->cls)
                                                        : kNames[int(object->kind)]);
}

PyObject* hasten_object_format(PyObject* object, PyObject* spec) {
  if (PyUnicode_GET_LENGTH(spec) == 0) return hasten_object_str(object);
  if (object->kind >= ObjectKind::Bool && object->kind <= ObjectKind::Str)
    return host::format(newReference(object), spec, false);
  const Ref name(hasten_type_name(object));
  const Ref spelled(name ? PyUnicode_AsUTF8String(name) : nullptr);
  return spelled ? raise(Error::TypeError, "unsupported format string passed to %s.__format__",
                         PyBytes_AS_STRING(spelled))
                 : nullptr;
}

// ---- The lists and structs whose `repr` is under way, innermost last

namespace {

HastenList** underWay;
size_t depthOfRepr;

} // namespace

int32_t hasten_enter_repr(HastenList* value) {
  if (std::find(underWay, underWay + depthOfRepr, value) != underWay + depthOfRepr) return 0;
  void* longer = realloc(static_cast<void*>(underWay), (depthOfRepr + 1) * sizeof(HastenList*));
  if (!longer) return raiseNoMemory(), -1;
  underWay = static_cast<HastenList**>(longer);
  underWay[depthOfRepr++] = value;
  return 1;
}

void hasten_leave_repr(HastenList*) { --depthOfRepr; }

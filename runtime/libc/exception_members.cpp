#include "runtime/exception_members.h"

#include "runtime/common/characters.h"
#include "runtime/libc/errors.h"

using namespace hasten::runtime;

namespace {

ExceptionObject* asException(PyObject* object) {
  return object->kind == ObjectKind::Exception ? as<ExceptionObject>(object) : nullptr;
}

ExceptionField* findField(PyObject* object, PyObject* name) {
  ExceptionField* field = asException(object) ? asException(object)->fields : nullptr;
  while (field && field->name != name) field = field->next;
  return field;
}

/// This host does not know what attributes the builtin types have.
int32_t refuseMember(const char* name) {
  return raise(Error::NotImplementedError, "the attribute '%s' of this object needs CPython", name), -1;
}

bool hasBuiltinAttributes(PyObject* exception) {
  for (const Error error : {Error::AttributeError, Error::ImportError, Error::NameError, Error::OSError,
                            Error::StopIteration, Error::SystemExit, Error::UnicodeError})
    if (isInstance(exception, error)) return true;
  return false;
}

} // namespace

PyObject* hasten_new_exception_class(PyObject* name, PyObject* prefix, PyObject* base, PyObject* secondBase,
                                     int64_t number, bool hasOwnStr, bool hasOwnRepr) {
  // Neither it nor its name is ever freed.
  PyObject* spelled = PyUnicode_AsUTF8String(name);
  PyObject* cls = spelled ? allocate(ObjectKind::Class, sizeof(ExceptionClass)) : nullptr;
  if (cls)
    *as<ExceptionClass>(cls) = {{kImmortal, ObjectKind::Class},
                                PyBytes_AS_STRING(spelled),
                                as<ExceptionClass>(base),
                                false,
                                hasOwnStr,
                                hasOwnRepr,
                                number,
                                newReference(prefix),
                                secondBase == Py_None ? nullptr : as<ExceptionClass>(secondBase)};
  return cls;
}

int64_t hasten_exception_class_number(PyObject* object) {
  return asException(object) ? as<ExceptionClass>(asException(object)->cls)->number : 0;
}

PyObject* hasten_class_of_exception(PyObject* object) {
  return newReference(asException(object) ? asException(object)->cls : Py_None);
}

bool hasten_is_exception_of(PyObject* object, PyObject* cls) {
  return asException(object) && hasten_op_exception_matches(object, cls) > 0;
}

int64_t hasten_exception_argument_count(PyObject* object) {
  return asException(object) ? asException(object)->arguments->length : refuseMember("args");
}

PyObject* hasten_exception_argument(PyObject* exception, int64_t index) {
  return newReference(as<ExceptionObject>(exception)->arguments->begin()[index]);
}

int32_t hasten_set_exception_arguments(PyObject* object, PyObject* arguments) {
  if (!asException(object)) return refuseMember("args");
  hasten_release_object(
      &std::exchange(asException(object)->arguments, as<TupleObject>(newReference(arguments)))->base);
  return 0;
}

PyObject* hasten_builtin_exception_text(PyObject* object, bool isRepr) {
  if (!asException(object)) return refuseMember(isRepr ? "__repr__" : "__str__"), nullptr;
  ExceptionObject plain = *asException(object);
  ExceptionClass cls = *as<ExceptionClass>(plain.cls);
  cls.hasOwnStr = cls.hasOwnRepr = false;
  plain.cls = &cls.base;
  return isRepr ? hasten_object_repr(&plain.base) : hasten_object_str(&plain.base);
}

void hasten_set_exception_text(PyObject* exception, PyObject* text) {
  // A MemoryError is used again, but its text is always the same.
  hasten_release_object(std::exchange(as<ExceptionObject>(exception)->text, newReference(text)));
}

bool hasten_has_exception_field(PyObject* object, PyObject* name) { return findField(object, name); }

HastenList* hasten_exception_field(PyObject* exception, PyObject* name) {
  HastenList* holder = findField(exception, name)->holder;
  return ++holder->references, holder;
}

int32_t hasten_set_exception_field(PyObject* object, PyObject* name, HastenList* holder) {
  ExceptionObject* exception = asException(object);
  if (!exception) return hasten_raise_no_member(object, name);
  ExceptionField* field = findField(object, name);
  if (!field) {
    if (!(field = static_cast<ExceptionField*>(malloc(sizeof(ExceptionField))))) return raiseNoMemory(), -1;
    *field = {exception->fields, name, nullptr};
    exception->fields = field;
  }
  ++holder->references;
  hasten_release_native(std::exchange(field->holder, holder));
  return 0;
}

int32_t hasten_raise_no_member(PyObject* object, PyObject* name) {
  const Ref spelled(PyUnicode_AsUTF8String(name));
  if (!spelled) return -1;
  if (!asException(object) || hasBuiltinAttributes(object)) return refuseMember(PyBytes_AS_STRING(spelled));
  raise(Error::AttributeError, "'%s' object has no attribute '%s'",
        as<ExceptionClass>(asException(object)->cls)->name, PyBytes_AS_STRING(spelled));
  return -1;
}

void hasten::runtime::clearException(ExceptionObject& exception) {
  hasten_release_object(&exception.arguments->base);
  hasten_release_object(exception.text);
  while (ExceptionField* field = exception.fields) {
    exception.fields = field->next;
    hasten_release_native(field->holder);
    free(field);
  }
}

PyObject* hasten_builtin_attribute(PyObject* object, PyObject* name) {
  const std::string_view spelled = Characters(name).view();
  if (spelled == "__name__" && object->kind == ObjectKind::Class) {
    const char* text = as<ExceptionClass>(object)->name;
    return PyUnicode_DecodeUTF8(text, int64_t(strlen(text)), nullptr);
  }
  if (spelled == "__name__" || !asException(object) ||
      !isInstance(object, spelled == "code" ? Error::SystemExit : Error::StopIteration))
    return hasten_raise_no_member(object, name), nullptr;
  TupleObject& arguments = *asException(object)->arguments;
  if (arguments.length == 0) return none();
  return newReference(arguments.length > 1 && spelled == "code" ? &arguments.base : *arguments.begin());
}

#include "runtime/exception_members.h"

#include "runtime/common/characters.h"
#include "runtime/libc/big_ints.h"
#include "runtime/libc/os_errors.h"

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

bool hasBuiltinAttribute(PyObject* exception, const char* name) {
  constexpr std::pair<Error, const char*> kNames[] = {
      {Error::BaseException, " add_note args with_traceback "},
      {Error::AttributeError, " name obj "},
      {Error::ImportError, " msg name name_from path "},
      {Error::NameError, " name "},
      {Error::OSError, " characters_written errno filename filename2 strerror "},
      {Error::StopIteration, " value "},
      {Error::SyntaxError, " end_lineno end_offset filename lineno msg offset print_file_and_line text "},
      {Error::SystemExit, " code "},
      {Error::UnicodeDecodeError, " encoding end object reason start "},
      {Error::UnicodeEncodeError, " encoding end object reason start "}};
  const size_t size = strlen(name);
  for (auto [error, names] : kNames)
    for (; isInstance(exception, error) && names[1]; names = strchr(names + 1, ' '))
      if (strncmp(names + 1, name, size) == 0 && names[size + 1] == ' ') return true;
  return false;
}

/// Null unless the object has a member of that name.
PyObject** memberNamed(PyObject* object, std::string_view name) {
  if (!asException(object)) return nullptr;
  WholeException& whole = *as<WholeException>(object);
  if (name == "__cause__") return &whole.cause;
  if (name == "__context__") return &whole.context;
  if (!isInstance(object, Error::OSError)) return nullptr;
  if (name == "errno") return &whole.number;
  if (name == "strerror") return &whole.reason;
  if (name == "filename") return &whole.file;
  return name == "filename2" ? &whole.secondFile : nullptr;
}

/// A chain can be of any length, so this frees it in a loop.
void releaseChain(PyObject* exception) {
  while (exception && isOnlyReference(exception)) {
    WholeException& whole = *as<WholeException>(exception);
    if (whole.cause == whole.context) Py_SETREF(whole.cause, nullptr);
    PyObject* next = std::exchange(whole.cause ? whole.cause : whole.context, nullptr);
    hasten_release_object(std::exchange(exception, next));
  }
  hasten_release_object(exception);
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

int32_t hasten_initialize_exception(PyObject* object, PyObject* arguments) {
  if (hasten_set_exception_arguments(object, arguments) < 0) return -1;
  return !isInstance(object, Error::OSError) || parseOsError(*as<WholeException>(object)) ? 0 : -1;
}

PyObject* hasten_builtin_exception_text(PyObject* object, bool isRepr) {
  if (!asException(object)) return refuseMember(isRepr ? "__repr__" : "__str__"), nullptr;
  WholeException copy = *as<WholeException>(object);
  ExceptionObject& plain = copy.base;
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
  if (isInstance(object, Error::SyntaxError))
    return raise(Error::NotImplementedError, "giving a SyntaxError an attribute needs CPython"), -1;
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
  if (!asException(object) || hasBuiltinAttribute(object, PyBytes_AS_STRING(spelled)))
    return refuseMember(PyBytes_AS_STRING(spelled));
  raise(Error::AttributeError, "'%s' object has no attribute '%s'",
        as<ExceptionClass>(asException(object)->cls)->name, PyBytes_AS_STRING(spelled));
  return -1;
}

void hasten::runtime::clearException(ExceptionObject& exception) {
  hasten_release_object(&exception.arguments->base);
  const WholeException& whole = *as<WholeException>(&exception.base);
  for (PyObject* member : {exception.text, whole.number, whole.reason, whole.file, whole.secondFile})
    hasten_release_object(member);
  releaseChain(whole.cause), releaseChain(whole.context);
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
  if (spelled == "name" && labelOf(object)) return newReference(labelOf(object)->name);
  if (PyObject** member = memberNamed(object, spelled)) return newReference(*member ? *member : Py_None);
  if (spelled == "__suppress_context__" && asException(object))
    return newReference(as<WholeException>(object)->suppressesContext ? &_Py_TrueStruct : &_Py_FalseStruct);
  if ((spelled != "code" && spelled != "value") || !asException(object) ||
      !isInstance(object, spelled == "code" ? Error::SystemExit : Error::StopIteration))
    return hasten_raise_no_member(object, name), nullptr;
  TupleObject& arguments = *asException(object)->arguments;
  if (arguments.length == 0) return none();
  return newReference(arguments.length > 1 && spelled == "code" ? &arguments.base : *arguments.begin());
}

void hasten_set_builtin_attribute(PyObject* object, PyObject* name, PyObject* value) {
  if (PyObject** member = memberNamed(object, Characters(name).view()))
    Py_SETREF(*member, newReference(value));
}

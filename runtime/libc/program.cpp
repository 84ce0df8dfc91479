// The program's constants, sites and globals.
#include "runtime/libc/program.h"

#include "runtime/common/characters.h"
#include "runtime/libc/big_ints.h"

#include <algorithm>

namespace hasten::runtime {
namespace {

using image::Tag;

/// In order of their numbers. The payload does not align them.
struct [[gnu::packed]] SiteRecord {
  image::Record record;
  image::Site site;
};
std::span<const SiteRecord> sites;

struct [[gnu::packed]] PlaceRecord {
  image::Record record;
  image::Place place;
};
std::span<const PlaceRecord> places;

/// Those that native code does not keep itself: classes, functions and modules.
struct Global {
  Global* next;
  PyObject *globals, *name, *value;
};
Global* allGlobals;

Global* findGlobal(PyObject* globals, PyObject* name) {
  Global* global = allGlobals;
  while (global && !(global->globals == globals && global->name == name)) global = global->next;
  return global;
}

/// Null, with NameError, if it has no value.
Global* findBound(PyObject* globals, PyObject* name) {
  if (Global* global = findGlobal(globals, name); global && global->value) return global;
  const Ref spelled(PyUnicode_AsUTF8String(name));
  return spelled ? raise(Error::NameError, "name '%s' is not defined", PyBytes_AS_STRING(spelled)) : nullptr;
}

template <typename T>
T read(const char* data) {
  T value;
  return memcpy(&value, data, sizeof value), value;
}

PyObject* makeInt(std::string_view text) {
  const bool isNegative = text.starts_with('-');
  text.remove_prefix(isNegative ? 3 : 2);
  const HastenInt value = intFromDigits(text, 16, isNegative);
  return value == kHastenIntError ? nullptr : hasten_box_int(value);
}

PyObject* makeTuple(std::string_view numbers) {
  const size_t count = numbers.size() / sizeof(uint32_t);
  PyObject* tuple = allocate(ObjectKind::Tuple, sizeof(TupleObject) + count * sizeof(PyObject*));
  if (!tuple) return nullptr;
  as<TupleObject>(tuple)->length = int64_t(count);
  for (size_t i = 0; i < count; ++i)
    as<TupleObject>(tuple)->begin()[i] = hasten_constants[read<uint32_t>(&numbers[i * sizeof(uint32_t)])];
  return tuple;
}

PyObject* makeConstant(Tag tag, std::string_view data) {
  switch (tag) {
  case Tag::Bool: return data.empty() ? &_Py_FalseStruct : &_Py_TrueStruct;
  case Tag::Int: return makeInt(data);
  case Tag::Float: return hasten_box_float(read<double>(data.data()));
  case Tag::Str: return PyUnicode_DecodeUTF8(data.data(), int64_t(data.size()), "surrogatepass");
  case Tag::Bytes: return PyBytes_FromStringAndSize(data.data(), int64_t(data.size()));
  case Tag::Tuple: return makeTuple(data);
  case Tag::Builtin: return classNamed(data) ? classNamed(data) : hasten_new_token();
  default: return Py_None;
  }
}

} // namespace

bool loadProgram() {
  const char* next = hasten_program.payload;
  const char* end = next + hasten_program.payloadSize;
  for (PyObject** constant = hasten_constants; next != end; ++constant) {
    const auto [tag, size] = read<image::Record>(next);
    if (tag == Tag::Site || tag == Tag::Place) break;
    next += sizeof(image::Record) + size;
    if (!(*constant = makeConstant(tag, {next - size, size}))) return false;
    (*constant)->ob_refcnt = kImmortal;
  }
  const char* firstSite = next;
  while (next != end && read<image::Record>(next).tag == Tag::Site) next += sizeof(SiteRecord);
  sites = {reinterpret_cast<const SiteRecord*>(firstSite), reinterpret_cast<const SiteRecord*>(next)};
  places = {reinterpret_cast<const PlaceRecord*>(next), reinterpret_cast<const PlaceRecord*>(end)};
  return true;
}

void raiseErrorOfSite(int64_t site) {
  const auto numberOf = [](const SiteRecord& record) -> int64_t { return record.site.number; };
  const auto found = std::ranges::lower_bound(sites, site, {}, numberOf);
  if (found == sites.end() || numberOf(*found) != site) return;
  PyObject* cls = classNamed(Characters(hasten_constants[found->site.error]).view());
  PyObject* message = hasten_constants[found->site.message];
  hasten_raise_builtin(cls, PyUnicode_GET_LENGTH(message) == 0 ? Py_None : message);
}

image::Place placeOf(int64_t site) {
  return size_t(site) < places.size() ? places[site].place : image::Place{};
}

} // namespace hasten::runtime

using namespace hasten::runtime;

bool hasten_stress_tick(int64_t period) {
  static int64_t ticks;
  return ++ticks % period != 0;
}

// Each name is one constant, so their addresses tell them apart.
int32_t hasten_op_write_global(PyObject* globals, PyObject* name, PyObject* value) {
  Global* global = findGlobal(globals, name);
  if (!global) {
    if (!(global = static_cast<Global*>(malloc(sizeof(Global))))) return raiseNoMemory(), -1;
    *global = {allGlobals, globals, name};
    allGlobals = global;
  }
  Py_SETREF(global->value, newReference(value));
  return 0;
}

int32_t hasten_op_erase_global(PyObject* globals, PyObject* name) {
  Global* global = findBound(globals, name);
  return global ? (Py_SETREF(global->value, nullptr), 0) : -1;
}

PyObject* hasten_global_fixed(PyObject** slot, PyObject* globals, PyObject* name) {
  const Global* global = findBound(globals, name);
  return global ? *slot = newReference(global->value) : nullptr;
}

#include "runtime/bare/crossing.h"

#include "runtime/bare.h"
#include "runtime/bare/device_words.h"
#include "runtime/bare/frames.h"
#include "runtime/common/characters.h"
#include "runtime/exception_members.h"
#include "runtime/libc/big_ints.h"
#include "runtime/libc/codecs.h"
#include "runtime/libc/program.h"

#include <algorithm>

namespace hasten::runtime {
namespace {

constexpr int kParameterCount = 3;
/// Firmware's ids, for an exception that comes before the kernel has numbered its classes.
constexpr uint32_t kIdOfRuntimeError = 15, kIdOfMemoryError = 21;

/// A HastenDeviceException, whatever the size of a pointer.
struct Report {
  uint32_t id, line, column;
  std::string_view file, function, message;
  int64_t parameters[kParameterCount];
};

/// Where the device has the fields of one. The id is first, and the column follows the line.
struct RecordOffsets {
  unsigned file = wordSize(), line = file + 2 * wordSize(), function = line + 8,
           message = function + 2 * wordSize(), parameters = (message + 2 * wordSize() + 7) / 8 * 8;
};

Report readRecord(const char* record) {
  const RecordOffsets at;
  Report report{.file = sliceAt(record + at.file),
                .function = sliceAt(record + at.function),
                .message = sliceAt(record + at.message)};
  memcpy(&report.id, record, 4);
  memcpy(&report.line, record + at.line, 4);
  memcpy(&report.column, record + at.line + 4, 4);
  memcpy(report.parameters, record + at.parameters, sizeof report.parameters);
  return report;
}

void writeRecord(char* record, const Report& report) {
  const RecordOffsets at;
  setSlice(record + at.file, report.file);
  setSlice(record + at.function, report.function);
  setSlice(record + at.message, report.message);
  memcpy(record, &report.id, 4);
  memcpy(record + at.line, &report.line, 4);
  memcpy(record + at.line + 4, &report.column, 4);
  memcpy(record + at.parameters, report.parameters, sizeof report.parameters);
}

/// The start of Trace::arrival. The names of the file and the function follow.
struct Arrival {
  uint32_t id, line, column, fileSize;
};

struct NumberedClass {
  NumberedClass* next;
  PyObject* cls;
  uint32_t id;
};
NumberedClass* numberedClasses;

// ---- Arriving

PyObject* classWithId(uint32_t id) {
  for (const NumberedClass* each = numberedClasses; each; each = each->next)
    if (each->id == id) return each->cls;
  return classOf(Error::RuntimeError);
}

/// The message, and the parameters up to the last that is not 0 or that the message mentions.
int countArguments(const Report& report) {
  for (int index = kParameterCount - 1; index >= 0; --index) {
    const char mention[] = {'{', char('0' + index), 0};
    if (report.parameters[index] != 0 || report.message.find(mention) != std::string_view::npos)
      return index + 2;
  }
  return !report.message.empty();
}

PyObject* boxParameter(int64_t parameter) {
  const HastenInt value = hasten_int_from_i64(parameter);
  PyObject* object = hasten_box_int(value);
  return hasten_release_tagged(value), object;
}

PyObject* makeArguments(const Report& report) {
  PyObject* items[1 + kParameterCount] = {};
  const int count = countArguments(report);
  for (int index = 0; index < count; ++index)
    items[index] =
        index > 0 ? boxParameter(report.parameters[index - 1])
                  : PyUnicode_DecodeUTF8(report.message.data(), std::ssize(report.message), "surrogatepass");
  PyObject* tuple =
      std::count(items, items + count, nullptr) == 0 ? hasten_op_make_tuple(items, count) : nullptr;
  for (PyObject* item : items) hasten_release_object(item);
  return tuple;
}

PyObject* makeArrival(const Report& report) {
  const Arrival head{report.id, report.line, report.column, uint32_t(report.file.size())};
  PyObject* bytes = hasten_bytes_blank(int64_t(sizeof head + report.file.size() + report.function.size()));
  if (!bytes) return nullptr;
  char* start = PyBytes_AS_STRING(bytes);
  memcpy(start, &head, sizeof head);
  std::ranges::copy(report.function, std::ranges::copy(report.file, start + sizeof head).out);
  return bytes;
}

// ---- Leaving

/// A str as UTF-8. It is empty if the str is null or there is no memory, and ASCII takes none.
class Spelled {
public:
  explicit Spelled(PyObject* text)
      : bytes_(!text || PyUnicode_IS_ASCII(text) ? Py_XNewRef(text)
                                                 : encodeUtf8(text, Surrogates::Backslash)) {}
  std::string_view view() const { return bytes_ ? Characters(bytes_).view() : ""; }

private:
  Ref bytes_;
};

const NumberedClass* nearestNumbered(const ExceptionClass* cls) {
  if (!cls) return nullptr;
  for (const NumberedClass* each = numberedClasses; each; each = each->next)
    if (each->cls == &cls->base) return each;
  const NumberedClass* found = nearestNumbered(cls->parent);
  return found ? found : nearestNumbered(cls->secondParent);
}

uint32_t idOf(PyObject* exception) {
  if (const NumberedClass* found = nearestNumbered(as<ExceptionClass>(as<ExceptionObject>(exception)->cls)))
    return found->id;
  return isInstance(exception, Error::MemoryError) ? kIdOfMemoryError : kIdOfRuntimeError;
}

bool isParameter(PyObject* object) {
  if (object->kind != ObjectKind::Int) return false;
  const HastenInt value = valueOfInt(object);
  return isSmall(value) ||
         (hasten_bit_length(value) <= 64 && hasten_int_high_i64(value) == hasten_int_to_i64(value) >> 63);
}

/// Gives the message, and fills in the parameters if there are any.
PyObject* takeMessage(PyObject* exception, Report& report) {
  TupleObject& arguments = *as<ExceptionObject>(exception)->arguments;
  if (arguments.length == 0) return nullptr;
  PyObject* message = *arguments.begin();
  if (arguments.length > 1 + kParameterCount || message->kind != ObjectKind::Str ||
      !std::all_of(arguments.begin() + 1, arguments.end(), isParameter))
    // An error of a codec is the runtime's own, and has its text with it.
    return showException ? showException(exception) : Py_XNewRef(as<ExceptionObject>(exception)->text);
  for (int64_t index = 1; index < arguments.length; ++index)
    report.parameters[index - 1] = hasten_int_to_i64(valueOfInt(arguments.begin()[index]));
  return newReference(message);
}

void reportFrame(int64_t site) {
  const image::Place place = placeOf(site);
  const Spelled file(hasten_constants[place.file]), function(hasten_constants[place.function]);
  hasten_report_frame(DeviceSlice(file.view()).get(), DeviceSlice(function.view()).get(), place.line);
}

void applyArrival(std::string_view arrival, Report& report) {
  Arrival head;
  memcpy(&head, arrival.data(), sizeof head);
  arrival.remove_prefix(sizeof head);
  report.id = head.id;
  if (head.fileSize == 0) return;
  report.line = head.line, report.column = head.column;
  report.file = {arrival.data(), head.fileSize};
  report.function = {arrival.data() + head.fileSize, arrival.size() - head.fileSize};
}

} // namespace

void raiseFromDevice() {
  void* variable = static_cast<void*>(&hasten_device_exception);
  const Report report = readRecord(pointerAt(variable));
  setWord(variable, 0, 0);
  // Its text may not fit a cell, and it must not turn into a MemoryError for that.
  const LastResort lastResort;
  const Ref arguments(makeArguments(report));
  Ref arrival(arguments ? makeArrival(report) : nullptr);
  const Ref exception(arrival ? hasten_new_bare_exception(classWithId(report.id), arguments) : nullptr);
  if (!exception) return;
  // An OSError has none yet, and its `__init__` would take parameters for the names of files.
  hasten_set_exception_arguments(exception, arguments);
  as<ExceptionObject>(exception)->trace.arrival = arrival.release();
  hasten_op_reraise(exception);
}

void reportUncaught(PyObject* exception) {
  const Trace trace = as<ExceptionObject>(exception)->trace;
  if (hasten_report_frame) forEachFrame(trace, reportFrame);
  if (!__nac3_raise) return;

  const image::Place place = trace.serial != 0 ? placeOf(trace.firstSite) : image::Place{};
  const Spelled file(place.line != 0 ? hasten_constants[place.file] : nullptr),
      function(place.line != 0 ? hasten_constants[place.function] : nullptr);
  Report report{idOf(exception), place.line, place.column, file.view(), function.view()};
  const Spelled message(Ref(takeMessage(exception, report)));
  report.message = message.view();
  if (trace.arrival) applyArrival(Characters(trace.arrival).view(), report);
  HastenDeviceException record{};
  writeRecord(reinterpret_cast<char*>(&record), report);
  __nac3_raise(&record);
}

} // namespace hasten::runtime

using namespace hasten::runtime;

int32_t hasten_number_exception(int64_t id, PyObject* cls) {
  // A token stands for a builtin class that has no instances here.
  if (cls->kind != ObjectKind::Class) return 0;
  auto* numbered = static_cast<NumberedClass*>(malloc(sizeof(NumberedClass)));
  if (!numbered) return raiseNoMemory(), -1;
  *numbered = {numberedClasses, cls, uint32_t(id)};
  numberedClasses = numbered;
  return 0;
}

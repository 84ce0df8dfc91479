// Starts the program, on a stack that is large enough for any recursion limit, and ends it as CPython would.
#include "runtime/common/characters.h"
#include "runtime/libc/big_ints.h"
#include "runtime/libc/context.h"
#include "runtime/libc/program.h"
#include "runtime/libc/writer.h"

#include <csignal>
#include <cstdio>
#include <ctime>
#include <malloc.h>
#include <sys/mman.h>

using namespace hasten::runtime;

namespace {

std::span<char*> arguments;
int32_t recursionLimit = 1000;
const char* stackFloor;

int statusOfExit(TupleObject& given) {
  PyObject* code = given.length == 0 ? Py_None : given.length == 1 ? *given.begin() : &given.base;
  if (code->kind == ObjectKind::None || code->kind == ObjectKind::Bool) return code == &_Py_TrueStruct;
  if (code->kind == ObjectKind::Int)
    return hasten_bit_length(valueOfInt(code)) < 64 ? int(hasten_int_to_i64(valueOfInt(code))) : -1;
  if (const Ref text(hasten_object_str(code)); text) hasten_write_stream(2, text);
  return fputc('\n', stderr), 1;
}

int statusAfter(PyObject* exception) {
  if (!exception) return 0;
  if (isInstance(exception, Error::SystemExit))
    return statusOfExit(*as<ExceptionObject>(exception)->arguments);
  printLastLine(exception);
  if (as<ExceptionObject>(exception)->cls == classOf(Error::KeyboardInterrupt)) ::raise(SIGINT);
  return 1;
}

[[noreturn]] void runProgram() {
  void* result;
  if (loadProgram()) hasten_program.entries[0].run(onlyThread(), 0, &result);
  PyObject* exception = hasten_op_catch();
  const bool hasFlushed = hasten_flush_stream(1) == 0;
  PyObject* failure = hasten_op_catch();
  const int status = statusAfter(exception);
  if (!hasFlushed) printLastLine(failure);
  // The program may have left files open.
  fflush(nullptr);
  constexpr int kFailedToFlush = 120;
  _Exit(hasFlushed ? status : kFailedToFlush);
}

/// glibc would hand the top of the heap back whenever a table is dropped, and fault it in again for the next.
/// These are the limits that it rises to by itself, once large blocks have been freed.
void keepFreedMemory() {
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
}

void runOnLargeStack() {
  // Only the pages that are used ever take memory.
  for (size_t size = size_t{4} << 30; size > 2 * kStackReserve; size /= 4) {
    void* stack = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (stack == MAP_FAILED) continue;
    stackFloor = static_cast<char*>(stack) + kStackReserve;
    Context context;
    context.prepare(stack, size, runProgram);
    setcontext(&context.state);
  }
}

} // namespace

HastenThread* hasten::runtime::onlyThread() {
  static constexpr uint32_t kNoInterrupt = 0;
  static constinit HastenThread thread{&kNoInterrupt, 0, &recursionLimit, nullptr};
  return &thread;
}

PyObject* hasten::runtime::lastLineOf(PyObject* exception) {
  const ExceptionObject& raised = *as<ExceptionObject>(exception);
  const Ref name(hasten_type_name(exception)),
      text(raised.text ? newReference(raised.text) : hasten_object_str(exception));
  if (!name) return nullptr;
  Writer line;
  if (PyObject* prefix = as<ExceptionClass>(raised.cls)->prefix)
    line.put(Characters(prefix), 0, PyUnicode_GET_LENGTH(prefix));
  line.put(Characters(name), 0, PyUnicode_GET_LENGTH(name));
  if (text && PyUnicode_GET_LENGTH(text) > 0)
    line.put(": "), line.put(Characters(text), 0, PyUnicode_GET_LENGTH(text));
  return line.finish();
}

void hasten::runtime::printLastLine(PyObject* exception) {
  if (const Ref line(lastLineOf(exception)); line) hasten_write_stream(2, line);
  fputc('\n', stderr);
}

const char* hasten::runtime::exchangeStackFloor(const char* floor) {
  return std::exchange(stackFloor, floor);
}

int main(int count, char** words) {
  arguments = {words, size_t(count)};
  signal(SIGPIPE, SIG_IGN);
  keepFreedMemory();
  if (hasten_program.entries[0].deepStack) runOnLargeStack();
  runProgram();
}

int64_t hasten_argument_count() { return std::ssize(arguments); }

PyObject* hasten_argument_at(int64_t index) {
  return PyUnicode_DecodeUTF8(arguments[index], int64_t(strlen(arguments[index])), "surrogateescape");
}

int64_t hasten_recursion_limit() { return recursionLimit; }
void hasten_set_recursion_limit(int64_t limit) { recursionLimit = int32_t(limit); }

int32_t hasten_check_depth(HastenThread*, int64_t depth) {
  if (depth > recursionLimit) return raise(Error::RecursionError, "maximum recursion depth exceeded"), -1;
  return __builtin_frame_address(0) < stackFloor ? (raiseNoMemory(), -1) : 0;
}

int32_t hasten_check_depth_and_release(HastenThread* thread, int64_t depth) {
  return hasten_check_depth(thread, depth);
}

void hasten_traceback(int64_t site) { raiseErrorOfSite(site); }

void hasten_no_memory() {
  fflush(stdout);
  fputs("MemoryError\n", stderr);
  _Exit(1);
}

int64_t hasten_read_clock(int64_t clock) {
  timespec now{};
  clock_gettime(clockid_t(clock), &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

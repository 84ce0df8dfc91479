#include "driver/python.h"

#include "driver/console.h"
#include "driver/profile_file.h"
#include "driver/profiler.h"
#include "runtime/instruments.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <atomic>
#include <csignal>
#include <deque>
#include <fcntl.h>
#include <mutex>
#include <sys/file.h>
#include <unistd.h>

namespace hasten::driver {
namespace {

constexpr long kSampleNanoseconds = 1'000'000;

struct Counter {
  std::string name;
  bool isLine = false;
  uint64_t count = 0;
  std::atomic<uint64_t> samples = 0;
  std::map<std::string, uint64_t> types;
};

struct Recording {
  fs::path file;
  pid_t process = getpid();
  timer_t timer{};
  std::mutex guard;
  std::deque<Counter> counters;
  /// A name is a constant of an artifact, and so stays where it is.
  llvm::DenseMap<PyObject*, Counter*> byName;
  std::atomic<Counter*> currentLine = nullptr;
};

/// Never freed: a thread may still be counting as the process ends.
Recording* recording = nullptr;

/// Keeps an exception that is pending from the calls that are made meanwhile.
class HeldException {
public:
  HeldException() { PyErr_Fetch(&type_, &value_, &traceback_); }
  HeldException(const HeldException&) = delete;
  ~HeldException() { PyErr_Restore(type_, value_, traceback_); }

private:
  PyObject *type_, *value_, *traceback_;
};

std::unique_lock<std::mutex> lockWithoutGil() {
#ifdef Py_GIL_DISABLED
  return std::unique_lock(recording->guard);
#else
  return {};
#endif
}

llvm::SmallVector<llvm::StringRef> partsOfEvent(llvm::StringRef name) {
  llvm::SmallVector<llvm::StringRef> parts;
  name.split(parts, kEventSeparator);
  parts.resize(std::max<size_t>(parts.size(), 7));
  return parts;
}

ProfileEvent eventOf(llvm::ArrayRef<llvm::StringRef> parts) {
  return ProfileEvent(parts[4].empty() ? 0 : parts[4][0]);
}

Counter& counterNamed(PyObject* name) {
  Counter*& counter = recording->byName[name];
  if (counter != nullptr) return *counter;
  const HeldException held;
  counter = &recording->counters.emplace_back();
  if (PyObject* bytes = PyUnicode_AsEncodedString(name, "utf-8", "surrogatepass"))
    counter->name = py::Object::own(bytes).toString();
  const ProfileEvent event = eventOf(partsOfEvent(counter->name));
  counter->isLine = event == ProfileEvent::Line || event == ProfileEvent::Return;
  return *counter;
}

void countEvent(PyObject* name) {
  const auto lock = lockWithoutGil();
  Counter& counter = counterNamed(name);
  ++counter.count;
  if (counter.isLine) recording->currentLine.store(&counter, std::memory_order_relaxed);
}

/// As an annotation would give it. None of the program's code runs.
std::string typeOfArgument(PyObject* value) {
  if (value == Py_None) return "None";
  std::string name = Py_TYPE(value)->tp_name;
  const bool isOwnClass =
      PyType_HasFeature(Py_TYPE(value), Py_TPFLAGS_HEAPTYPE) && name.find('.') == std::string::npos;
  if (name != "numpy.ndarray") return isOwnClass ? "class " + name : name;
  const HeldException held;
  try {
    const py::Object array = py::Object::borrow(value);
    return "ndarray[" + array.attr("dtype").attr("name").toUtf8() + "," +
           std::to_string(array.attr("ndim").toLong()) + "]";
  } catch (...) {
    return name;
  }
}

void countArgument(PyObject* name, PyObject* value) {
  const std::string type = typeOfArgument(value);
  const auto lock = lockWithoutGil();
  ++counterNamed(name).types[type];
}

void takeSample(int, siginfo_t* signal, void*) {
  // The kernel looks at a timer of processor time only as often as it ticks.
  if (Counter* line = recording->currentLine.load(std::memory_order_relaxed))
    line->samples += 1 + signal->si_overrun;
}

void addCounter(Profile& profile, const Counter& counter) {
  const llvm::SmallVector<llvm::StringRef> parts = partsOfEvent(counter.name);
  const auto number = [&](size_t part) {
    int value = 0;
    return parts[part].getAsInteger(10, value) ? 0 : value;
  };
  FunctionProfile& function = profile.functions[parts[0].str()];
  function.file = parts[1];
  function.line = number(2);
  function.digest = parts[3];
  switch (eventOf(parts)) {
  case ProfileEvent::Call: function.calls += counter.count; break;
  case ProfileEvent::Line: function.lines[number(5)].count += counter.count; [[fallthrough]];
  case ProfileEvent::Return:
    function.lines[number(5)].seconds += double(counter.samples) * kSampleNanoseconds / 1e9;
    break;
  case ProfileEvent::Branch: function.branches[number(5)].at(number(6) != 0) += counter.count; break;
  case ProfileEvent::Argument:
    if (counter.count != 0) function.arguments[parts[5].str()][parts[6].str()] += counter.count;
    for (const auto& [type, count] : counter.types) function.arguments[parts[5].str()][type] += count;
  }
}

void saveProfile() {
  timer_delete(recording->timer);
  Profile run{.runs = 1};
  {
    const auto lock = lockWithoutGil();
    for (const Counter& counter : recording->counters) addCounter(run, counter);
  }
  // Runs that end together take turns.
  fs::create_directories(recording->file.parent_path());
  const int directory = open(recording->file.parent_path().c_str(), O_RDONLY | O_CLOEXEC);
  const llvm::scope_exit unlock([&] { close(directory); });
  flock(directory, LOCK_EX);
  Profile total = fs::exists(recording->file) ? readProfile(recording->file) : Profile();
  mergeProfile(total, run);
  replaceFile(recording->file, profileToJson(total), false);
}

PyObject* saveAtExit(PyObject*, PyObject*) {
  try {
    // A forked child has the handler too, and its parent's counts.
    if (recording->process == getpid()) saveProfile();
  } catch (const std::exception& error) {
    printWarning(std::string("the profile is not written: ") + error.what());
  }
  Py_RETURN_NONE;
}

void startSampling() {
  struct sigaction action{};
  action.sa_sigaction = takeSample;
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
  // The program may have its own use for SIGPROF.
  sigevent event{};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = SIGRTMAX - 1;
  const itimerspec period{{0, kSampleNanoseconds}, {0, kSampleNanoseconds}};
  if (sigaction(event.sigev_signo, &action, nullptr) != 0 ||
      timer_create(CLOCK_PROCESS_CPUTIME_ID, &event, &recording->timer) != 0 ||
      timer_settime(recording->timer, 0, &period, nullptr) != 0)
    printWarning("the profile will have no times, because the system gives no timer");
}

HastenProfiler profilerHooks{countEvent, countArgument};
PyMethodDef profileSaver{.ml_name = "save_profile", .ml_meth = saveAtExit, .ml_flags = METH_NOARGS};

} // namespace

void startProfiling(const fs::path& file) {
  if (fs::exists(file)) readProfile(file);
  recording = new Recording;
  recording->file = fs::absolute(file);
  const py::Object capsule = py::Object::own(PyCapsule_New(&profilerHooks, kHastenProfilerKey, nullptr));
  py::check(PyDict_SetItemString(PyInterpreterState_GetDict(PyInterpreterState_Get()), kHastenProfilerKey,
                                 capsule.get()));
  py::callAtExit(py::Object::own(PyCFunction_New(&profileSaver, nullptr)));
  startSampling();
}

} // namespace hasten::driver

// A program whose payload and native code are written by hand, entered through real prologues.
#include "python.h"

#include <csignal>

namespace hasten::runtime {
namespace {

enum Constant { kGlobals, kLen, kConstantCount };
enum Site { kCallSite, kNameSite };

HastenOutcome finish(PyObject* object, void** result) {
  *result = object;
  return object ? HastenOutcome::Returned : HastenOutcome::Failed;
}

/// call(f): takes an exit and misses on None, and otherwise gives ('native', f()).
HastenOutcome runCall(HastenThread* thread, int64_t, void** result) {
  PyObject* callback = hasten_peek_argument(thread, 0);
  uintptr_t pin = 0;
  hasten_set_pin(&pin, reinterpret_cast<uintptr_t>(callback));
  if (callback == Py_None) {
    hasten_count_exit();
    hasten_release_pins(&pin, 1, false);
    return HastenOutcome::Missed;
  }
  hasten_drop_argument(thread, 0);
  PyObject* answer = hasten_op_call(callback, Py_None, Py_None, nullptr, 0);
  if (!answer) hasten_traceback(kCallSite);
  hasten_release_pins(&pin, 1, !answer);
  return finish(answer ? Py_BuildValue("sN", "native", answer) : nullptr, result);
}

HastenOutcome runUndefined(HastenThread*, int64_t, void**) {
  hasten_traceback(kNameSite);
  return HastenOutcome::Failed;
}

[[gnu::noinline]] int64_t descend(HastenThread* thread, int64_t depth, int64_t levels) {
  if ((depth > *thread->recursionLimit || depth % 1024 == 0) && hasten_check_depth(thread, depth) < 0)
    return -1;
  const volatile int64_t below = levels == 0 ? 0 : descend(thread, depth + 1, levels - 1);
  return below < 0 ? -1 : below + 1;
}

HastenOutcome runRecurse(HastenThread* thread, int64_t depth, void** result) {
  const int64_t calls = descend(thread, depth, PyLong_AsLongLong(Ref(hasten_peek_argument(thread, 0))));
  return finish(calls < 0 ? nullptr : PyLong_FromLongLong(calls), result);
}

HastenOutcome runInterrupted(HastenThread* thread, int64_t, void** result) {
  std::raise(SIGINT);
  const bool wanted = *thread->interrupt & thread->interruptMask;
  return finish(wanted && hasten_poll(-1) < 0 ? nullptr : Py_NewRef(Py_None), result);
}

constexpr HastenEntry kEntries[] = {
    {nullptr, false}, {runCall, false}, {runUndefined, false}, {runRecurse, true}, {runInterrupted, false}};

/// Unmarshalling ignores the spare room.
char payload[8192];

constexpr const char* kBuildPayload = R"(
import marshal, signal, threading, traceback, weakref
signal.signal(signal.SIGINT, signal.default_int_handler)
def function(index, header):
    entry = repr(b'\0hasten-entry:%d' % index)
    return f'''
def {header}:
    try:
        if -{entry}: return +{entry}
    except:
        ~{entry}
        raise
    return 'python', (lambda: x)()
'''
source = "-b'\\0hasten-entry:0'" + ''.join(
    function(i + 1, f'{name}(x=None)') for i, name in enumerate(['call', 'undefined', 'recurse', 'interrupted']))
sites = ((0, 'call', 300, 4, 301, 90, None, None, 200, 'call'),
         (0, 'undefined', 7, 0, 7, 3, 'NameError', "name 'abc' is not defined", 7, 'undefined'))
entries = ((0, True, 0),) + ((0, False, 0),) * 4
modules = (('made', 'made.py', compile(source, 'made.py', 'exec'), False),)
payload = marshal.dumps((modules, (None, None), ((0, 0), (1, 'builtins.len')), sites, entries, (1,)))

def caught(f, *args):
    try: f(*args)
    except BaseException as e: return e
def frames(e):
    return [(f.name, f.lineno, f.colno, f.end_lineno, f.end_colno) if f.filename == 'made.py' else f.name
            for f in traceback.extract_tb(e.__traceback__)]
)";

void buildPayload() {
  execute(kBuildPayload);
  PyObject* bytes = value("payload");
  ASSERT_LE(size_t(Py_SIZE(bytes)), sizeof payload);
  memcpy(payload, PyBytes_AS_STRING(bytes), Py_SIZE(bytes));
}

/// An artifact opens once and some misses are for good, so each test runs in a process of its own.
#define ISOLATED_TEST(Name)                                                                                  \
  void check##Name();                                                                                        \
  TEST(EntryDeathTest, Name) {                                                                               \
    EXPECT_EXIT((buildPayload(), check##Name(), _Exit(HasFailure())), testing::ExitedWithCode(0), "");       \
  }                                                                                                          \
  void check##Name()

/// A failure in the child is otherwise not shown.
void expect(const std::string& statements, const std::string& expected) {
  const std::string actual = oracle(statements);
  if (actual != expected)
    fprintf(stderr, "%s\n  gave %s\n  not  %s\n", statements.c_str(), actual.c_str(), expected.c_str());
  EXPECT_EQ(actual, expected);
}

void load() {
  PyDict_SetItemString(testGlobals(), "opened", static_cast<PyObject*>(hasten_open()));
  EXPECT_EQ(hasten_constants[kGlobals], nullptr);
  execute("((_, _, code, _),), stats = opened\nm = type(sys)('made')\nexec(code, vars(m))");
}

ISOLATED_TEST(HitsMissesAndCounts) {
  load();
  EXPECT_TRUE(hasten_is_module(value("m"), hasten_constants[kGlobals]));
  EXPECT_FALSE(hasten_is_module(value("math"), hasten_constants[kGlobals]));
  EXPECT_EQ(hasten_constants[kLen], value("len"));
  expect("hash(code); r = m.call(int), m.call(None), stats()",
         "(('native', 0), ('python', None), (1, 1, 1))");
  expect("r = type(m.call)(m.call.__code__, {})(1)", "('python', 1)");
}

ISOLATED_TEST(MissesWhileObserved) {
  load();
  for (const std::string hook : {"sys.settrace", "sys.setprofile"})
    expect(hook + "(lambda *_: None); a = m.call(int)[0]; " + hook + "(None); r = a, m.call(int)[0]",
           "('python', 'native')");
  if (value("hasattr(sys, 'monitoring')") == Py_True)
    expect("sys.monitoring.use_tool_id(1, 'test'); r = m.call(int)[0]", "'python'");
}

ISOLATED_TEST(MissesWhileABuiltinIsRebound) {
  load();
  expect("saved = len; r = []\nfor builtins.len in saved, id, saved: r.append(m.call(int)[0])",
         "['native', 'python', 'native']");
}

ISOLATED_TEST(RefusesABuiltinThatIsNotGenuine) {
  execute("builtins.len = abs");
  EXPECT_EQ(hasten_open(), Py_None);
}

ISOLATED_TEST(MissesOnceAModuleRunsAgain) {
  load();
  expect("exec(code, vars(m)); r = m.call(int)[0]", "'python'");
}

ISOLATED_TEST(LimitsNesting) {
  load();
  expect("def again(): return m.call(again)\nagain(); r = stats()", "(40, 1, 0)");
}

ISOLATED_TEST(TracebackHasTheSiteInPlaceOfThePrologue) {
  load();
  expect("e = caught(m.call, lambda: 1 / 0); r = frames(e)",
         "['caught', ('call', 300, 4, 301, 90), '<lambda>']");
  expect("f = e.__traceback__.tb_next.tb_frame; r = f.f_globals is vars(m), dict(f.f_locals), f.f_lineno",
         "(True, {}, 300)");
  expect("try: {}[1]\nexcept KeyError: m.undefined()", oracle("try: {}[1]\nexcept KeyError: abc"));
}

ISOLATED_TEST(TracebackKeepsPinsAlive) {
  load();
  execute("import functools\ndef fail():\n    global alive\n    f = functools.partial(int, 'x'); alive = "
          "weakref.ref(f)\n    return f");
  expect("try: m.call(fail())\nexcept ValueError: r = [bool(alive())]\nr.append(bool(alive()))",
         "[True, False]");
  expect("e = caught(lambda: m.call(fail())); traceback.clear_frames(e.__traceback__); r = alive()", "None");
}

ISOLATED_TEST(RecursesAsDeeplyAsTheLimitAllows) {
  load();
  expect("m.recurse(5000)", oracle("def f(): f()\nf()"));
  expect("sys.setrecursionlimit(10**7); r = m.recurse(10**6)", "1000001");
  expect("r = []; t = threading.Thread(target=lambda: r.append(m.recurse(10**6))); t.start(); t.join()",
         "[1000001]");
}

ISOLATED_TEST(RaisesBeforeTheStackRunsOut) {
  load();
  // Leaves room for only a small stack. A free-threaded interpreter has reserved much already.
  execute("import resource; size = int(open('/proc/self/statm').read().split()[0]) * resource.getpagesize(); "
          "resource.setrlimit(resource.RLIMIT_AS, (size + 2**29,) * 2); sys.setrecursionlimit(2**30)");
  expect("r = caught(m.recurse, 2**29)", "MemoryError()");
}

ISOLATED_TEST(PollRunsSignalHandlers) {
  load();
  expect("e = caught(m.interrupted); r = e, frames(e)", "(KeyboardInterrupt(), ['caught'])");
}

ISOLATED_TEST(AFixedGlobalOutlivesItsBinding) {
  load();
  execute("m.fixed = set(); alive = weakref.ref(m.fixed)");
  PyObject* slot = nullptr;
  hasten_global_fixed(&slot, hasten_constants[kGlobals], value("'fixed'"));
  expect("del m.fixed; r = alive()", "set()");
}

ISOLATED_TEST(GlobalsAreFinalizedAtExit) {
  load();
  execute("exec('import os\\nclass Last:\\n def __del__(self): os._exit(call(int)[0] != \"python\")\\nlast = "
          "Last()', vars(m))");
  PyObject* slot = nullptr;
  hasten_global_fixed(&slot, hasten_constants[kGlobals], value("'last'"));
  Py_FinalizeEx();
  ADD_FAILURE() << "the finalizer did not run";
}

} // namespace
} // namespace hasten::runtime

HASTEN_PER_THREAD int64_t hasten_site = -1;
PyObject* hasten_constants[hasten::runtime::kConstantCount];
const HastenProgram hasten_program{hasten::runtime::payload, sizeof hasten::runtime::payload,
                                   hasten::runtime::kEntries, std::size(hasten::runtime::kEntries)};

// Each operation on objects against the Python that it stands for, over operands that work and that fail.
#include "python.h"

#include "runtime/core/operator.h"

#include <functional>
#include <vector>

namespace hasten::runtime {
namespace {

using Sources = std::vector<std::string>;
using Unary = std::function<std::string(PyObject*)>;
using Binary = std::function<std::string(PyObject*, PyObject*)>;

/// The statements see the operand as `a`. Each side gets a fresh one.
void compare(const std::string& statements, const Sources& operands, const Unary& run) {
  for (const std::string& a : operands) {
    const std::string expected = oracle("a = " + a + "\n" + statements);
    EXPECT_EQ(run(value(a)), expected) << statements << " with a = " << a;
  }
}

void compare(const std::string& statements, const Sources& left, const Sources& right, const Binary& run) {
  for (const std::string& b : right)
    compare("b = " + b + "\n" + statements, left, [&](PyObject* a) { return run(a, value(b)); });
}

std::string many(int32_t status, PyObject* const* results, int64_t count) {
  return outcome(status < 0 ? nullptr : hasten_op_make_tuple(results, count));
}

std::string truth(int32_t status) { return outcome(status, status ? Py_True : Py_False); }

const Sources kIterables = {
    "()", "(1,)", "[1, 2]", "'abc'", "iter(range(5))", "{'k': 1}", "7", "None", "(1 // n for n in (1, 0))"};

TEST(ObjectOps, Operators) {
  const Sources numbers = {"0", "-7", "3", "33", "True", "2.5", "-0.0", "math.nan", "'ab'", "[1]"};
  Sources wide = numbers;
  wide.insert(wide.end(), {"2**30 - 1", "-2**30", "2**53 + 1", "2.0**53"});
  const std::pair<Operator, std::string> operators[] = {
#define OPERATOR(Name, text, symbol) {Operator::Name, symbol},
#include "runtime/operators.def"
#undef OPERATOR
  };
  for (const auto& [kind, symbol] : operators) {
    const auto op = static_cast<int64_t>(kind);
    if (kind <= Operator::GreaterEqual) {
      compare("r = a " + symbol + " b", wide, wide,
              [&](auto a, auto b) { return outcome(hasten_op_compare(op, a, b)); });
    } else if (kind <= Operator::Xor) {
      compare("r = a " + symbol + " b", kind == Operator::Multiply ? numbers : wide, numbers,
              [&](auto a, auto b) { return outcome(hasten_op_binary(op, a, b)); });
      compare("a " + symbol + "= b; r = a", numbers, numbers,
              [&](auto a, auto b) { return outcome(hasten_op_in_place(op, a, b)); });
    } else {
      compare("r = " + symbol + "a", {"3", "2.5", "'ab'"},
              [&](auto a) { return outcome(hasten_op_unary(op, a)); });
    }
  }
  compare("r = bool(a)", numbers, [](auto a) { return truth(hasten_op_truth(a)); });
  compare("r = b in a", kIterables, {"1", "'k'", "[]"},
          [](auto a, auto b) { return truth(hasten_op_contains(a, b)); });
}

TEST(ObjectOps, Subscripts) {
  const Sources containers = {"[1, 2]", "(1, 2)", "{0: 1}", "'ab'", "5"};
  const Sources indexes = {"0", "-2", "-3", "2", "2**40", "2**70"};
  Sources keys = indexes;
  keys.insert(keys.end(), {"(1, 2)", "[]", "True"});
  compare("r = a[b]", containers, keys, [](auto a, auto b) { return outcome(hasten_op_get_item(a, b)); });
  compare("a[b] = None; r = a", containers, keys,
          [](auto a, auto b) { return outcome(hasten_op_set_item(a, b, Py_None), a); });
  compare("del a[b]; r = a", containers, keys,
          [](auto a, auto b) { return outcome(hasten_op_delete_item(a, b), a); });
  compare("r = a[b]", containers, indexes,
          [](auto a, auto b) { return outcome(hasten_get_item_at(a, hasten_index(b))); });
  compare("a[b] = None; r = a", containers, indexes,
          [](auto a, auto b) { return outcome(hasten_set_item_at(a, hasten_index(b), Py_None), a); });
  compare("r = a[b:]", containers, keys,
          [](auto a, auto b) { return outcome(hasten_op_get_slice(a, b, Py_None, Py_None)); });
  compare("r = len(a)", containers, [](auto a) { return outcome(hasten_op_length(a)); });
}

TEST(ObjectOps, Unpacking) {
  PyObject* results[3];
  compare("x, y = a; r = x, y", kIterables,
          [&](auto a) { return many(hasten_op_unpack(-1, a, results, 2), results, 2); });
  compare("x, *y, z = a; r = x, y, z", kIterables,
          [&](auto a) { return many(hasten_op_unpack(1, a, results, 3), results, 3); });
  compare("*x, y = a; r = x, y", kIterables,
          [&](auto a) { return many(hasten_op_unpack(0, a, results, 2), results, 2); });
}

TEST(ObjectOps, Displays) {
  auto into = [](const char* empty, auto op) {
    return [=](PyObject* a) {
      PyObject* container = value(empty);
      return outcome(op(container, a), container);
    };
  };
  compare("r = [*a]", kIterables, into("[]", hasten_op_list_extend));
  compare("r = {*a}", kIterables, into("set()", hasten_op_set_update));
  compare("r = {**a}", kIterables, into("{}", hasten_op_dict_update));
  compare("r = f'{a!r:>6}'", {"'é'", "1.5"},
          [](auto a) { return outcome(hasten_op_format('r', a, value("'>6'"))); });
  compare("r = f'{a:d}'", {"'é'", "15"},
          [](auto a) { return outcome(hasten_op_format(0, a, value("'d'"))); });
}

TEST(ObjectOps, Calls) {
  execute("def f(*args, **keywords): return args, keywords");
  compare("r = f(*a)", kIterables,
          [](auto a) { return outcome(hasten_op_call_unpacked(value("f"), a, Py_None)); });
  compare("r = f(k=1, **a)", {"{'j': 2}", "{'k': 2}", "{1: 2}", "[1]"}, [](auto a) {
    PyObject* keywords = value("{'k': 1}");
    if (hasten_op_merge_keywords(keywords, a, value("f")) < 0) return outcome(-1);
    return outcome(hasten_op_call_unpacked(value("f"), value("()"), keywords));
  });

  auto callMethod = [](PyObject* object, const char* name, const char* keywords, PyObject* argument) {
    PyObject *method[2], *arguments[] = {nullptr, argument};
    if (hasten_op_get_method(object, value(name), method) < 0) return outcome(-1);
    return outcome(hasten_op_call(method[0], method[1], value(keywords), arguments + 1, argument ? 1 : 0));
  };
  compare("r = a.__bool__()", {"None", "1", "'a'"},
          [&](auto a) { return callMethod(a, "'__bool__'", "None", nullptr); });
  compare("r = a.split(sep='b')", {"'abc'", "b'abc'", "math"},
          [&](auto a) { return callMethod(a, "'split'", "('sep',)", value("'b'")); });
}

TEST(ObjectOps, MakesFunctions) {
  execute("def outer(c):\n    def inner(x: int = 1, *, y=2): 'doc'; return c + x + y\n    return "
          "inner\nmodel = outer(4)");
  PyObject* cell = hasten_op_make_cell();
  EXPECT_EQ(hasten_op_read_cell(cell), nullptr);
  hasten_op_write_cell(cell, value("4"));
  PyObject* annotations = value("getattr(model, '__annotate__', {'x': int})");
  PyObject* made = hasten_op_make_function(value("model.__code__"), testGlobals(), value("(1,)"),
                                           value("{'y': 2}"), annotations, &cell, 1);
  PyObject* facts = value(
      "lambda f: ([f() for _ in range(99)], f.__qualname__, f.__module__, f.__doc__, f.__annotations__)");
  EXPECT_EQ(outcome(PyObject_CallOneArg(facts, made)), outcome(PyObject_CallOneArg(facts, value("model"))));
  EXPECT_TRUE(hasten_is_function(made, value("model.__code__"), testGlobals()));
  EXPECT_FALSE(hasten_is_function(made, value("outer.__code__"), testGlobals()));
  EXPECT_EQ(hasten_closure_cell(made, 0), cell);
  EXPECT_EQ(outcome(hasten_function_default(made, 0)), "1");
  EXPECT_EQ(outcome(hasten_function_keyword_default(made, value("'y'"))), "2");
}

TEST(ObjectOps, Raising) {
  execute("class Odd(Exception):\n    def __new__(cls): return 5");
  const Sources operands = {"KeyError", "KeyError(1)", "UnicodeDecodeError", "Odd", "int", "None"};
  compare("raise a", operands, [](auto a) { return outcome(hasten_op_raise(a)); });
  compare("raise a from b", operands, operands,
          [](auto a, auto b) { return outcome(hasten_op_raise_from(a, b)); });
  EXPECT_EQ(outcome(hasten_op_active_exception()), oracle("raise"));
  compare("def g(): yield; raise a\nlist(g())", {"StopIteration(1)", "KeyError(1)"},
          [](auto a) { return outcome(hasten_op_reraise(hasten_op_generator_exception(a))); });
}

TEST(ObjectOps, Handlers) {
  compare("try: raise KeyError(1)\nexcept a: r = True\nexcept KeyError: r = False",
          {"LookupError", "(OSError, KeyError)", "()", "int", "((KeyError,),)"}, [](auto a) {
            hasten_op_raise(value("KeyError(1)"));
            PyObject* caught = hasten_op_catch();
            PyObject* previous = hasten_op_enter_handler(caught);
            EXPECT_EQ(value("sys.exception()"), caught);
            const int32_t status = hasten_op_exception_matches(caught, a);
            hasten_op_leave_handler(previous);
            return truth(status);
          });
  EXPECT_EQ(value("sys.exception()"), Py_None);

  execute("class Half:\n    def __enter__(self): pass");
  PyObject* methods[2];
  compare("with a: pass", {"1", "Half()", "memoryview(b'')"},
          [&](auto a) { return outcome(hasten_op_context_methods(a, methods)); });
}

TEST(ObjectOps, ExceptStar) {
  const Sources raised = {"KeyError(1)", "OSError(2)", "ExceptionGroup('g', [KeyError(1), OSError(2)])"};
  compare("try: raise a\nexcept* b as e: r = e", raised, {"KeyError", "Exception", "ExceptionGroup", "5"},
          [](auto a, auto b) {
            PyObject* previous = hasten_op_enter_handler(a);
            PyObject* parts[2];
            int32_t status = hasten_op_split_group(a, b, parts);
            if (status == 0) {
              EXPECT_EQ(value("sys.exception()"), parts[0] == Py_None ? a : parts[0]);
              if (PyObject* left = nullIfNone(hasten_op_merge_group(a, hasten_op_make_list(parts + 1, 1))))
                status = hasten_op_reraise(left);
            }
            hasten_op_leave_handler(previous);
            return outcome(status, parts[0]);
          });
}

TEST(ObjectOps, Patterns) {
  execute(R"(
class Point:
    __match_args__ = ('x', 'y')
    x, y = 1, 2
class Proxy:
    __class__ = Point
    x = y = 3
)");
  const Sources subjects = {"Point()", "Proxy()", "5", "{'k': 1}", "[1]", "'a'"};
  const Sources classes = {"Point", "int", "5"};
  auto matchClass = [](int64_t count, const char* keywords) {
    return [=](PyObject* a, PyObject* b) {
      return outcome(hasten_op_match_class(count, a, b, value(keywords)));
    };
  };
  compare("match a:\n case b(): r = ()", subjects, classes, matchClass(0, "()"));
  compare("match a:\n case b(p, y=q): r = p, q", subjects, classes, matchClass(1, "('y',)"));
  compare("match a:\n case b(p, q, x=s): r = p, q, s", subjects, classes, matchClass(2, "('x',)"));
  compare("match a:\n case [*_]: r = True\n case _: r = False", subjects,
          [](auto a) { return truth(hasten_op_is_sequence(a)); });
  compare("match a:\n case {'k': p}: r = p,", {"{'k': 1}", "{'j': 1}"},
          [](auto a) { return outcome(hasten_op_match_keys(a, value("('k',)"))); });
}

TEST(ObjectOps, Imports) {
  compare("import importlib; r = importlib.import_module(a)", {"'math'", "'no_such_module'"},
          [](auto a) { return outcome(hasten_op_import_name(0, testGlobals(), a, Py_None)); });
  compare("exec(f'from os import {a} as r')", {"'sep'", "'absent'"},
          [](auto a) { return outcome(hasten_op_import_from(value("__import__('os')"), a)); });

  execute("def module(**names):\n    m = sys.modules['made'] = type(sys)('made'); vars(m).update(names); "
          "return m");
  compare("r = {'__builtins__': {'__import__': __import__}}; exec('from made import *', r); del "
          "r['__builtins__']",
          {"module(x=1, _y=2)", "module(x=1, _y=2, __all__=['_y'])", "module(__all__=[1])",
           "module(__all__=['z'])"},
          [](auto a) {
            PyObject* globals = value("{}");
            return outcome(hasten_op_import_star(globals, a), globals);
          });
}

TEST(ObjectOps, GlobalCacheFollowsTheDict) {
  HastenGlobalCache cache{};
  PyObject* name = value("sys.intern('divmod')");
  for (const char* change : {"pass", "divmod = 1", "divmod = 2", "del divmod",
                             "globals().update({f'n{i}': i for i in range(999)}); divmod = 3",
                             "del divmod; saved = vars(builtins).pop('divmod')", "builtins.divmod = saved"}) {
    execute(change);
    for (int repeat = 0; repeat < 2; ++repeat)
      EXPECT_EQ(outcome(hasten_global_lookup(&cache, testGlobals(), name)), oracle("r = divmod")) << change;
  }
  EXPECT_EQ(outcome(hasten_op_erase_global(testGlobals(), name)), oracle("del divmod"));
  PyObject* slot = nullptr;
  EXPECT_EQ(hasten_global_fixed(&slot, testGlobals(), name), value("divmod"));
  EXPECT_EQ(slot, value("divmod"));
}

TEST(ObjectOps, Strings) {
  const Sources texts = {"'a'", "'ab'", "'aé'", "'a€'", "'a\\U0001f600'", "'\\x00a'", "'\\u0161'"};
  compare("r = ord(a[-1])", texts,
          [](auto a) { return outcome(PyLong_FromLong(hasten_str_at(a, hasten_str_length(a) - 1))); });
  compare("r = a == b", texts, texts, [](auto a, auto b) { return truth(hasten_str_equal(a, b)); });
  compare("r = (a > b) - (a < b)", texts, texts,
          [](auto a, auto b) { return outcome(PyLong_FromLong(hasten_str_compare(a, b))); });
  compare("r = b[-1] in a", texts, texts, [](auto a, auto b) {
    return truth(hasten_str_has_char(a, hasten_str_at(b, hasten_str_length(b) - 1)));
  });
}

} // namespace
} // namespace hasten::runtime

#include "fixture.h"

#include "syntax/python.h"

namespace hasten {
namespace {

using syntax::Object;

/// `run(hit)` runs the main module with entry objects that all hit or all miss.
constexpr const char* kLoader = R"(
import marshal
modules, constants, late, sites, entries, assumptions = marshal.loads(payload)

class Entry:
    def __init__(self, hit): self.hit = hit
    def __neg__(self): return self.hit
    def __pos__(self): return "native"

def link(code, hits):
    def replace(item):
        if isinstance(item, bytes) and item.startswith(b"\0hasten-entry:"):
            return Entry(int(item[14:]) in hits)
        return link(item, hits) if isinstance(item, type(code)) else item
    return code.replace(co_consts=tuple(map(replace, code.co_consts)))

def run(*hits):
    exec(link(modules[0][2], hits), namespace := {})
    return namespace
)";

class Payload : public ProjectTest {
protected:
  /// Gives each function an entry, in order, and loads the payload.
  void open(const std::vector<std::string>& functions) {
    for (SourceFunctionId id : program_->functions.ids()) program_->lowered(id);
    ir::Module module{program_->constants};
    for (const std::string& name : functions) module.entries.push_back({idOf(name).index});
    globals_ = Object::take(PyDict_New());
    PyDict_SetItemString(globals_.get(), "payload", Object::bytes(program_->payload(module)).get());
    Object::take(PyRun_String(kLoader, Py_file_input, globals_.get(), globals_.get()));
  }

  std::string evaluate(const std::string& expression) {
    Object result =
        Object::take(PyRun_String(expression.c_str(), Py_eval_input, globals_.get(), globals_.get()));
    return Object::take(PyObject_Str(result.get())).text();
  }

  Object globals_;
};

TEST_F(Payload, APrologueRunsTheBodyOnlyOnAMiss) {
  ASSERT_TRUE(
      load("'doc'\nfrom __future__ import annotations\ndef f(x: Later):\n    'own'\n    return 'python'\n"));
  open({"<module>", "f"});
  EXPECT_EQ(evaluate("run()['f'](0), run(1)['f'](0)"), "('python', 'native')");
  EXPECT_EQ(evaluate("'f' in run(0), run(0)['__doc__'], run()['f'].__doc__"), "(False, 'doc', 'own')");
}

TEST_F(Payload, LambdasOnOneLineKeepTheirOwnCode) {
  ASSERT_TRUE(load("pair = {'a': (lambda first: 0) if (lambda second: 0) else 0}\n"));
  open({});
  for (ir::ConstantId id : program_->constants.ids()) {
    const ir::Constant& constant = program_->constants[id];
    if (constant.kind != ir::Constant::Kind::Code) continue;
    std::string code = "constants[" + std::to_string(id.index) + "]";
    EXPECT_EQ(evaluate(code + ".co_varnames[0]"),
              program_->functions[SourceFunctionId(constant.number)].parameters[0].name);
    EXPECT_EQ(evaluate("any(c is " + code + " for c in modules[0][2].co_consts)"), "True");
  }
}

TEST_F(Payload, FrozenSetsIterateAsInADirectRun) {
  std::string order = "[x for x in {64, 8, 0, 39, 7, 32, 128, 31, 63}]";
  ASSERT_TRUE(load("padding = b'" + std::string(40, 'S') + "'\ndef f(): return " + order + "\n"));
  open({"f"});
  EXPECT_EQ(evaluate("run()['f']()"), evaluate(order));
  EXPECT_EQ(evaluate("next(list(c) for c in constants if type(c) is frozenset)"), evaluate(order));
}

} // namespace
} // namespace hasten

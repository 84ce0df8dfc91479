// Generators. A `yield` ends its block, and no value lives across one except in a local.
#include "ir/cfg.h"
#include "lower/lowerer.h"

#include <algorithm>

namespace hasten::lower {
namespace {

/// Moves into temporaries the values that are used outside their blocks.
class Demoter {
public:
  explicit Demoter(ir::Function& function) : function_(function), homes_(function.values.size()) {}

  void run() {
    for (BlockId block : function_.blocks.ids())
      for (const ir::Inst& inst : function_.blocks[block].insts)
        // A method and its receiver have to reach their call as they are.
        if (inst.op != Op::GetMethod)
          for (ValueId result : inst.results) homes_[result] = block;
    for (BlockId block : function_.blocks.ids()) rewrite(block, &Demoter::loadOperands);
    for (BlockId block : function_.blocks.ids()) rewrite(block, &Demoter::storeResults);
  }

private:
  using Insts = std::vector<ir::Inst>;

  void rewrite(BlockId block, void (Demoter::*copy)(BlockId, ir::Inst, Insts&)) {
    Insts insts;
    for (ir::Inst& inst : function_.blocks[block].insts) (this->*copy)(block, std::move(inst), insts);
    function_.blocks[block].insts = std::move(insts);
  }

  void loadOperands(BlockId block, ir::Inst inst, Insts& out) {
    for (ValueId& operand : inst.operands) {
      if (!homes_[operand] || homes_[operand] == block) continue;
      LocalId& local = locals_[operand];
      if (!local) local = function_.locals.add({"", ir::Local::Kind::Temporary});
      operand = function_.values.add(ir::Value(function_.values[operand]));
      out.push_back(
          {.op = Op::LoadLocal, .results = {operand}, .imm = local.index, .location = inst.location});
    }
    out.push_back(std::move(inst));
  }

  void storeResults(BlockId /*block*/, ir::Inst inst, Insts& out) {
    const ir::Inst definition = out.emplace_back(std::move(inst));
    for (ValueId result : definition.results)
      if (auto found = locals_.find(result); found != locals_.end())
        out.push_back({.op = Op::StoreLocal,
                       .operands = {result},
                       .imm = found->second.index,
                       .location = definition.location});
  }

  ir::Function& function_;
  Table<ValueId, BlockId> homes_;
  std::map<ValueId, LocalId> locals_;
};

bool hasValuesAcrossYields(const ir::Function& function) {
  const ir::Cfg cfg(function);
  const ir::Liveness liveness(function, cfg);
  return std::ranges::any_of(cfg.order(), [&](BlockId block) {
    const ir::Inst& last = function.blocks[block].insts.back();
    return last.op == Op::Yield && liveness.liveIn(last.edges.front().target).any();
  });
}

} // namespace

BlockId Lowerer::stoppingHandler() {
  return newHandler([&] {
    const ValueId exception = emit(Op::Catch);
    raise(Op::Reraise,
          {root_.awaits ? asyncHook("escape", {exception}) : emit(Op::GeneratorException, {exception})});
  });
}

ir::Function Lowerer::generator() {
  const BlockId converting = stoppingHandler();
  if (kPythonVersion < 312) handler_ = converting;
  {
    // An exception that is thrown in before the start is shown with a line and no columns.
    Node first = root_.node;
    if (first.is(Kind::FunctionDef, Kind::AsyncFunctionDef) && !first.list("decorator_list").empty())
      first = first.list("decorator_list")[0];
    auto here = at(Span{first.span().line, -1, first.span().line, -1});
    emit(Op::Resumed);
  }
  handler_ = converting;
  if (root_.kind == Scope::Kind::Generator) {
    std::vector<LocalId> iterators{LocalId(0)};
    while (iterators.size() < root_.node.list("generators").size()) iterators.push_back(iterator());
    BlockId done = newBlock();
    runClauses(root_.node, iterators, done, [&] {
      const Node element = root_.node["elt"];
      const ValueId item = value(element);
      auto here = at(kPythonVersion < 312 ? span_ : element.span());
      suspend(item);
    });
    continueIn(done);
    terminate(Op::Return, {none()});
  } else {
    body();
  }
  ir::Function function = finish();
  Demoter(function).run();
  if (hasValuesAcrossYields(function)) refuse("a `yield` among the arguments of a method");
  return function;
}

ValueId Lowerer::suspend(ValueId item) {
  // Native memory is freed without running any code.
  if (cleanups_ > 0) refuse("a generator that has to clean up when it is closed");
  BlockId next = newBlock();
  terminate(Op::Yield, {item}, {next});
  continueIn(next);
  return emit(Op::Resumed);
}

ValueId Lowerer::yieldFrom(Node expression) {
  LocalId source = iterator();
  LocalId sent = temporary();
  emitOn(source, Op::DelegateBegin, {value(expression["value"])});
  emitOn(sent, Op::StoreLocal, {none()});
  BlockId header = newBlock();
  BlockId done = newBlock();
  fallInto(header);
  ValueId item = emitOn(source, Op::DelegateNext, {emitOn(sent, Op::LoadLocal)});
  addEdge(done);
  emitOn(sent, Op::StoreLocal, {suspend(item)});
  jump(header);
  continueIn(done);
  ValueId result = emitOn(source, Op::DelegateEnd);
  emitOn(source, Op::ClearLocal);
  return result;
}

/// False only for the name of a builtin class that GeneratorExit does not inherit from, or a tuple of such.
bool Lowerer::mayCatchClosing(Node classes) {
  if (classes && classes.is(Kind::Tuple))
    return std::ranges::any_of(classes.list("elts"), [&](Node item) { return mayCatchClosing(item); });
  if (!classes || !classes.is(Kind::Name)) return true;
  const std::string name = classes.name("id");
  PyObject* builtin = PyDict_GetItemString(PyEval_GetBuiltins(), name.c_str());
  return localNamed(name) || surroundings_.scopes.globalLines.contains(name) || builtin == nullptr ||
         !PyExceptionClass_Check(builtin) || PyErr_GivenExceptionMatches(PyExc_GeneratorExit, builtin) != 0;
}

} // namespace hasten::lower

#include "specialize/initializers.h"

#include "ir/cfg.h"

namespace hasten::specialize {
namespace {

using ir::Op;
using Fields = std::set<std::string>;

/// Absent until some path gets there.
using Common = std::optional<Fields>;

void meet(Common& common, const Fields& fields) {
  if (common)
    std::erase_if(*common, [&](const std::string& name) { return !fields.contains(name); });
  else
    common = fields;
}

/// The fields that are set wherever `self` is handed to other code, and wherever the initializer returns.
struct Summary {
  Common whenSeen;
  Common onReturn;
};

Summary summarize(Program& program, const Classes& classes, ClassBody cls, ClassBody after = {});

class Initializer {
public:
  Initializer(Program& program, const Classes& classes, ClassBody cls, ClassBody owner,
              const ir::Function& function)
      : program_(program), classes_(classes), class_(cls), owner_(owner), function_(function),
        roles_(function.values.size()) {}

  Summary run() {
    // Fields are only ever added, so a back edge brings nothing less than the way into its loop.
    const ir::Cfg cfg(function_);
    Table<ir::BlockId, Common> before(function_.blocks.size());
    before[ir::Function::kEntry].emplace();
    for (const ir::BlockId block : cfg.order()) {
      Fields set = *before[block];
      for (const ir::Inst& inst : function_.blocks[block].insts) {
        for (const ir::Edge& edge : inst.edges) meet(before[edge.target], set);
        visit(inst, set);
      }
    }
    return summary_;
  }

private:
  /// Follows `self`, and the steps of `super().__init__`.
  enum class Role : uint8_t { Other, Self, OwnClass, SuperType, Super, BaseInitializer };

  std::string textOf(ir::ValueId value) const { return names_.contains(value) ? names_.at(value) : ""; }
  Role roleOf(const ir::Inst& inst, size_t operand) const {
    return operand < inst.operands.size() ? roles_[inst.operands[operand]] : Role::Other;
  }

  void visit(const ir::Inst& inst, Fields& set) {
    if (inst.op == Op::Constant || inst.op == Op::LoadGlobal) {
      const std::string& text = names_[inst.result()] = program_.constants[ir::ConstantId(inst.imm)].text;
      if (inst.op == Op::LoadGlobal && text == "super") roles_[inst.result()] = Role::SuperType;
      return;
    }
    if (ir::info(inst.op).immediates == "L") {
      const ir::Local& local = function_.locals[ir::LocalId(inst.imm)];
      if (inst.op == Op::LoadLocal && inst.imm == 0)
        roles_[inst.result()] = Role::Self;
      else if (inst.imm == 0)
        meet(summary_.whenSeen, {});
      if (inst.op == Op::LoadLocal && local.kind == ir::Local::Kind::Free && local.name == "__class__")
        roles_[inst.result()] = Role::OwnClass;
    }
    if (inst.op == Op::Return) meet(summary_.onReturn, set);

    size_t harmless = 0;
    if (inst.op == Op::Call && inst.operands.size() == 5 && roleOf(inst, 0) == Role::SuperType &&
        roleOf(inst, 3) == Role::OwnClass && roleOf(inst, 4) == Role::Self &&
        program_.isStableBuiltin("builtins.super")) {
      roles_[inst.result()] = Role::Super;
      return;
    }
    if (inst.op == Op::GetMethod && roleOf(inst, 0) == Role::Super &&
        textOf(inst.operands[1]) == "__init__") {
      roles_[inst.results[0]] = Role::BaseInitializer;
      return;
    }
    const bool callsBase = inst.op == Op::Call && roleOf(inst, 0) == Role::BaseInitializer;
    const bool onSelf =
        (inst.op == Op::SetAttribute || inst.op == Op::GetAttribute) && roleOf(inst, 0) == Role::Self;
    if (callsBase || (onSelf && (inst.op == Op::SetAttribute || set.contains(textOf(inst.operands[1])))))
      harmless = 1;
    for (size_t i = harmless; i < inst.operands.size(); ++i)
      if (llvm::is_contained({Role::Self, Role::Super, Role::BaseInitializer}, roleOf(inst, i)))
        meet(summary_.whenSeen, set);
    if (onSelf && inst.op == Op::SetAttribute) set.insert(textOf(inst.operands[1]));
    if (callsBase) callBase(set);
  }

  void callBase(Fields& set) {
    Summary base = summarize(program_, classes_, class_, owner_);
    if (base.whenSeen) {
      base.whenSeen->insert(set.begin(), set.end());
      meet(summary_.whenSeen, *base.whenSeen);
    }
    if (base.onReturn) set.merge(*base.onReturn);
  }

  Program& program_;
  const Classes& classes_;
  ClassBody class_;
  ClassBody owner_;
  const ir::Function& function_;
  Table<ir::ValueId, Role> roles_;
  std::map<ir::ValueId, std::string> names_;
  Summary summary_;
};

Summary summarize(Program& program, const Classes& classes, ClassBody cls, ClassBody after) {
  const ClassMember* member = classes.find(cls, "__init__", after);
  if (member == nullptr) return {.onReturn = Fields()};
  const ClassBody owner = classes.ownerOf(cls, "__init__", after);
  if (member->kind == ClassMember::Kind::Generated) {
    Fields fields;
    for (const ClassField& field : classes.shapeOf(owner).fields) {
      // A setter sees the instance.
      const ClassMember* descriptor = classes.find(cls, field.name);
      if (descriptor != nullptr && descriptor->kind == ClassMember::Kind::Property) break;
      if (classes.shapeOf(owner).initializes(field)) fields.insert(field.name);
    }
    return {fields, fields};
  }
  const ir::Function* function =
      member->kind == ClassMember::Kind::Method ? program.lowered(member->function) : nullptr;
  const auto takesSelf = [&](const std::vector<Parameter>& parameters) {
    return !parameters.empty() && isPositional(parameters[0]);
  };
  if (function == nullptr || !takesSelf(program.functions[member->function].parameters))
    return {Fields(), Fields()};
  return Initializer(program, classes, cls, owner, *function).run();
}

} // namespace

std::optional<std::map<std::string, size_t>> copiedParameters(const Body& body,
                                                              const ir::ConstantPool& constants) {
  const auto parameterIn = [&](ir::ValueId value) {
    const ir::Inst& load = body.definitionOf(value);
    return load.op == Op::LoadLocal ? load.imm : -1;
  };
  const auto constantIn = [&](ir::ValueId value) {
    return constants[ir::ConstantId(body.definitionOf(value).imm)];
  };
  std::map<std::string, size_t> copies;
  for (const ir::Inst& inst : body.function.blocks[ir::Function::kEntry].insts) {
    if (inst.op == Op::Constant || (inst.op == Op::LoadLocal && std::cmp_less(inst.imm, body.parameterCount)))
      continue;
    if (inst.op == Op::Return && body.definitionOf(inst.operands[0]).op == Op::Constant &&
        constantIn(inst.operands[0]).kind == ir::Constant::Kind::None)
      return copies;
    if (inst.op != Op::SetAttribute || parameterIn(inst.operands[0]) != 0 ||
        parameterIn(inst.operands[2]) <= 0)
      break;
    copies[constantIn(inst.operands[1]).text] = parameterIn(inst.operands[2]);
  }
  return std::nullopt;
}

std::set<std::string> certainFields(Program& program, const Classes& classes, ClassBody cls) {
  Summary summary = summarize(program, classes, cls);
  if (summary.onReturn) meet(summary.whenSeen, *summary.onReturn);
  return summary.whenSeen.value_or(Fields());
}

} // namespace hasten::specialize

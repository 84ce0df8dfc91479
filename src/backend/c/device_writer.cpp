#include "backend/c/device_writer.h"

#include "backend/c/writer/literals.h"
#include "backend/c/writer/variables.h"

#include <llvm/ADT/StringExtras.h>

#include <bit>
#include <cmath>
#include <set>

namespace hasten::backend::c {
namespace {

using DeviceKind = gpu::Operation::Kind;

/// A device has few of GCC's builtins.
void replaceBuiltin(Expr& expr) {
  llvm::StringRef name = expr.text;
  if (expr.kind == Expr::Kind::Atom && name.consume_front("__builtin_"))
    expr.text = (name.ends_with("_overflow") ? "hasten_" : "") + name.str();
}

bool isCast(const Expr& expr) { return expr.kind == Expr::Kind::Prefix && expr.text.starts_with('('); }

} // namespace

std::string unlikeMacros(const std::string& name) {
  const bool isInCapitals = name.size() > 2 && llvm::isUpper(name[0]) && llvm::none_of(name, llvm::isLower);
  return isInCapitals ? "py_" + name : name;
}

DeviceUnit::DeviceUnit(const gpu::Kernel& kernel, GpuLanguage language)
    : kernel(kernel), language(language), input{.module = kernel.module, .form = Form::Library},
      source(input, options), pointers(kernel), hasParameter(kernel.module.functions.size()) {
  for (const ir::FunctionId id : kernel.module.functions.ids())
    source.signatures[id].takesThread = source.plan[id].fails;
}

DeviceFunctionWriter::DeviceFunctionWriter(DeviceUnit& device, ir::FunctionId id, const Names& outer)
    : FunctionWriter(device.source, id), device_(device), names_(&outer) {}

std::string DeviceFunctionWriter::typeOfValue(ir::ValueId id) const {
  return source_.repOf(id) == ir::Rep::Native ? device_.pointers.of(id_, id).type()
                                              : FunctionWriter::typeOfValue(id);
}

std::string DeviceFunctionWriter::typeOfResult(size_t index) const {
  const ir::Rep rep = source_.results[index].rep;
  return rep == ir::Rep::Native ? device_.pointers.ofResult(id_, index).type() : unit_.typeOf(rep);
}

std::string DeviceFunctionWriter::resultType() const {
  return isEntry() ? "void" : signature_.returnsResult ? typeOfResult(0) : returnType();
}

void DeviceFunctionWriter::nameParameters(Routine& routine) const {
  for (const auto [index, result] : llvm::enumerate(results_))
    routine.variables[result].type = typeOfResult(index) + "*";
  if (thread_) routine.variables[thread_] = {"HastenStatus*", "status"};
  if (!isEntry()) return;
  const ir::ValueId* parameter = source_.params().begin();
  for (const gpu::Argument& argument : device_.kernel.arguments)
    for (const gpu::Word& word : argument.words) {
      Variable& variable = routine.variables[variables_[*parameter++]];
      variable = {variable.type, argument.name + word.suffix, true};
    }
}

void DeviceFunctionWriter::dropUnreadParameters(Routine& routine, llvm::function_ref<bool(size_t)> isFixed) {
  std::set<VariableId> read;
  for (const Node& node : routine.nodes)
    forEachValue(node, [&](VariableId, const Expr& value) {
      forEachRead(value, [&](VariableId id) { read.insert(id); });
    });
  // Tidying may have put other variables in their places.
  std::vector<VariableId> kept;
  for (const auto [index, parameter] : llvm::enumerate(routine.parameters)) {
    const bool stays = index >= source_.params().size() || read.contains(parameter) || isFixed(index);
    device_.hasParameter[id_].push_back(stays);
    if (stays) kept.push_back(parameter);
  }
  routine.parameters = std::move(kept);
}

Body DeviceFunctionWriter::finishBody(llvm::function_ref<bool(size_t)> isFixed) {
  Routine routine = run();
  nameParameters(routine);
  for (Variable& variable : routine.variables) variable.name = unlikeMacros(variable.name);
  if (thread_) std::ranges::rotate(routine.parameters, routine.parameters.begin() + 1);
  for (Node& node : routine.nodes)
    forEachValue(node, [&](VariableId, Expr& value) {
      forEachNode(value, [&](Expr& each) {
        replaceBuiltin(each);
        if (each.kind == Expr::Kind::Variable && arrayOfVariable_.contains(each.variable))
          each = atom(arrayOfVariable_[each.variable]);
      });
    });
  tidy(routine);
  for (Node& node : routine.nodes)
    for (Step& step : node.steps)
      while (!step.target && isCast(step.value)) step.value = Expr(step.value.operands[0]);
  dropUnreadParameters(routine, isFixed);

  Body body = writeBody(std::move(routine), names_);
  if (!clearing_.empty()) clearing_ += "    hasten_syncthreads();\n";
  const bool contracts = source_.directives.fastmath && device_.language == GpuLanguage::Hip;
  body.text.insert(0, (contracts ? "#pragma clang fp contract(fast)\n" : "") + arrays_ + clearing_);
  return body;
}

void DeviceFunctionWriter::write(const ir::Inst& inst) {
  if (inst.op == ir::Op::CallFunction) return writeDeviceCall(inst);
  if (inst.op == ir::Op::CallExtern)
    return writeOperation(inst, device_.kernel.operations[ir::ExternId(inst.imm)]);
  if (isEntry() && (inst.op == ir::Op::Return || inst.op == ir::Op::Unwind)) {
    out_.routine.nodes[out_.current].isExit |= inst.op == ir::Op::Unwind;
    return out_.leave();
  }
  if (std::optional<Expr> value = deviceArithmetic(inst)) return define(inst, std::move(*value));
  if (inst.op == ir::Op::IntMultiply && !inst.edges.empty() && inst.imm == 0 &&
      source_.repOf(inst.result()) == ir::Rep::I128) {
    Exprs arguments = useAll(inst.operands);
    arguments.push_back(output(variableOf(inst.result())));
    return failIf(inst, call("hasten_mul_overflow128", std::move(arguments), Effect::Writes));
  }
  FunctionWriter::write(inst);
}

void DeviceFunctionWriter::writeDeviceCall(const ir::Inst& inst) {
  const ir::FunctionId callee(inst.imm);
  const Signature& signature = unit_.signatures[callee];
  Exprs arguments;
  for (const auto [index, operand] : llvm::enumerate(inst.operands))
    if (device_.hasParameter[callee][index]) arguments.push_back(use(operand));
  if (!signature.returnsResult)
    for (const ir::ValueId result : inst.results) arguments.push_back(output(variableOf(result)));
  if (signature.takesThread) arguments.push_back(valueOf(thread_));
  Expr made = call(signature.name, std::move(arguments), Effect::Writes);
  if (signature.returnsResult) return define(inst, std::move(made));
  if (signature.takesThread && !inst.edges.empty()) return failIf(inst, negation(std::move(made)));
  out_.evaluate(std::move(made));
}

std::optional<Expr> DeviceFunctionWriter::deviceArithmetic(const ir::Inst& inst) {
  // nvcc has no pragma against contraction, but never fuses these two intrinsics.
  const bool guardsProducts = device_.language == GpuLanguage::Cuda && !source_.directives.fastmath;
  const auto isWide = [&] { return source_.repOf(inst.operands[0]) == ir::Rep::I128; };
  switch (inst.op) {
  case ir::Op::FloatMultiply:
    if (guardsProducts) return call("__dmul_rn", useAll(inst.operands));
    break;
  case ir::Op::FloatDivide:
    // A division by a power of two would become a product.
    if (const ir::Inst* divisor = literalOf(inst.operands[1]); divisor && guardsProducts) {
      int exponent = 0;
      if (std::fabs(std::frexp(std::bit_cast<double>(divisor->imm), &exponent)) == 0.5)
        return call("__ddiv_rn", useAll(inst.operands));
    }
    break;
  // AMD's code generator can neither divide 128 bits nor round them.
  case ir::Op::IntFloorDivide:
  case ir::Op::IntModulo:
    if (isWide() && (inst.edges.empty() || inst.op == ir::Op::IntModulo))
      return callSized(inst.op == ir::Op::IntModulo ? "mod" : "floordiv", ir::Rep::I128,
                       useAll(inst.operands));
    break;
  case ir::Op::IntToFloat:
    if (isWide()) return call("hasten_float_of_wide", useAll(inst.operands));
    break;
  case ir::Op::NativeSame:
    return comparison(cast("const void*", use(inst.operands[0])),
                      "==", cast("const void*", use(inst.operands[1])));
  default: break;
  }
  return std::nullopt;
}

Expr DeviceFunctionWriter::itemOf(const ir::Inst& inst, ir::Element element) {
  Expr start = use(inst.operands[0]);
  if (!device_.pointers.of(id_, inst.operands[0]).pointsTo(element)) {
    const std::string type = element == ir::Element::Bool ? "uint8_t" : typeOfElement(element);
    start = cast("hasten_" + type + "*", std::move(start));
  }
  return load(c::element(std::move(start), use(inst.operands[1])));
}

Expr DeviceFunctionWriter::asElement(ir::ValueId id, ir::Element element) {
  const std::string type = typeOfElement(element);
  const bool isSmall = literalOf(id) && ir::isInteger(source_.repOf(id)) && rangeOf(id).within({0, INT8_MAX});
  return isSmall || type == typeOfValue(id) ? use(id) : cast(type, use(id));
}

void DeviceFunctionWriter::defineFrom(const ir::Inst& inst, Expr value, const std::string& type) {
  const std::string wanted = typeOfValue(inst.result());
  define(inst, type == wanted ? std::move(value) : cast(wanted, std::move(value)));
}

void DeviceFunctionWriter::writeAllocation(const ir::Inst& inst, const Operation& operation) {
  const gpu::Memory& memory = device_.kernel.memories[operation.number];
  const bool isShared = memory.space == gpu::Space::Shared;
  const std::string count = std::to_string(memory.count);
  std::string& name = arrayNames_[operation.number];
  if (name.empty()) {
    const std::string wanted = out_.routine.variables[variableOf(inst.result())].name;
    name = names_.claim(!wanted.empty() ? unlikeMacros(wanted) : isShared ? "shared" : "local");
    arrays_ += std::string("    ") + (isShared ? "__shared__ " : "") +
               (gpu::sizeOf(memory.element) < 8 ? "__align__(8) " : "") + typeOfElement(memory.element) +
               " " + name + "[" + (memory.count > 0 ? count : "1") + "];\n";
    if (isShared) clearing_ += "    hasten_clear_shared(" + name + ", " + count + ");\n";
  }
  arrayOfVariable_[variableOf(inst.result())] = name;
  if (!isShared) out_.evaluate(call("hasten_clear_local", {atom(name), atom(count)}, Effect::Writes));
}

Expr DeviceFunctionWriter::atomicUpdate(const ir::Inst& inst, const Operation& operation) {
  static const std::map<DeviceKind, std::string> kNames{
      {DeviceKind::Exchange, "atomicExch"}, {DeviceKind::FetchAdd, "atomicAdd"},
      {DeviceKind::FetchAnd, "atomicAnd"},  {DeviceKind::FetchOr, "atomicOr"},
      {DeviceKind::FetchXor, "atomicXor"},  {DeviceKind::CompareExchange, "atomicCAS"}};
  const ir::Element element = operation.element;
  const bool isLong = element == ir::Element::I64 || element == ir::Element::U64;
  Exprs arguments{prefix("&", itemOf(inst, element))};
  if (isLong) arguments[0] = cast("unsigned long long*", std::move(arguments[0]));
  for (const ir::ValueId id : llvm::drop_begin(inst.operands, 2))
    // nvcc warns of a literal that changes its sign.
    arguments.push_back(!isLong                                ? asElement(id, element)
                        : literalOf(id) && rangeOf(id).low < 0 ? cast("unsigned long long", use(id))
                                                               : use(id));
  const char* maker = gpu::sizeOf(element) < 4 ? "hasten_narrow_" : "";
  return call(maker + kNames.at(operation.kind), std::move(arguments), Effect::Writes);
}

/// CUDA's atomics are relaxed, so any other order takes fences.
void DeviceFunctionWriter::writeAtomic(const ir::Inst& inst, const Operation& operation) {
  using Order = Operation::Order;
  const bool isGlobal = device_.pointers.of(id_, inst.operands[0]).mayBeGlobal;
  const Expr fence = call(isGlobal ? "__threadfence" : "__threadfence_block", {}, Effect::Writes);
  const std::string type = typeOfElement(operation.element);
  const auto item = [&] {
    return prefix("*", cast("volatile " + type + "*", prefix("&", itemOf(inst, operation.element))));
  };
  if (operation.order != Order::Relaxed && operation.order != Order::Acquire) out_.evaluate(fence);
  if (operation.kind == DeviceKind::AtomicLoad) {
    defineFrom(inst,
               call("hasten_atomic_load", {prefix("&", itemOf(inst, operation.element))}, Effect::Writes),
               type);
  } else if (operation.kind == DeviceKind::AtomicStore) {
    out_.evaluate(store(item(), asElement(inst.operands[2], operation.element)));
  } else {
    defineFrom(inst, atomicUpdate(inst, operation), type == "int64_t" ? "unsigned long long" : type);
  }
  if (operation.order != Order::Relaxed && operation.order != Order::Release) out_.evaluate(fence);
}

void DeviceFunctionWriter::writeOperation(const ir::Inst& inst, const Operation& operation) {
  if (operation.isAtomic()) return writeAtomic(inst, operation);
  const std::string type = typeOfElement(operation.element);
  const bool isSingle = operation.element == ir::Element::F32;
  const auto along = [&](const char* variable) {
    defineFrom(inst, member(atom(variable), std::string(".") + "xyz"[operation.number]), "unsigned");
  };
  const auto perform = [&](const char* name) { out_.evaluate(call(name, {}, Effect::Writes)); };
  const auto first = [&] { return asElement(inst.operands[0], operation.element); };
  switch (operation.kind) {
  case DeviceKind::ThreadId: return along("threadIdx");
  case DeviceKind::BlockId: return along("blockIdx");
  case DeviceKind::BlockDim: return along("blockDim");
  case DeviceKind::GridDim: return along("gridDim");
  case DeviceKind::Lane: return define(inst, call("hasten_lane", {}));
  case DeviceKind::SyncThreads: return perform("hasten_syncthreads");
  case DeviceKind::SyncWarp: return perform("hasten_syncwarp");
  case DeviceKind::Fence: return perform("__threadfence");
  case DeviceKind::Shuffle:
    return defineFrom(
        inst, call("hasten_shuffle<" + type + ">", {first(), use(inst.operands[1])}, Effect::Writes), type);
  case DeviceKind::Allocate: return writeAllocation(inst, operation);
  case DeviceKind::Load: return defineFrom(inst, itemOf(inst, operation.element), type);
  case DeviceKind::Store:
    return out_.evaluate(
        store(itemOf(inst, operation.element), asElement(inst.operands[2], operation.element)));
  case DeviceKind::ToSingle: return defineFrom(inst, cast("float", use(inst.operands[0])), "float");
  case DeviceKind::IntToSingle: return defineFrom(inst, cast("float", first()), "float");
  case DeviceKind::ToBits:
    return defineFrom(inst, call(isSingle ? "__float_as_int" : "__double_as_longlong", {first()}),
                      "long long");
  case DeviceKind::FromBits:
    return defineFrom(inst, call(isSingle ? "__int_as_float" : "__longlong_as_double", useAll(inst.operands)),
                      type);
  case DeviceKind::Math:
    return define(inst, call(unit_.module.externs[ir::ExternId(inst.imm)].symbol, useAll(inst.operands)));
  case DeviceKind::Fail: {
    const ir::Inst* site = literalOf(inst.operands[0]);
    HASTEN_ASSERT(site, "a failure's site is not a constant in " + source_.name);
    const std::string number = std::to_string(device_.siteNumbers.at(site->imm)) + " " +
                               comment(device_.kernel.sites[site->imm].error);
    return out_.evaluate(call("hasten_fail", {valueOf(thread_), atom(number)}, Effect::Writes));
  }
  default: fault("an atomic was not written as one");
  }
}

} // namespace hasten::backend::c

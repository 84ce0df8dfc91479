// Whether a value of one type may go where another is wanted, and what that says of type variables.
#include "check/inference/analyzer.h"

#include <algorithm>

namespace hasten::check::inference {
namespace {

constexpr int kDeepestRelation = 40;
constexpr size_t kDeepestProtocol = 3;

/// The typing rules let an int stand for a float, and so on.
bool isPromoted(const Class& source, const Class& target) {
  const std::string& wanted = target.fullName;
  if (wanted == "builtins.float") return source.derivesFrom("builtins.int");
  if (wanted == "builtins.complex")
    return source.derivesFrom("builtins.int") || source.derivesFrom("builtins.float");
  if (wanted == "builtins.bytes")
    return source.derivesFrom("builtins.bytearray") || source.derivesFrom("builtins.memoryview");
  // They are registered when they run, which no stub shows.
  return wanted.starts_with("numbers.") &&
         (source.derivesFrom("builtins.int") || source.derivesFrom("builtins.float"));
}

} // namespace

Solver::Solver(const TypeVariables& variables) {
  for (const TypeVariable* variable : variables) entries.push_back({variable});
}

Solver::Entry* Solver::find(const TypeVariable* variable) {
  const auto found = std::ranges::find(entries, variable, &Entry::variable);
  return found == entries.end() ? nullptr : &*found;
}

Substitution Analyzer::solution(const Solver& solver) {
  Substitution values;
  for (const Solver::Entry& entry : solver.entries)
    values.emplace_back(entry.variable, entry.lower ? entry.lower : entry.upper ? entry.upper : unknown);
  return values;
}

bool Analyzer::isAssignable(TypeRef source, TypeRef target) {
  Solver solver;
  return isAssignable(source, target, solver);
}

bool Analyzer::solveLower(Solver::Entry& entry, TypeRef source, Solver& solver) {
  const TypeVariable& variable = *entry.variable;
  TypeRef value =
      variable.bound && variable.bound->members()[0]->is(TypeKind::Literal) ? source : widen(source);
  if (!variable.constraints.empty() && !source->isDynamic() &&
      !source->is(TypeKind::Variable, TypeKind::Never)) {
    const auto fits = [&](TypeRef constraint) { return isAssignable(source, constraint); };
    if (entry.lower && fits(entry.lower)) return true;
    const auto chosen = std::ranges::find_if(variable.constraints, fits);
    if (chosen == variable.constraints.end()) return false;
    if (entry.lower && !isAssignable(entry.lower, *chosen)) return false;
    entry.lower = source->hasUnknown || source->hasAny || source->is(TypeKind::Union) ? unknown : *chosen;
    return true;
  }
  if (variable.bound && !(entry.lower && entry.lower->isDynamic()) && !isAssignable(source, variable.bound))
    return false;
  solver.hasGuessed |= source->isDynamic() && (variable.bound || !variable.constraints.empty());
  if (!entry.lower || entry.lower->plain == value->plain)
    entry.lower = value;
  else if (value->is(TypeKind::Any) || entry.lower->is(TypeKind::Any))
    entry.lower = any;
  else
    entry.lower = unite({entry.lower, value}, true);
  return true;
}

bool Analyzer::isAssignable(TypeRef source, TypeRef target, Solver& solver) {
  const Nesting nesting(relating_);
  if (nesting.exceeds(kDeepestRelation)) return true;
  TypeRef open = solver.isFlipped ? source : target;
  TypeRef given = solver.isFlipped ? target : source;
  const bool isSolving = open->hasVariables && !solver.entries.empty();
  if (Solver::Entry* entry = isSolving && open->variable ? solver.find(open->variable) : nullptr) {
    if (!solver.isFlipped) return solveLower(*entry, source, solver);
    if (!entry->upper || entry->upper->isDynamic()) entry->upper = target;
    return true;
  }
  if (source->plain == target->plain && !isSolving) return true;
  if (source->isDynamic() || target->isDynamic() || source->is(TypeKind::Never)) {
    solver.hasGuessed |= source->isDynamic() && !target->isDynamic() && !target->isOf("builtins.object");
    TypeVariables inner;
    if (isSolving) collectVariables(open, inner);
    for (const TypeVariable* variable : inner)
      if (Solver::Entry* entry = solver.find(variable);
          entry && !entry->lower && !solver.isFlipped && !given->is(TypeKind::Never))
        entry->lower = given;
    return true;
  }
  if (source->is(TypeKind::Union)) {
    size_t fitting = 0;
    for (TypeRef member : source->arguments) {
      if (isAssignable(member, target, solver))
        ++fitting;
      else if (!source->isLoose)
        return false;
    }
    solver.hasGuessed |= fitting < source->arguments.size();
    return fitting > 0;
  }
  if (target->is(TypeKind::Union) && fitsUnion(source, target, solver)) return true;
  // An inferred union lists what has been seen, not what is allowed.
  if (target->isOf("builtins.object") || (target->is(TypeKind::Union) && target->isLoose && !hasNone(target)))
    return true;
  if (source->is(TypeKind::Variable)) {
    const TypeVariable& variable = *source->variable;
    if (source == self || variable.kind != TypeVariable::Kind::Plain) return true;
    if (!variable.constraints.empty()) return solver.hasGuessed = true;
    if (variable.bound) return isAssignable(variable.bound, target, solver);
  }
  if (source->cls && source->cls->hasUnknownBase && !target->is(TypeKind::None) &&
      !(target->cls && source->cls->derivesFrom(*target->cls)))
    return isAssignable(unknown, target, solver);

  switch (target->kind) {
  case TypeKind::Instance: return fitsInstance(source, target, solver);
  case TypeKind::Guard:
    if (source->is(TypeKind::Guard))
      return isAssignable(source->arguments[0], target->arguments[0], solver) || !isSolving;
    return !isSolving && isAssignable(source, named("builtins.bool"));
  case TypeKind::Literal:
    if (source->cls != target->cls) return false;
    if (source->is(TypeKind::Literal)) return source->text == target->text;
    // It may have been this very literal before it was widened.
    solver.hasGuessed |= source->isLoose;
    return source->isLoose || expandValues(source)->plain == target->plain;
  case TypeKind::Tuple: {
    if (TypeRef items = asTuple(source)) {
      if (items->arguments.size() != target->arguments.size()) return false;
      for (size_t i = 0; i < items->arguments.size(); ++i)
        if (!isAssignable(items->arguments[i], target->arguments[i], solver)) return false;
      return true;
    }
    // `tuple(xs)` may well have the right length.
    TypeRef seen = asAncestor(source, target->cls);
    TypeRef item = seen ? seen->argument(0) : nullptr;
    if (!item || !(item->isDynamic() || source->isLoose || !source->markers.empty())) return false;
    solver.hasGuessed = true;
    return std::ranges::all_of(target->arguments,
                               [&](TypeRef each) { return isAssignable(item, each, solver); });
  }
  case TypeKind::Class:
    if (source->is(TypeKind::Class)) return isAssignable(source->arguments[0], target->arguments[0], solver);
    return source->cls && source->cls->derivesFrom("builtins.type") &&
           isAssignable(unknown, target->arguments[0], solver);
  case TypeKind::Function:
  case TypeKind::Overloads: return fitsFunction(source, target, solver);
  case TypeKind::Variable:
    // A body is checked once, not once for each constraint.
    return target == self || !target->variable->constraints.empty() ||
           target->variable->kind != TypeVariable::Kind::Plain;
  case TypeKind::None: return source->isOf("types.NoneType");
  default: return false;
  }
}

bool Analyzer::fitsUnion(TypeRef source, TypeRef target, Solver& solver) {
  // A bare variable would take anything, so it comes last: `T | None` does not make None part of T.
  const auto rank = [&](TypeRef each) {
    return solver.entries.empty() || solver.isFlipped ? 0 : each->hasVariables + each->is(TypeKind::Variable);
  };
  for (int wanted = 0; wanted < 3; ++wanted) {
    for (TypeRef member : target->arguments) {
      if (rank(member) != wanted) continue;
      Solver attempt = solver;
      if (!isAssignable(source, member, attempt)) continue;
      solver = std::move(attempt);
      return true;
    }
  }
  TypeRef values = expandValues(source);
  return values->is(TypeKind::Union) && isAssignable(values, target, solver);
}

bool Analyzer::fitsBackwards(TypeRef source, TypeRef target, Solver& solver) {
  solver.isFlipped = !solver.isFlipped;
  const bool fits = isAssignable(target, source, solver);
  solver.isFlipped = !solver.isFlipped;
  return fits;
}

bool Analyzer::fitsArguments(TypeRef source, TypeRef target, bool isLoose, Solver& solver) {
  const TypeVariables& parameters = target->cls->typeParameters;
  for (size_t i = 0; i < std::min({parameters.size(), source->arguments.size(), target->arguments.size()});
       ++i) {
    TypeRef have = source->arguments[i];
    TypeRef want = target->arguments[i];
    const Variance variance = parameters[i]->variance;
    if (parameters[i]->kind != TypeVariable::Kind::Plain) {
      if (want->variable) isAssignable(have, want, solver);
    } else if (variance == Variance::Contravariant) {
      if (!fitsBackwards(have, want, solver) && !isLoose) return false;
    } else if (!isAssignable(have, want, solver)) {
      if (variance != Variance::Inferred || !fitsBackwards(have, want, solver)) return false;
    } else if (variance == Variance::Invariant && !isLoose && !target->isLoose && !have->isLoose &&
               !want->isLoose) {
      const bool isSolving = (solver.isFlipped ? have : want)->hasVariables && !solver.entries.empty();
      if (!isSolving && !isAssignable(want, have)) return false;
    }
  }
  return true;
}

bool Analyzer::fitsInstance(TypeRef source, TypeRef target, Solver& solver) {
  const Class& wanted = *target->cls;
  TypeRef instance = asInstance(source);
  if (!instance) return true;
  if (TypeRef seen = asAncestor(source, &wanted)) return fitsArguments(seen, target, source->isLoose, solver);
  if (isPromoted(*instance->cls, wanted)) return true;
  // 0 and 1 are the old way to write flags.
  if (wanted.fullName == "builtins.bool" && source->isLoose && source->isOf("builtins.int") &&
      isOneOf(source->text, "0 1"))
    return solver.hasGuessed = true;
  if (wanted.isProtocol) return fitsProtocol(source, target, solver);
  if (wanted.isTypedDict) {
    if (!instance->cls->isTypedDict)
      return instance->isOf("builtins.dict") && (source->isLoose || source->hasUnknown);
    const std::vector<Field> fields = fieldsOf(wanted);
    return std::ranges::all_of(fields, [&](const Field& field) {
      return field.hasDefault || findMember(*instance->cls, field.symbol->name);
    });
  }
  if (instance->cls->isTypedDict && wanted.fullName == "builtins.dict")
    return target->arguments.back()->isDynamic();
  // `Buffer[T]` takes whatever lends its memory.
  if (target->marker("Elements"))
    return findMember(*instance->cls, "__buffer__") ||
           isOneOf(instance->cls->name, "array bytes bytearray list ndarray Vec") ||
           instance->cls->scope->module->name.starts_with("hasten.");
  if (source->is(TypeKind::Function, TypeKind::Overloads))
    return wanted.scope->module->name == "types" && wanted.name.ends_with("Type") &&
           wanted.name != "ModuleType";
  if (source->is(TypeKind::Class))
    return wanted.derivesFrom("builtins.type") || wanted.fullName == "types.GenericAlias";
  return wanted.hasUnknownBase || instance->isOf("types.NotImplementedType");
}

const std::vector<std::string>& Analyzer::protocolMembers(const Class& protocol) {
  const auto [entry, isNew] = protocolMembers_.try_emplace(&protocol);
  for (TypeRef ancestor : isNew ? protocol.ancestors : Types()) {
    if (!ancestor->cls->isProtocol) continue;
    for (const auto& [name, symbol] : ancestor->cls->scope->symbols)
      if (!symbol.isInstanceAttribute && !std::ranges::count(entry->second, name) &&
          !isOneOf(name, "__slots__ __class_getitem__ __init__ __new__ __doc__ __module__ __dict__ "
                         "__init_subclass__ __match_args__"))
        entry->second.push_back(name);
  }
  return entry->second;
}

std::string Analyzer::missingMember(TypeRef source, const Class& protocol) {
  for (const std::string& name : protocolMembers(protocol))
    if (!member(source, name).type && !specialMember(source, name).type) return name;
  return "";
}

bool Analyzer::fitsProtocol(TypeRef source, TypeRef target, Solver& solver) {
  const auto key = std::pair(source, target);
  const bool isClosed = !source->hasVariables && !target->hasVariables;
  if (const auto known = conformances_.find(key); known != conformances_.end()) return known->second;
  if (std::ranges::count(assumedConformances_, key) || assumedConformances_.size() >= kDeepestProtocol)
    return true;
  assumedConformances_.push_back(key);
  // What a method's own signature leaves open is no doubt about the value.
  const bool hadGuessed = solver.hasGuessed;
  const auto hasMember = [&](const std::string& name) {
    if (name == "__call__" && source->is(TypeKind::Class)) return true;
    TypeRef have = isDunder(name) ? specialMember(source, name).type : nullptr;
    if (!have) have = member(source, name).type;
    if (!have)
      return isOneOf(name, "__dataclass_fields__") &&
             (source->is(TypeKind::Class) || (source->cls && !fieldsOf(*source->cls).empty()));
    if (name == "__hash__") return !have->is(TypeKind::None);
    TypeRef want = instanceMember(target, source, name).type;
    return !want || isAssignable(have, want, solver);
  };
  const bool fits = std::ranges::all_of(protocolMembers(*target->cls), hasMember);
  assumedConformances_.pop_back();
  solver.hasGuessed = hadGuessed || (fits && target->hasVariables && (source->hasUnknown || source->hasAny) &&
                                     solver.hasGuessed);
  if (isClosed && (!fits || assumedConformances_.empty())) conformances_[key] = fits;
  return fits;
}

bool Analyzer::fitsFunction(TypeRef source, TypeRef target, Solver& solver) {
  if (source->is(TypeKind::Class)) source = constructorOf(source);
  if (!source->is(TypeKind::Function, TypeKind::Overloads)) source = member(source, "__call__").type;
  if (!source) return false;
  if (!source->is(TypeKind::Function, TypeKind::Overloads)) return isAssignable(unknown, target, solver);
  const Types candidates = signaturesIn(source);
  // One overload is enough, even if the target has several.
  for (TypeRef wanted : signaturesIn(target)) {
    for (TypeRef candidate : candidates) {
      Solver attempt = solver;
      if (!fitsSignature(candidate, wanted, attempt)) continue;
      // Without the arguments' types, nothing says that this overload is the one.
      const bool isOpen = std::ranges::any_of(wanted->parameters, [](const Parameter& each) {
        return each.type->isDynamic() || each.type->hasVariables;
      });
      const bool areAlike =
          std::ranges::all_of(candidates, [&](TypeRef each) { return each->result == candidate->result; });
      const bool isSameClass = std::ranges::all_of(candidates, [&](TypeRef each) {
        return each->result && candidate->result && each->result->cls &&
               each->result->cls == candidate->result->cls;
      });
      if (isOpen && !areAlike && !isSameClass && assumedConformances_.empty())
        return isAssignable(unknown, target, solver);
      solver = std::move(attempt);
      return true;
    }
  }
  // In `max(counts, key=counts.get)` no key is missing, which types cannot say.
  TypeRef first = candidates.size() > 1 ? candidates[0] : nullptr;
  if (!first || !first->result || !first->result->is(TypeKind::Union) || !hasNone(first->result))
    return false;
  return fitsFunction(function(first->parameters, withoutNone(first->result)), target, solver);
}

bool Analyzer::fitsSignature(TypeRef source, TypeRef target, Solver& solver) {
  const auto restOf = [](TypeRef signature) {
    const auto found = std::ranges::find(signature->parameters, Parameter::Kind::Rest, &Parameter::kind);
    return found == signature->parameters.end() ? nullptr : found->type;
  };
  TypeRef result = resultOf(source);
  const TypeVariables own = source->typeParameters;
  target = erase(target, target->typeParameters);
  if (!target->is(TypeKind::Function)) return true;

  // The source's own variables are solved from what the target will pass.
  Solver inner(own);
  const std::vector<Parameter>& have = source->parameters;
  size_t used = 0;
  for (const Parameter& wanted : target->parameters) {
    if (!wanted.isPositional()) break;
    const bool hasOwn = used < have.size() && have[used].isPositional();
    TypeRef type = hasOwn ? have[used++].type : restOf(source);
    if (!type && !wanted.hasDefault) return false;
    if (!type || isParameterSpec(type)) continue;
    if (!own.empty()) isAssignable(substitute(wanted.type, solution(solver)), type, inner);
    if (!fitsBackwards(erase(type, own), wanted.type, solver)) return false;
  }
  TypeRef rest = restOf(target);
  if (Solver::Entry* entry =
          rest && isParameterSpec(rest) && !solver.isFlipped ? solver.find(rest->variable) : nullptr)
    entry->lower = erase(function({have.begin() + used, have.end()}, none), own);
  for (size_t i = used; !rest && i < have.size(); ++i)
    if (!have[i].hasDefault && !have[i].collects() &&
        !std::ranges::count(target->parameters, have[i].name, &Parameter::name))
      return false;
  return isAssignable(substitute(result, solution(inner)), resultOf(target), solver);
}

} // namespace hasten::check::inference

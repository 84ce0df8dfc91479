// Marshals what the runtime needs: the code objects with their prologues, the constants and the sites.
//
// Marshal sorts the items of a frozenset, and the loader adds them in that order, which can change how the
// set iterates. So each one is written as a marked list, in the order that CPython's compiler adds them, and
// the list's header is then turned into a frozenset's.
#include "lower/payload.h"

#include "lower/constants.h"
#include "lower/regions.h"
#include "runtime/region_constants.h"
#include "support/fault.h"
#include "syntax/code_objects.h"

#include <marshal.h>

#include <cstring>

namespace hasten::lower {
namespace {

using syntax::Object;
using ConstantKind = ir::Constant::Kind;

/// Stands for a frozenset in marshal's input.
Object markedList(const Object& spelling) {
  // Before 3.14 the compiler makes the set, then makes it again from its own items as it merges constants.
  std::vector<Object> items =
      (syntax::kPythonVersion < 314 ? Object::take(PyFrozenSet_New(spelling.get())) : spelling).items();
  items.insert(items.begin(), Object::borrow(PyExc_StopIteration));
  return Object::list(items);
}

int64_t loopOperandsOf(const SourceFunction& function) {
  if (function.ufunc) return std::ssize(function.ufunc->dtypes);
  return function.isMapped ? region::kMappedOperands : 0;
}

/// `code`, in which each key of `extras` has that one more constant.
Object withExtraConstants(const Object& code, const std::map<PyObject*, Object>& extras) {
  if (!PyCode_Check(code.get())) return code;
  std::vector<Object> constants = code["co_consts"].items();
  bool hasChanged = extras.contains(code.get());
  for (Object& constant : constants) {
    Object changed = withExtraConstants(constant, extras);
    hasChanged |= changed.get() != constant.get();
    constant = std::move(changed);
  }
  if (extras.contains(code.get())) constants.push_back(extras.at(code.get()));
  return hasChanged ? code["replace"].call({}, {{"co_consts", Object::tuple(constants)}}) : code;
}

class PayloadWriter {
public:
  PayloadWriter(const Program& program, const Sources& sources, const ir::Module& module)
      : program_(program), sources_(sources), module_(module) {
    for (SourceFunctionId id : program.functions.ids())
      functionsNamed_[{program.functions[id].module.index, program.functions[id].name}].push_back(id);
  }

  std::string write() && {
    std::vector<Object> modules, sites, entries, assumptions;
    for (SourceModuleId id : program_.modules.ids()) modules.push_back(moduleRecord(id));
    for (ir::ConstantId id : module_.constants.ids()) constants_.push_back(constantValue(id));
    for (const ir::Site& site : module_.sites) sites.push_back(siteRecord(site));
    for (const ir::Entry& entry : module_.entries) {
      const SourceFunction& function = program_.functions[SourceFunctionId(entry.sourceFunction)];
      entries.push_back(Object::tuple({Object::integer(function.module.index),
                                       Object::boolean(function.kind == SourceFunction::Kind::ModuleBody),
                                       Object::integer(loopOperandsOf(function))}));
    }
    for (ir::ConstantId id : module_.assumptions) assumptions.push_back(Object::integer(id.index));
    std::vector<Object> payload{Object::tuple(modules), Object::tuple(constants_),
                                Object::tuple(late_),   Object::tuple(sites),
                                Object::tuple(entries), Object::tuple(assumptions)};
    if (sources_.bindings) {
      std::vector<Object> bindings;
      for (const Binding& binding : *sources_.bindings) bindings.push_back(bindingRecord(binding));
      payload.push_back(Object::tuple(bindings));
    }
    return marshal(Object::tuple(payload));
  }

private:
  Object bindingRecord(const Binding& binding) {
    Object home = binding.home ? Object::integer(binding.home.index) : Object::none();
    Object expected = binding.builtin.empty() ? Object::none() : Object::string(binding.builtin);
    if (binding.function) {
      // A definition in dead code binds nothing.
      if (const auto code = codeObjects_.find(binding.function); code == codeObjects_.end())
        home = Object::none();
      else
        expected = code->second;
    }
    return Object::tuple({Object::integer(binding.module.index), Object::string(binding.name), home, expected,
                          Object::none()});
  }

  Object moduleRecord(SourceModuleId id) {
    const SourceModule& module = program_.modules[id];
    const syntax::SourceFile* file = sources_.files[id];
    return Object::tuple({Object::string(module.name), Object::path(module.file),
                          file ? compileWithPrologues(id, *file) : Object::none(),
                          Object::boolean(file && file->warns)});
  }

  syntax::Prologues::Seals sealsIn(SourceModuleId module) const {
    syntax::Prologues::Seals seals;
    for (SourceFunctionId id : program_.functions.ids()) {
      const SourceFunction& cls = program_.functions[id];
      if (cls.module != module || !cls.shape || !cls.sealedAfter) continue;
      const auto namesOf = [&](ClassMember::Kind kind) {
        std::vector<Object> names;
        for (const auto& [name, member] : cls.shape->members)
          if (member.kind == kind) names.push_back(Object::string(name));
        return Object::tuple(names);
      };
      seals[*cls.sealedAfter] = {
          cls.name, Object::tuple({Object::integer(id.index), namesOf(ClassMember::Kind::Variable),
                                   namesOf(ClassMember::Kind::Unknown)})};
    }
    return seals;
  }

  Object compileWithPrologues(SourceModuleId id, const syntax::SourceFile& file) {
    syntax::WarningTrap trap;
    const RegionEdits regions(program_.regions, file);
    syntax::Prologues prologues;
    // A lambda cannot have a prologue. It only holds its entry, for a plugin to find.
    std::map<const syntax::Scope*, size_t> lambdas;
    for (size_t entry = 0; entry < module_.entries.size(); ++entry) {
      SourceFunctionId function(module_.entries[entry].sourceFunction);
      if (program_.functions[function].module != id) continue;
      if (program_.functions[function].kind == SourceFunction::Kind::Lambda)
        lambdas[sources_.scopes[function]] = entry;
      else
        prologues.add(*sources_.scopes[function], entry,
                      function == program_.modules[id].body ? sealsIn(id) : syntax::Prologues::Seals());
    }
    Object code = file.tooDeepAt != 0 ? file.code : syntax::compile(file.tree, file.path);
    HASTEN_ASSERT(code, file.path + " is nested too deeply to take a prologue");
    if (!lambdas.empty()) {
      std::map<PyObject*, Object> entries;
      for (const auto& [scope, inner] : syntax::findCodeObjects(file, code))
        if (lambdas.contains(scope)) entries[inner.get()] = syntax::entryPlaceholder(lambdas.at(scope));
      code = withExtraConstants(code, entries);
    }
    code = withMarkedSets(code, file);
    codeObjects_.merge(syntax::findCodeObjects(file, code));
    return code;
  }

  Object withMarkedSets(const Object& value, const syntax::SourceFile& file) {
    if (PyFrozenSet_Check(value.get())) return markedSet(file.firstSpelling(value));
    if (!PyCode_Check(value.get())) return value;
    std::vector<Object> constants = value["co_consts"].items();
    size_t setsBefore = sets_.size();
    for (Object& constant : constants) constant = withMarkedSets(constant, file);
    return sets_.size() == setsBefore ? value
                                      : value["replace"].call({}, {{"co_consts", Object::tuple(constants)}});
  }

  Object markedSet(const Object& spelling) { return sets_.emplace_back(markedList(spelling)); }

  Object constantValue(ir::ConstantId id) {
    const ir::Constant& constant = module_.constants[id];
    std::vector<Object> items;
    for (ir::ConstantId item : constant.items) items.push_back(constants_[item.index]);
    auto filledLate = [&](const Object& with) {
      late_.push_back(Object::tuple({Object::integer(id.index), with}));
      return Object::none();
    };
    switch (constant.kind) {
    case ConstantKind::Tuple: return Object::tuple(items);
    case ConstantKind::FrozenSet: return markedSet(Object::tuple(items));
    case ConstantKind::Complex:
      return Object::take(
          PyComplex_FromDoubles(PyFloat_AsDouble(items[0].get()), PyFloat_AsDouble(items[1].get())));
    case ConstantKind::Code: {
      auto code = codeObjects_.find(sources_.scopes[SourceFunctionId(constant.number)]);
      return code == codeObjects_.end() ? Object::none() : code->second;
    }
    case ConstantKind::Globals: return filledLate(Object::integer(constant.number));
    case ConstantKind::Builtin: return filledLate(Object::string(constant.text));
    // Marshal cannot write it.
    case ConstantKind::NotImplemented: return filledLate(Object::string("builtins.NotImplemented"));
    default: return scalarValue(constant);
    }
  }

  /// Null in a comprehension.
  Object codeAround(const ir::Site& site) {
    if (!site.location.scope) return {};
    Span at = site.location.span;
    Object innermost;
    for (SourceFunctionId id : functionsNamed_[{site.module, module_.constants[site.location.scope].text}]) {
      const SourceFunction& function = program_.functions[id];
      if (function.span.line <= at.line && at.line <= function.span.endLine)
        if (auto code = codeObjects_.find(sources_.scopes[id]); code != codeObjects_.end())
          innermost = code->second;
    }
    return innermost;
  }

  Object siteRecord(const ir::Site& site) {
    auto valueOf = [&](ir::ConstantId id) { return id ? constants_[id.index] : Object::none(); };
    Object error = valueOf(site.error);
    if (site.error && module_.constants[site.error].kind == ConstantKind::Builtin) {
      const std::string& name = module_.constants[site.error].text;
      error = Object::string(name.substr(name.find('.') + 1));
    }
    Span span = site.location.span;
    Object code = codeAround(site);
    return Object::tuple({Object::integer(site.module), valueOf(site.location.scope),
                          Object::integer(span.line), Object::integer(span.column),
                          Object::integer(span.endLine), Object::integer(span.endColumn), error,
                          valueOf(site.message), code ? code["co_firstlineno"] : Object::integer(span.line),
                          code ? code["co_qualname"] : valueOf(site.location.scope)});
  }

  static std::string dump(const Object& value) {
    return Object::take(PyMarshal_WriteObjectToString(value.get(), Py_MARSHAL_VERSION)).text();
  }

  /// Marshal writes StopIteration as the one byte `S`, and never refers back to it. The mark is a run of them
  /// that is longer than any in the program's own data.
  std::string marshal(const Object& payload) {
    std::string bytes = dump(payload);
    if (sets_.empty()) return bytes;
    std::string mark = "SSSSSSSS";
    while (bytes.find(mark) != std::string::npos) mark += mark;
    // Each list has the first of them already.
    std::vector<Object> padding(mark.size() - 1, Object::borrow(PyExc_StopIteration));
    for (const Object& set : sets_) PyList_SetSlice(set.get(), 0, 0, Object::list(padding).get());
    bytes = dump(payload);

    constexpr char kReferenceFlag = '\x80';
    for (size_t at = bytes.find(mark); at != std::string::npos; at = bytes.find(mark, at)) {
      uint32_t length = 0;
      char* header = &bytes[at - sizeof length - 1];
      *header = static_cast<char>((*header & kReferenceFlag) | '>');
      std::memcpy(&length, header + 1, sizeof length);
      length -= static_cast<uint32_t>(mark.size());
      std::memcpy(header + 1, &length, sizeof length);
      bytes.erase(at, mark.size());
    }
    return bytes;
  }

  const Program& program_;
  const Sources& sources_;
  const ir::Module& module_;
  /// By the index of their module.
  std::map<std::pair<uint32_t, std::string>, std::vector<SourceFunctionId>> functionsNamed_;
  syntax::CodeObjects codeObjects_;
  std::vector<Object> constants_;
  std::vector<Object> late_;
  std::vector<Object> sets_;
};

} // namespace

std::string makePayload(const Program& program, const Sources& sources, const ir::Module& module) {
  return PayloadWriter(program, sources, module).write();
}

} // namespace hasten::lower

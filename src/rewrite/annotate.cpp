#include "rewrite/annotate.h"

#include "rewrite/buffers.h"
#include "rewrite/shapes.h"
#include "rewrite/spelling.h"

namespace hasten::rewrite {
namespace {

/// Plans one module's edits while the trees are current, and makes them afterwards.
class Annotator {
public:
  Annotator(Module& module, const Settings& settings, Tally& tally)
      : module_(module), settings_(settings), tally_(tally), order_(module, settings.hoisting) {}

  void plan(const Program& program, const Inference& inference, const BufferPlan& buffers) {
    std::vector<std::pair<const Slot*, Spelling>> chosen;
    for (const Slot& slot : inference.slots) {
      if (slot.module != &module_ || (slot.role == Slot::Role::Parameter && !slot.function)) continue;
      if (slot.role == Slot::Role::Variable && !settings_.annotatesLocals && slot.node.is(Kind::Name) &&
          module_.scopeOf(slot.node).parent)
        continue;
      const auto buffer = std::ranges::find(buffers.parameters, slot.node, &BufferPlan::Place::node);
      const std::optional<Spelling> spelling =
          buffer != buffers.parameters.end() ? spellBuffer(*buffer)
                                             : spell(slot.type, program, inference, module_, placeOf(slot));
      if (!spelling || !module_.text().canEncode(spelling->text) || !claim(spelling->imports)) continue;
      if (isEvaluated(slot) && !spelling->isForCheckers)
        for (size_t cls : spelling->classes) order_.hoist(cls, module_.positionOf(slot.node));
      chosen.emplace_back(&slot, *spelling);
    }
    for (const auto& [slot, spelling] : chosen) {
      const bool isEarly = std::ranges::any_of(spelling.classes, [&](size_t cls) {
        return !order_.precedes(cls, module_.positionOf(slot->node));
      });
      // In a nested function it would be computed again at each call of the outer one.
      const bool isCostly =
          !module_.runsAtImport(slot->node) && spelling.text.find_first_of("[|") != std::string::npos;
      const bool needsQuotes = isEvaluated(*slot) && (spelling.isForCheckers || isEarly || isCostly);
      write(*slot, needsQuotes ? '"' + spelling.text + '"' : spelling.text);
    }
    for (const BufferPlan::Place& value : buffers.values) {
      if (value.module != &module_) continue;
      const Range range = module_.text().rangeOf(value.node);
      insert(range.begin, value.holdsFloats ? "array.array(\"d\", " : "array.array(\"q\", ");
      insert(range.end, ")");
      if (!module_.identifiers.contains("array")) imports_.insert({"array", ""});
    }
  }

  bool apply() {
    module_.apply(edits_);
    module_.apply(order_.edits());
    module_.apply(editsToImport(module_, imports_));
    tally_.hoistedClasses += order_.count();
    return !edits_.empty();
  }

private:
  static Node placeOf(const Slot& slot) { return slot.function ? slot.function->node : slot.node; }

  bool isEvaluated(const Slot& slot) const {
    return !module_.file().postponesAnnotations &&
           (slot.role != Slot::Role::Variable || !module_.scopeOf(slot.node).parent);
  }

  Spelling spellBuffer(const BufferPlan::Place& buffer) {
    ++tally_.buffers;
    Spelling spelling{buffer.holdsFloats ? "hasten.Buffer[float]" : "hasten.Buffer[int]"};
    if (!module_.identifiers.contains("hasten")) spelling.imports.insert({"hasten", ""});
    // The module's own import of it may come later.
    spelling.isForCheckers = spelling.imports.empty();
    return spelling;
  }

  /// False if two classes of one name would be imported. The next round qualifies the second.
  bool claim(const Imports& wanted) {
    Imports all = imports_;
    all.insert(wanted.begin(), wanted.end());
    std::map<std::string, std::string> sources;
    for (const Import& import : all) {
      const std::string source = import.name.empty() ? "" : import.source;
      if (sources.try_emplace(import.boundName(), source).first->second != source) return false;
    }
    imports_ = std::move(all);
    return true;
  }

  void insert(size_t offset, const std::string& text) { edits_.push_back({{offset, offset}, text}); }

  void write(const Slot& slot, const std::string& annotation) {
    const Text& text = module_.text();
    const std::string& source = text.utf8();
    if (slot.role == Slot::Role::Result) {
      ++tally_.results;
      return insert(endOfParameters(slot.node), " -> " + annotation);
    }
    size_t end = text.rangeOf(slot.node).end;
    if (slot.role == Slot::Role::Variable) {
      ++tally_.variables;
      while (source[text.nextToken(end)] == ')') end = text.nextToken(end) + 1;
      return insert(end, ": " + annotation);
    }
    ++tally_.parameters;
    if (source[end] != '=') return insert(end, ": " + annotation);
    edits_.push_back(
        {{end, end + 1},
         ": " + annotation + (std::isspace(static_cast<unsigned char>(source[end + 1])) ? " =" : " = ")});
  }

  /// Only punctuation and comments lie between the last name or default and the colon.
  size_t endOfParameters(Node definition) const {
    const Text& text = module_.text();
    Nodes parts = definition["args"].children();
    std::ranges::copy(definition.typeParameters(), std::back_inserter(parts));
    size_t offset = text.rangeOf(definition).begin, end = 0;
    for (Node part : parts) offset = std::max(offset, text.rangeOf(part).end);
    for (; text.utf8()[offset = text.nextToken(offset)] != ':'; ++offset) end = offset + 1;
    return end;
  }

  Module& module_;
  const Settings& settings_;
  Tally& tally_;
  StatementOrder order_;
  Edits edits_;
  Imports imports_;
};

} // namespace

Outcome annotate(Modules& modules, check::Workspace& workspace, const Settings& settings) {
  Outcome outcome;
  for (bool hasChanged = true; std::exchange(hasChanged, false);) {
    const Program program(modules, workspace);
    const AnnotationReaders readers(program);
    const Inference inference = infer(program, readers, settings.infersAcrossCalls);
    BufferPlan buffers = planBuffers(program, inference, readers);
    if (!settings.promotesBuffers)
      for (const BufferPlan::Place& place : std::exchange(buffers, {}).parameters)
        outcome.possibleBuffers.emplace(place.module, inference.find(place.node)->function->name,
                                        place.node.name("arg"));
    std::deque<Annotator> annotators;
    for (const auto& module : modules)
      if (module->isRewritten)
        annotators.emplace_back(*module, settings, outcome.tallies[module.get()])
            .plan(program, inference, buffers);
    for (Annotator& annotator : annotators) hasChanged |= annotator.apply();
  }
  return outcome;
}

} // namespace hasten::rewrite

// Declares the variables of a structured routine, names them, and prints it.
#include "backend/c/writer/structure.h"
#include "backend/c/writer/variables.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>

#include <map>
#include <set>

namespace hasten::backend::c {
namespace {

constexpr size_t kDeclarationWidth = 96;

/// Puts each declaration as late and as deep as it can go. Statements are numbered as they are printed.
class Declarer {
public:
  explicit Declarer(const Routine& routine) : routine_(routine), spans_(routine.variables.size()) {}

  /// Gives those that have to come first in the function.
  std::vector<VariableId> run(Statements& whole) {
    visit(whole, kOutside);
    std::vector<VariableId> first;
    for (const VariableId id : mentioned_) {
      if (llvm::is_contained(routine_.parameters, id)) continue;
      size_t at = routine_.variables[id].length == 0 ? spans_[id].first : kOutside;
      while (at != kOutside && (places_[at].scopeEnd < spans_[id].last || isBypassed(at)))
        at = places_[at].parent;
      (at == kOutside ? first : places_[at].statement->declared).push_back(id);
    }
    return first;
  }

  bool isMentioned(VariableId id) const { return spans_[id].first != kOutside; }

private:
  static constexpr size_t kOutside = ~size_t{0};

  struct Place {
    Statement* statement;
    size_t parent, scopeEnd = 0;
  };
  struct Extent {
    size_t first = kOutside, last = 0;
    void add(size_t at) { first = std::min(first, at), last = std::max(last, at); }
  };
  struct Label {
    size_t at = 0;
    Extent gotos;
  };

  void visit(Statements& statements, size_t parent) {
    std::vector<size_t> siblings;
    for (Statement& statement : statements) {
      const size_t at = siblings.emplace_back(places_.size());
      places_.push_back({&statement, parent});
      const auto mention = [&](VariableId id) {
        if (!isMentioned(id)) mentioned_.push_back(id);
        spans_[id].add(at);
      };
      if (statement.value) {
        forEachWrite(statement.target, *statement.value, mention);
        forEachRead(*statement.value, mention);
      }
      if (statement.kind == Statement::Kind::Label) labels_[statement.node].at = at;
      if (statement.kind == Statement::Kind::Goto) labels_[statement.node].gotos.add(at);
      visit(statement.body, at);
      visit(statement.otherwise, at);
    }
    for (const size_t at : siblings) places_[at].scopeEnd = places_.size() - 1;
  }

  /// C++ forbids a `goto` that enters the scope of an initialized variable.
  bool isBypassed(size_t at) const {
    const size_t end = places_[at].scopeEnd;
    return llvm::any_of(llvm::make_second_range(labels_), [&](const Label& label) {
      return label.at > at && label.at <= end && (label.gotos.first < at || label.gotos.last > end);
    });
  }

  const Routine& routine_;
  std::vector<Place> places_;
  Table<VariableId, Extent> spans_;
  std::vector<VariableId> mentioned_;
  std::map<NodeId, Label> labels_;
};

class BodyPrinter {
public:
  BodyPrinter(const Routine& routine, const Names& outer, const BodyStyle& style)
      : routine_(routine), style_(style), names_(&outer), spellings_(routine.variables.size()) {}

  Body run() {
    Statements whole = structure(routine_);
    Declarer declarer(routine_);
    const std::vector<VariableId> first = declarer.run(whole);
    nameUsersVariables();
    for (const VariableId id : routine_.parameters)
      body_.parameters.push_back(routine_.variables[id].type + " " + nameOf(id));
    declare(first);
    for (const VariableId id : routine_.parameters)
      if (!declarer.isMentioned(id)) addLine("(void)" + nameOf(id) + ";");
    print(whole);
    return std::move(body_);
  }

private:
  using Kind = Statement::Kind;

  /// Of those that have one name, the busiest gets it as it is.
  void nameUsersVariables() {
    std::map<VariableId, int> reads;
    for (const VariableId id : routine_.parameters) reads[id] = 0;
    for (const Node& node : routine_.nodes)
      forEachValue(node, [&](VariableId, const Expr& value) {
        forEachRead(value, [&](VariableId id) { ++reads[id]; });
      });
    std::vector<std::pair<int, VariableId>> order;
    for (const auto [id, count] : reads)
      if (routine_.variables[id].isUsers) order.emplace_back(-count, id);
    std::ranges::sort(order);
    std::set<std::string> given;
    for (const VariableId id : llvm::make_second_range(order)) {
      const std::string& name = routine_.variables[id].name;
      if (given.insert(name).second)
        nameOf(id);
      else if (llvm::is_contained(routine_.parameters, id))
        spellings_[id] = names_.claim(name + "_given");
    }
  }

  const std::string& nameOf(VariableId id) {
    const std::string& wanted = routine_.variables[id].name;
    if (spellings_[id].empty())
      spellings_[id] = names_.claim(wanted.empty() ? "t" + std::to_string(++temporaries_) : wanted);
    return spellings_[id];
  }

  const std::string& labelOf(const Statement& statement) {
    const std::string& wanted = routine_.nodes[statement.node].label;
    std::string& label = labels_[statement.node];
    if (label.empty())
      label = labelNames_.claim(!wanted.empty() ? wanted : statement.isExit ? "fail" : "next");
    return label;
  }

  std::string text(const Expr& expr) {
    return spell(expr, [&](VariableId id) { return nameOf(id); });
  }

  void introduce() {
    if (style_.introduce && line_ != 0) body_.text += style_.introduce(line_, indent_);
  }

  void addLine(const std::string& line) {
    introduce();
    body_.text += indent_ + line + "\n";
  }

  /// Each is zeroed, since a compiler cannot always tell that it is written before it is read.
  void declare(llvm::ArrayRef<VariableId> ids) {
    llvm::MapVector<llvm::StringRef, std::vector<VariableId>> byType;
    for (const VariableId id : ids) byType[routine_.variables[id].type].push_back(id);
    for (const auto& [type, group] : byType) {
      const llvm::StringRef base = group.size() > 1 ? type.rtrim('*') : type;
      const bool isStruct =
          (type.starts_with("struct ") || type.starts_with("union ")) && !type.ends_with("*");
      const char* zero = type.ends_with("*") ? "NULL" : type == "bool" ? "false" : "0";
      std::string line;
      for (const VariableId id : group) {
        const uint32_t length = routine_.variables[id].length;
        const std::string extent = length == 0 ? "" : "[" + std::to_string(length) + "]";
        if (line.size() > kDeclarationWidth) addLine(std::exchange(line, "") + ";");
        line +=
            (line.empty() ? base.str() + " " : ", ") + type.substr(base.size()).str() + nameOf(id) + extent;
        if (!isStruct) line += std::string(" = ") + (extent.empty() ? zero : "{0}");
      }
      addLine(line + ";");
    }
  }

  std::string stepText(const Statement& step, bool declares) {
    const Expr& value = *step.value;
    const bool isCall = value.kind == Expr::Kind::Call && !value.operands[0].is("__atomic_load_n");
    if (!step.target) return isCall || value.text == "=" ? text(value) : text(cast("void", value));
    const std::string name = nameOf(step.target);
    if (declares) return routine_.variables[step.target].type + " " + name + " = " + text(value);
    const bool updates = value.kind == Expr::Kind::Binary && value.operands[0] == valueOf(step.target) &&
                         routine_.variables[step.target].type != "bool";
    return name + (updates ? " " + value.text + "= " + text(value.operands[1]) : " = " + text(value));
  }

  /// Absent unless the statement is one of those that share a line with their `if`.
  std::optional<std::string> jumpText(const Statement& statement) {
    switch (statement.kind) {
    case Kind::Break: return "break;";
    case Kind::Continue: return "continue;";
    case Kind::Goto: return "goto " + labelOf(statement) + ";";
    case Kind::Return: return statement.value ? "return " + text(*statement.value) + ";" : "return;";
    case Kind::Unreachable: return "__builtin_unreachable();";
    default: return std::nullopt;
    }
  }

  void printNested(Statements& statements) {
    indent_ += "    ";
    print(statements);
    indent_.resize(indent_.size() - 4);
  }

  void printIf(Statement& choice, const std::string& opening) {
    const std::string head = opening + "if (" + text(*choice.value) + ") ";
    if (opening.empty() && choice.otherwise.empty() && choice.body.size() == 1) {
      const Statement& only = choice.body[0];
      if (only.declared.empty() && (!style_.introduce || only.line == 0 || only.line == line_))
        if (const auto jump = jumpText(only)) return addLine(head + *jump);
    }
    addLine(head + "{");
    printNested(choice.body);
    if (choice.otherwise.size() == 1 && choice.otherwise[0].kind == Kind::If &&
        choice.otherwise[0].declared.empty()) {
      if (choice.otherwise[0].line != 0) line_ = choice.otherwise[0].line;
      return printIf(choice.otherwise[0], "} else ");
    }
    if (!choice.otherwise.empty()) {
      body_.text += indent_ + "} else {\n";
      printNested(choice.otherwise);
    }
    body_.text += indent_ + "}\n";
  }

  void print(Statements& statements) {
    for (Statement& statement : statements) {
      if (statement.line != 0) line_ = statement.line;
      const size_t before = statement.declared.size();
      std::erase(statement.declared, statement.target);
      declare(statement.declared);
      if (const auto jump = jumpText(statement)) {
        addLine(*jump);
      } else if (statement.kind == Kind::Step) {
        addLine(stepText(statement, before != statement.declared.size()) + ";");
      } else if (statement.kind == Kind::If) {
        printIf(statement, "");
      } else if (statement.kind == Kind::While) {
        addLine("while (" + text(statement.value.value_or(truth(true))) + ") {");
        printNested(statement.body);
        body_.text += indent_ + "}\n";
      } else {
        // In C11 a label needs a statement, which a declaration is not.
        const bool isBare = &statement == &statements.back() || !(&statement)[1].declared.empty();
        body_.text += indent_.substr(4) + labelOf(statement) + (isBare ? ":;\n" : ":\n");
      }
    }
  }

  const Routine& routine_;
  const BodyStyle& style_;
  Names names_, labelNames_;
  Table<VariableId, std::string> spellings_;
  std::map<NodeId, std::string> labels_;
  size_t temporaries_ = 0;
  std::string indent_ = "    ";
  int32_t line_ = 0;
  Body body_;
};

} // namespace

Body writeBody(Routine routine, const Names& outer, const BodyStyle& style) {
  tidy(routine);
  return BodyPrinter(routine, outer, style).run();
}

} // namespace hasten::backend::c

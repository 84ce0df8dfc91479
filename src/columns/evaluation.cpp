// Walks a region's nodes with its leaves in hand, which plans a pass, and then runs that. Planning takes
// about a microsecond for each operation, so no plan is kept and none can be stale.
#include "columns/evaluation.h"

#include "columns/planner.h"
#include "columns/sources.h"
#include "runtime/cpython/quiet_lookups.h"

#include <algorithm>
#include <cmath>
#include <memory>

namespace hasten::columns {
namespace {

/// A shorter pass is over before another thread could make use of the GIL.
constexpr int64_t kLeastRowsWithoutGil = 1 << 15;

const char* dtypeOf(Type type) {
  static constexpr const char* kNames[] = {"bool", "bool", "int32", "int64", "float32", "float64"};
  return kNames[static_cast<size_t>(type)];
}

size_t indexIn(const Handle& number) {
  const size_t index = PyLong_AsSize_t(number.get());
  return PyErr_Occurred() ? throw Raised() : index;
}

bool isPythonNumber(PyObject* object) {
  return PyFloat_CheckExact(object) || PyLong_CheckExact(object) || PyBool_Check(object);
}

/// An operator on two numbers, or on one if `b` is absent.
Term foldNumbers(std::string_view spelling, const Term& a, const Term* b) {
  const auto isFoldable = [](const Term& term) {
    return term.flavor == Flavor::Number ||
           (term.flavor == Flavor::NumpyNumber && PyFloat_Check(term.object.get()));
  };
  require(isFoldable(a) && (b ? isFoldable(*b) : spelling == "neg"));
  const Flavor flavor = b ? std::max(a.flavor, b->flavor) : a.flavor;
  const binaryfunc operation = spelling == "+"   ? PyNumber_Add
                               : spelling == "-" ? PyNumber_Subtract
                               : spelling == "*" ? PyNumber_Multiply
                               : spelling == "/" ? PyNumber_TrueDivide
                                                 : nullptr;
  require(!b || operation || (spelling == "**" && flavor == Flavor::Number));
  Term result{flavor, Handle::own(!b          ? PyNumber_Negative(a.object.get())
                                  : operation ? operation(a.object.get(), b->object.get())
                                              : PyNumber_Power(a.object.get(), b->object.get(), Py_None))};
  // NumPy may warn of any other.
  require(flavor == Flavor::Number ? isPythonNumber(result.object.get())
                                   : std::isnormal(PyFloat_AsDouble(result.object.get())));
  return result;
}

class Evaluation {
public:
  Evaluation(const Handle& glue, const Handle& nodes, std::span<PyObject* const> leaves)
      : glue_(glue), nodes_(nodes), leaves_(leaves) {}

  Handle run() && {
    require(nodes_.size() != 0);
    for (Py_ssize_t i = 0; i < nodes_.size(); ++i) terms_.push_back(termFor(nodes_[i]));
    const Term& result = terms_.back();
    require(result.isColumn() && !result.keepsChunks);
    const bool isArrow = result.isArrow() || result.flavor == Flavor::ArrowSeries;
    const size_t weight = std::max(planner_.pass.weight(), planner_.addedLoops) - planner_.addedLoops;
    const Handle isWorthwhile = glue_.call("is_worthwhile", "(iLnn)", static_cast<int>(result.flavor),
                                           static_cast<long long>(length_), weight, planner_.slowCalls);
    require(isWorthwhile.get() != Py_NotImplemented);
    if (isWorthwhile.get() != Py_True) return Handle::borrow(Py_None);
    const Type truths = isArrow ? Type::Bits : Type::Bool;
    const Handle data =
        output(isTruth(result.data.type) ? planner_.pass.convert(result.data, truths) : result.data, isArrow);
    Handle nulls;
    if (result.valid) {
      const Lane valid = planner_.pass.convert(result.valid, truths);
      nulls = output(isArrow ? valid : planner_.pass.apply(Operation::Not, valid), isArrow);
    }
    require(runPass());
    return glue_.call("finish", "(isLOOOOO)", static_cast<int>(result.flavor), dtypeOf(result.data.type),
                      static_cast<long long>(length_), data.get(), nulls.orNone(), result.name.orNone(),
                      result.attrs.orNone(), result.index.orNone());
  }

private:
  Handle output(Lane lane, bool isArrow) {
    const size_t size = bytesOf(lane.type, length_);
    Handle buffer =
        isArrow ? glue_.call("allocate_bytes", "(n)", size)
                : glue_.call("allocate_array", "(Ls)", static_cast<long long>(length_), dtypeOf(lane.type));
    planner_.pass.store(lane, loans_.writable(buffer, size));
    return buffer;
  }

  bool runPass() {
    if (length_ < kLeastRowsWithoutGil) return planner_.pass.run(length_);
    const std::unique_ptr<PyThreadState, decltype(&PyEval_RestoreThread)> absence(PyEval_SaveThread(),
                                                                                  PyEval_RestoreThread);
    return planner_.pass.run(length_);
  }

  Lane load(Source source) {
    if (length_ == 0) length_ = lengthOf(source);
    require(length_ != 0 && length_ == lengthOf(source));
    return planner_.pass.load(std::move(source));
  }

  Term columnOf(const Handle& description) {
    Term term{static_cast<Flavor>(indexIn(description[0]))};
    if (term.isNumber()) return term.object = description[1], term;
    if (term.isSeries()) {
      term.name = description[3], term.attrs = description[4], term.index = description[5];
      if (!firstIndex_) firstIndex_ = term.index;
      require(firstIndex_.get() == term.index.get() ||
              glue_.call("are_aligned", "(OO)", firstIndex_.get(), term.index.get()).get() == Py_True);
    }
    if (term.flavor >= Flavor::ArrowSeries) {
      auto [values, validity] = loans_.ofArrow(description[1], term.flavor != Flavor::ArrowArray);
      term.data = load(std::move(values));
      if (validity) term.valid = load(std::move(*validity));
      return term;
    }
    term.data = load(loans_.ofBuffer(description[1]));
    if (description[2])
      term.valid = planner_.pass.apply(Operation::Not, load(loans_.ofBuffer(description[2])));
    return term;
  }

  Term termOf(Handle object) {
    if (isPythonNumber(object.get())) return {Flavor::Number, std::move(object)};
    const Handle description = glue_.call("describe", "(O)", object.get());
    return description ? columnOf(description) : Term{Flavor::Object, std::move(object)};
  }

  const Term& termAt(const Handle& number) const {
    const size_t index = indexIn(number);
    require(index < terms_.size());
    return terms_[index];
  }

  /// `lookup` names the glue's function for what a table has.
  Term partOf(const Term& owner, const Handle& key, PyObject* (*quietly)(PyObject*, PyObject*),
              const char* lookup) {
    require(owner.flavor == Flavor::Object && key);
    for (const Part& part : parts_)
      if (part.owner == owner.object.get() && part.key.get() == key.get() && part.lookup == lookup)
        return part.term;
    Handle found = Handle::ownOrNull(quietly ? quietly(owner.object.get(), key.get()) : nullptr);
    if (!found.get()) {
      found = glue_.call(lookup, "(OO)", owner.object.get(), key.get());
      require(static_cast<bool>(found));
    }
    return parts_.emplace_back(owner.object.get(), key, lookup, termOf(std::move(found))).term;
  }

  Term operatorOn(std::string_view spelling, const Term& a, const Term* b) {
    if (a.isNumber() && (!b || b->isNumber())) return foldNumbers(spelling, a, b);
    if (!a.isArrow())
      return b ? planner_.seriesOperator(spelling, a, *b) : planner_.seriesFunction(spelling, {{a}});
    // Only an Array has operators, and only in some versions.
    const Handle name = glue_.attribute("OPERATORS").call("get", "(s)", spelling.data());
    require(a.flavor == Flavor::ArrowArray && name);
    return planner_.arrowFunction(name.text(), {b ? std::vector{a, *b} : std::vector{a}});
  }

  Term call(const Handle& node) {
    const Handle callee = nodes_[static_cast<Py_ssize_t>(indexIn(node[1]))];
    const Term* receiver = callee[0].text() == "attribute" ? &termAt(callee[1]) : nullptr;
    Arguments arguments;
    if (receiver && receiver->isColumn()) arguments.positional.push_back(*receiver);
    const Handle given = node[2], keywords = node[3];
    const Py_ssize_t positional = given.size() - keywords.size();
    for (Py_ssize_t i = 0; i < given.size(); ++i)
      i < positional ? arguments.positional.push_back(termAt(given[i]))
                     : void(arguments.named[keywords[i - positional].text()] = termAt(given[i]));

    Handle name;
    if (receiver && receiver->isColumn()) {
      name = callee[2];
      require(PySequence_Contains(glue_.attribute("METHODS").get(), name.get()) == 1);
    } else if (receiver && callee[2].text() == "column") {
      require(given.size() == 1 && positional == 1);
      return partOf(*receiver, arguments.positional[0].object, nullptr, "column");
    } else {
      const Term function =
          receiver ? partOf(*receiver, callee[2], runtime::quietAttribute, "member") : termAt(node[1]);
      name = glue_.call("name_of_function", "(O)", function.object.orNone());
      require(static_cast<bool>(name));
    }
    return std::ranges::any_of(arguments.positional, &Term::isArrow)
               ? planner_.arrowFunction(name.text(), arguments)
               : planner_.seriesFunction(name.text(), arguments);
  }

  bool isCallee(size_t index) const {
    for (auto later = static_cast<Py_ssize_t>(index) + 1; later < nodes_.size(); ++later)
      if (nodes_[later][0].text() == "call" && indexIn(nodes_[later][1]) == index) return true;
    return false;
  }

  Term termFor(const Handle& node) {
    const std::string_view kind = node[0].text();
    if (kind == "leaf") {
      require(indexIn(node[1]) < leaves_.size());
      return termOf(Handle::borrow(leaves_[indexIn(node[1])]));
    }
    if (kind == "constant") return {isPythonNumber(node[1].get()) ? Flavor::Number : Flavor::Object, node[1]};
    if (kind == "binary") return operatorOn(node[1].text(), termAt(node[2]), &termAt(node[3]));
    if (kind == "unary") return operatorOn(node[1].text(), termAt(node[2]), nullptr);
    if (kind == "call") return call(node);
    if (kind == "attribute")
      return isCallee(terms_.size()) ? Term()
                                     : partOf(termAt(node[1]), node[2], runtime::quietAttribute, "member");
    require(kind == "item" && termAt(node[2]).flavor <= Flavor::Number);
    return partOf(termAt(node[1]), termAt(node[2]).object, runtime::quietItem, "item");
  }

  /// An attribute or item that has been looked up.
  struct Part {
    PyObject* owner;
    Handle key;
    std::string_view lookup;
    Term term;
  };

  const Handle& glue_;
  const Handle& nodes_;
  std::span<PyObject* const> leaves_;
  Loans loans_;
  Planner planner_;
  std::vector<Term> terms_;
  std::vector<Part> parts_;
  Handle firstIndex_;
  int64_t length_ = 0;
};

} // namespace

Handle evaluateRegion(const Handle& glue, const Handle& nodes, std::span<PyObject* const> leaves) {
  return Evaluation(glue, nodes, leaves).run();
}

} // namespace hasten::columns

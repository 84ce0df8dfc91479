// A region of the program, with the operations that each of its nodes may turn out to be.
#pragma once

#include "torch/spellings.h"

#include <atomic>
#include <memory>

namespace hasten::torch {

struct Node {
  enum class Kind : uint8_t {
    Leaf,
    Constant,
    Tuple,
    Attribute,
    Item,
    Operator,
    /// `f(x)`, where the first input is `f`.
    Call,
    /// `a.f(x)`, where the first input is `a`: a tensor or a module.
    MemberCall,
    /// The `a.f` of that.
    Unused,
  };
  Kind kind;
  std::vector<int> inputs;
  /// How many inputs and outputs it is.
  int uses = 0;
  size_t leaf = 0;
  /// A constant, or a member's name. `Region::source` keeps it alive.
  PyObject* object = nullptr;

  /// For when the first input is a tensor.
  std::vector<Candidate> members;
  /// For when it is not: functions, or the second operand's reflected method.
  std::vector<Candidate> others;
  /// An operator on numbers. The second is null for a unary one.
  PyObject* (*arithmetic)(PyObject*, PyObject*) = nullptr;
  bool isComparison = false;
};

struct Region {
  PyObject* source = nullptr;
  std::vector<Node> nodes;
  std::vector<int> outputs;
  size_t leaves = 0;

  /// It grows with each miss that threw work away, and shrinks with each hit.
  std::atomic<int> waste = 0;
  /// Data that has had a NaN will probably have one again.
  std::atomic<bool> hasMetNan = false;

  ~Region() { Py_XDECREF(source); }
};

/// Gives null with an exception for a malformed tree, and null without one if the region could never hit.
std::unique_ptr<Region> prepareRegion(PyObject* nodes, PyObject* outputs);

struct Counts {
  std::atomic<int64_t> regions, misses, operators, fusedOperations;
};
extern Counts counts;

/// Gives the region's value, or NotImplemented.
PyObject* evaluateRegion(Region& region, std::span<PyObject* const> leaves);

} // namespace hasten::torch

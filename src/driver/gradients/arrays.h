// The arrays of one call of a gradient. All last until the call ends, and the backward sweep undoes each
// change to one.
#pragma once

#include "driver/gradients/arena.h"
#include "driver/gradients/backlog.h"
#include "driver/python.h"
#include "runtime/dtypes.h"
#include "runtime/gradients.h"

namespace hasten::driver::gradients {

/// Compiled code cannot go on, and the reference has to say why.
struct GiveUp {};

constexpr int kMostAxes = kHastenGradMostAxes;

struct Axes : HastenGradAxes {
  int rank = 0;

  int64_t size() const;
  bool hasShapeOf(const Axes& other) const;
  /// The stride of an axis with one element makes no difference.
  bool hasLayoutOf(const Axes& other) const;
  /// The same shape, laid out as C or Fortran does.
  Axes dense(bool isFortran = false) const;
  /// Along an axis of the shape that NumPy would broadcast this to.
  int64_t strideAlong(int axis, const Axes& broadcast) const {
    const int own = axis - (broadcast.rank - rank);
    return own >= 0 && shape[own] != 1 ? strides[own] : 0;
  }
  /// With one more axis at that place.
  Axes with(int axis, int64_t extent, int64_t stride) const;
};

struct Node;

struct View {
  Node* node;
  int64_t shift;
  Axes axes;

  double* floats() const;
};

/// Adds to the adjoints of a node's operands.
using Pullback = void (*)(class Arrays&, Node&);

struct Node : HastenGradArray {
  int rank = 0;
  int dtype = numpy::kFloat64;
  bool isActive = false;
  /// Its adjoints are to be a NumPy array.
  bool isArgument = false;
  /// The function has not made it.
  bool isGiven = false;
  /// It is an operand only once.
  bool isTemporary = false;
  /// Its adjoints are all the same, and are held as one float that it does not own.
  bool isUniform = false;
  /// These are borrowed, and may be null.
  PyObject *object = nullptr, *adjointObject = nullptr;
  /// Where there are no axes.
  union {
    double real;
    int64_t integer;
  } number{};
  /// It is only a view of its first operand.
  bool isView = false;

  /// Only a node that is active has these.
  Pullback pullback = nullptr;
  std::span<View> operands;
  const struct Elementwise* elementwise = nullptr;
  int64_t parameter = 0;
  Node* previous = nullptr;

  /// The node that has its elements.
  Node& owner() { return isView ? operands[0].node->owner() : *this; }
  View whole() { return {this, 0, {axes, rank}}; }
};

inline double* View::floats() const { return reinterpret_cast<double*>(node->data) + shift; }

class Arrays {
public:
  Node& newNode();
  Node& newNumber(double value, bool isActive);
  Node& newInteger(int64_t value);
  /// Its elements have no values yet.
  Node& newFloats(const Axes& shape);
  /// For an array or a scalar of NumPy's. Null unless it has this dtype and rank, and a layout that will do.
  Node* adopt(const py::Object& object, int dtype, int rank);
  /// A view with no axes gives a Python number.
  py::Object objectOf(const View& view);
  static py::Object objectOver(void* data, const Axes& axes, int dtype = numpy::kFloat64);
  std::span<View> kept(std::span<const View> views);

  /// Zeros at first.
  double* adjointsOf(Node& node);
  /// For a dense node that has none. They have no values yet.
  double* newAdjoints(Node& node);
  double* newBuffer(int64_t size);

  /// Runs the pullbacks of the nodes after this one, which may be null.
  void pullBackTo(const Node* node);
  void clear();
  HastenGradArray* const* newest() const { return &last_; }

  /// The operands of the operations that compiled code is putting together.
  std::vector<View> pending;
  Backlog backlog;

private:
  double* zeroed(double* buffer, int64_t count);

  Arena arena_;
  HastenGradArray* last_ = nullptr;
  std::vector<py::Object> objects_;
  /// Adjoints that have been pulled back, and their counts.
  std::vector<std::pair<double*, int64_t>> spare_;
};

} // namespace hasten::driver::gradients

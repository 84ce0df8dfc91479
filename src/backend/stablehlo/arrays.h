// NumPy's arrays and functions, over items. What NumPy would reject for its shapes or dtypes is a Refusal.
#pragma once

#include "backend/stablehlo/state.h"

#include <llvm/ADT/ArrayRef.h>

namespace hasten::stablehlo {

// ---- arrays.cpp

Type typeOfArray(const State& state, const Item& array);
/// The contents of a number, an array, or a sequence of them.
Value tensorOf(State& state, const Item& item);
Item newArray(State& state, Value contents, bool isDense = false);
/// NumPy gives a scalar for a result with no dimensions.
Item arrayOrScalar(State& state, Value contents);
/// The item itself if it is an array, and otherwise a new one.
Item asArray(State& state, const Item& item);
Item viewOf(Item array, ViewStep step);
/// A copy that stands in for a view, so that neither may change.
Item standIn(State& state, const Item& original, Value contents);
/// Gives an `Either` of one type a single value. Anything else is itself.
Item unified(State& state, const Item& item);
/// The contents have the array's dtype and shape.
void overwrite(State& state, const Item& array, Value contents);

Dtype promoted(Dtype a, Dtype b);
/// Python's numbers change it only if they are of a higher kind. `tensors` are the operands' contents.
Dtype commonDtype(llvm::ArrayRef<Item> operands, const Values& tensors);
/// As `astype` does it. A float that the dtype cannot hold leaves the call to Python, as does such an int if
/// `mustFit`.
Value cast(State& state, Value x, Dtype dtype, bool mustFit = false);

/// `what` names the item in an error, as in "an axis".
Value indexOf(State& state, const Item& item, const std::string& what);
int64_t constantInt(State& state, const Item& item, const std::string& what);
bool constantFlag(State& state, const Item& item, bool ifNone);
/// From one int, or a sequence of them.
std::vector<int64_t> constantInts(State& state, const Item& item, const std::string& what);
Axes axesOf(State& state, const Item& item, int64_t rank);
int64_t axisOf(State& state, const Item& item, int64_t rank);
Dtype dtypeOf(const State& state, const Item& item, Dtype ifNone);

// ---- indexing.cpp

Item subscript(State& state, const Item& array, const Item& key);
void storeSubscript(State& state, const Item& array, const Item& key, const Item& value);

// ---- ufuncs.cpp

/// Nothing if there is no ufunc of that name.
std::optional<Item> callUfunc(State& state, const std::string& name, llvm::ArrayRef<Item> operands);
/// `name` is that of the special method, as in "add".
Item applyOperator(State& state, const std::string& name, bool isInPlace, llvm::ArrayRef<Item> operands);

// ---- routines.cpp, and the files that have its tables

struct Call {
  State& state;
  std::string name;
  /// One for each parameter. That of one that was not given is None.
  std::vector<Item> arguments;

  const Item& operator[](size_t index) const { return arguments[index]; }
  bool has(size_t index) const { return !arguments[index].is(Item::Kind::None); }
  Value tensor(size_t index) const { return tensorOf(state, arguments[index]); }
};

struct Routine {
  const char* names;
  /// An optional one ends in `?`, those after `*` are keywords, and one that ends in `+` may be given as
  /// several arguments.
  const char* parameters;
  Item (*run)(const Call&);
};

llvm::ArrayRef<Routine> creationRoutines();
llvm::ArrayRef<Routine> elementwiseRoutines();
llvm::ArrayRef<Routine> reductionRoutines();
llvm::ArrayRef<Routine> shapingRoutines();

/// The last arguments go with the keywords.
Item callRoutine(State& state, const std::string& name, llvm::ArrayRef<Item> arguments,
                 llvm::ArrayRef<Item> keywords = {});

} // namespace hasten::stablehlo

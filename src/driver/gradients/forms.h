// How Python's values reach compiled code: as words, which prelude/grad/arguments.py reads.
//
// Word 0 is the handle of the words themselves, whose adjoints are the gradients of the floats among them.
// The arguments follow, and then the captures. Each value is one word:
//   a number   itself
//   an array   its handle
//   a tuple    the index of its items' words
//   a list     the index of its length, which its items' words follow.
#pragma once

#include "driver/gradients/arrays.h"

#include <optional>

namespace hasten::driver::gradients {

struct Form {
  enum class Kind : uint8_t { None, Bool, Int, Float, NumpyFloat, Array, Tuple, List };
  Kind kind = Kind::None;
  /// Then its numbers and arrays are floats, whatever they were given as.
  bool isVaried = false;
  int dtype = 0, rank = 0;
  /// A list has one.
  std::vector<Form> items;

  bool operator==(const Form&) const = default;
  std::string text() const;
  /// Nothing if compiled code cannot take the value.
  static std::optional<Form> of(PyObject* value, bool isVaried, int depth = 0);
};

class Input {
public:
  explicit Input(Arrays& arrays) : arrays_(arrays) {}

  void begin(size_t count) { words_.resize(variedWords_ = count + 1); }
  /// False if the value does not have the form.
  bool put(size_t index, const Form& form, PyObject* value) { return write(index + 1, form, value); }
  const int64_t* finish();

  /// Shaped as the value is. Throws GiveUp for one that is not finite.
  py::Object gradient(size_t index, const Form& form, PyObject* value) {
    return read(index + 1, form, value);
  }

private:
  bool write(size_t word, const Form& form, PyObject* value);
  bool writeItems(size_t word, const Form& form, PyObject* value);
  Node* takeArray(const Form& form, PyObject* value);
  py::Object read(size_t word, const Form& form, PyObject* value);

  Arrays& arrays_;
  std::vector<int64_t> words_;
  std::vector<double> adjoints_;
  /// No word past these is a varied float.
  size_t variedWords_ = 0;
  HastenGradArray handle_{};
};

} // namespace hasten::driver::gradients

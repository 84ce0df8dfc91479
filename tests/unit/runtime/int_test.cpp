// Tagged ints against CPython's, around the edges of each representation.
#include "python.h"

#include "runtime/core/tagged.h"

#include <cmath>
#include <span>

namespace hasten::runtime {
namespace {

std::span<PyObject*> itemsOf(PyObject* list) { return {PySequence_Fast_ITEMS(list), size_t(Py_SIZE(list))}; }

std::span<PyObject*> samples() {
  execute(R"(
import random
generator = random.Random(1)
edges = (0, 30, 31, 32, 53, 60, 61, 62, 63, 64, 90, 126, 127, 128, 200)
samples = [0] + [sign * (2**bits + step) for bits in edges for sign in (1, -1) for step in (-1, 0, 1)]
samples += [generator.choice((1, -1)) * generator.getrandbits(bits) for bits in edges for _ in range(4)]
)");
  return itemsOf(value("samples"));
}

struct Tagged {
  explicit Tagged(PyObject* number) : bits(hasten_unbox_int(number)) {}
  explicit Tagged(HastenInt owned) : bits(owned) {}
  Tagged(const Tagged&) = delete;
  ~Tagged() { hasten_release_tagged(bits); }
  operator HastenInt() const { return bits; }
  HastenInt bits;
};

/// Consumes both, and also requires the small form wherever it fits.
void expectSame(HastenInt actual, PyObject* expected) {
  const Tagged owner(actual);
  int overflow = 0;
  const int64_t word = PyLong_AsLongLongAndOverflow(expected, &overflow);
  const std::string text = outcome(expected);
  EXPECT_EQ(outcome(hasten_box_int(actual)), text);
  EXPECT_EQ(isSmall(actual), !overflow && fitsSmall(word)) << text;
}

TEST(TaggedInt, ArithmeticMatchesCPython) {
  for (const auto numbers = samples(); PyObject* a : numbers) {
    for (PyObject* b : numbers) {
      const Py_ssize_t references = Py_REFCNT(a);
      {
        const Tagged x(a), y(b);
        expectSame(hasten_int_add(x, y), PyNumber_Add(a, b));
        expectSame(hasten_int_sub(x, y), PyNumber_Subtract(a, b));
        expectSame(hasten_int_mul(x, y), PyNumber_Multiply(a, b));
        expectSame(hasten_int_and(x, y), PyNumber_And(a, b));
        expectSame(hasten_int_or(x, y), PyNumber_Or(a, b));
        expectSame(hasten_int_xor(x, y), PyNumber_Xor(a, b));
        if (y != 0) {
          expectSame(hasten_int_floordiv(x, y), PyNumber_FloorDivide(a, b));
          expectSame(hasten_int_mod(x, y), PyNumber_Remainder(a, b));
        }
      }
      ASSERT_EQ(Py_REFCNT(a), references);
      ASSERT_FALSE(HasFailure());
    }
  }
}

TEST(TaggedInt, ComparisonsMatchCPython) {
  PyObject* zero = value("0");
  for (const auto numbers = samples(); PyObject* a : numbers) {
    for (PyObject* b : numbers) {
      const Tagged x(a), y(b);
      const bool less = PyObject_RichCompareBool(a, b, Py_LT);
      ASSERT_EQ(hasten_int_lt(x, y), less);
      ASSERT_EQ(hasten_int_eq(x, y), PyObject_RichCompareBool(a, b, Py_EQ) == 1);
      if (PyObject_RichCompareBool(b, zero, Py_GE))
        ASSERT_EQ(hasten_int_below(x, y), less && PyObject_RichCompareBool(a, zero, Py_GE));
    }
    EXPECT_TRUE(hasten_int_eq(Tagged(a), Tagged(Ref(PyNumber_Add(a, zero)).get())));
  }
}

TEST(TaggedInt, ShiftsMatchCPython) {
  const auto counts = itemsOf(value("[0, 1, 2, 30, 31, 32, 33, 61, 62, 63, 64, 65, 130]"));
  PyObject* huge = value("2**100");
  for (PyObject* a : samples()) {
    for (PyObject* count : counts) {
      expectSame(hasten_int_shl(Tagged(a), Tagged(count)), PyNumber_Lshift(a, count));
      expectSame(hasten_int_shr(Tagged(a), Tagged(count)), PyNumber_Rshift(a, count));
    }
    expectSame(hasten_int_shr(Tagged(a), Tagged(huge)), PyNumber_Rshift(a, huge));
  }
  EXPECT_EQ(hasten_int_shl(tagSmall(1), Tagged(huge)), kHastenIntError);
  EXPECT_EQ(outcome(-1), oracle("1 << 2**100"));
}

TEST(TaggedInt, ConvertsToAndFromWords) {
  PyObject* wrap = value("lambda n, bits: (n + 2**(bits - 1)) % 2**bits - 2**(bits - 1)");
  for (PyObject* a : samples()) {
    const int64_t low = hasten_int_to_i64(Tagged(a)), high = hasten_int_high_i64(Tagged(a));
    expectSame(hasten_int_from_i64(low), PyObject_CallFunction(wrap, "Oi", a, 64));
    expectSame(hasten_int_from_i128(low, high), PyObject_CallFunction(wrap, "Oi", a, 128));
  }
}

TEST(TaggedInt, ConvertsToAndFromFloats) {
  for (PyObject* a : samples()) {
    const double real = hasten_int_to_float(Tagged(a));
    EXPECT_EQ(real, PyLong_AsDouble(a));
    for (const double near : {real, real + 0.5, std::nextafter(real, 0)})
      expectSame(hasten_int_from_float(near), PyLong_FromDouble(near));
  }
  EXPECT_EQ(hasten_int_to_float(Tagged(value("10**400"))), -1);
  EXPECT_TRUE(hasten_error_pending());
  EXPECT_EQ(outcome(-1), oracle("float(10**400)"));
  EXPECT_EQ(hasten_int_from_float(NAN), kHastenIntError);
  EXPECT_EQ(outcome(-1), oracle("int(math.nan)"));
}

} // namespace
} // namespace hasten::runtime

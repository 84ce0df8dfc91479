#include "python.h"

#include "runtime/core/tagged.h"

namespace hasten::runtime {
namespace {

constexpr HastenLayout::Slot kNativeSlot{0, HastenReference::Native};
constexpr HastenLayout kLists{8, 1, &kNativeSlot};
constexpr HastenLayout kWords{8, 0, nullptr};
constexpr HastenLayout kBytes{1, 0, nullptr};
constexpr HastenLayout kNones{0, 0, nullptr};

struct Mixed {
  PyObject* object;
  HastenList* list;
  HastenInt number;
};
constexpr HastenLayout::Slot kMixedSlots[] = {
    {0, HastenReference::Object}, {8, HastenReference::Native}, {16, HastenReference::Tagged}};
constexpr HastenLayout kMixed{sizeof(Mixed), 3, kMixedSlots};

template <typename T>
T& at(HastenList* list, int64_t index) {
  return reinterpret_cast<T*>(list->data)[index];
}

template <typename T>
HastenList* append(HastenList* list, T element) {
  EXPECT_EQ(hasten_list_grow(list, list->length + 1), 0);
  at<T>(list, list->length++) = element;
  return list;
}

TEST(List, KeepsElementsAsItOutgrowsThePools) {
  HastenList* a = hasten_list_new(&kWords, 0);
  HastenList* b = hasten_list_new(&kWords, 3);
  int moves = 0;
  for (int64_t i = 0; i < 100'000; ++i) {
    moves += a->length == a->capacity;
    append(a, i);
    append(b, -i);
  }
  EXPECT_LT(moves, 30);
  for (int64_t i = 0; i < a->length; ++i) ASSERT_TRUE(at<int64_t>(a, i) == i && at<int64_t>(b, i) == -i);
  hasten_release_native(a);
  hasten_release_native(b);
}

TEST(List, FreesADeepChainWithoutRecursion) {
  PyObject* witness = value("object()");
  HastenList* chain = append(hasten_list_new(&kMixed, 1), Mixed{Py_NewRef(witness)});
  for (int i = 0; i < 1'000'000; ++i) chain = append(hasten_list_new(&kLists, 1), chain);
  hasten_release_native(chain);
  EXPECT_EQ(Py_REFCNT(witness), 1);
}

TEST(List, CollectsListsThatHoldThemselves) {
  static constexpr HastenLayout kCyclic{sizeof(Mixed), 3, kMixedSlots, HastenShape::CyclicList};
  PyObject* witness = value("object()");
  auto makeCycle = [&] {
    HastenList* list = hasten_list_new(&kCyclic, 0);
    hasten_retain_native(list);
    return append(list, Mixed{Py_NewRef(witness), list});
  };
  HastenList* kept = makeCycle();
  for (int i = 0; i < 100'000; ++i) hasten_release_native(makeCycle());
  EXPECT_LT(Py_REFCNT(witness), 10'000);
  EXPECT_EQ(at<Mixed>(kept, 0).list, kept);
  EXPECT_EQ(kept->references, 2);
}

TEST(List, ReleasesInCPythonsOrder) {
  execute("log = []\nclass Loud(str):\n    def __del__(self): log.append(str(self))");
  auto pair = [](const std::string& name, HastenList* list) {
    return Mixed{value("Loud('" + name + "')"), list};
  };
  HastenList* inner = append(append(hasten_list_new(&kMixed, 0), pair("c", nullptr)), pair("d", nullptr));
  HastenList* outer = append(hasten_list_new(&kMixed, 0), pair("a", nullptr));
  hasten_release_native(append(append(outer, pair("b", inner)), pair("e", nullptr)));
  const std::string actual = oracle("r, log = log, []");
  EXPECT_EQ(actual, oracle("[(Loud('a'),), (Loud('b'), [Loud('c'), Loud('d')]), (Loud('e'),)]; r = log"));
}

TEST(List, RepeatCountsReferences) {
  PyObject* object = value("object()");
  PyObject* big = value("int('9' * 30)");
  HastenList* child = hasten_list_new(&kWords, 0);
  EXPECT_EQ(child->references, 1);
  hasten_retain_native(child);
  HastenList* list = append(hasten_list_new(&kMixed, 0), Mixed{nullptr, nullptr, tagSmall(7)});
  append(list, Mixed{Py_NewRef(object), child, hasten_unbox_int(big)});
  auto expectCopies = [&](int64_t copies) {
    EXPECT_EQ(Py_REFCNT(object), copies + 1);
    EXPECT_EQ(Py_REFCNT(big), copies + 1);
    EXPECT_EQ(child->references, copies + 1);
  };
  ASSERT_EQ(hasten_list_repeat(list, 1000), 0);
  expectCopies(1000);
  ASSERT_EQ(list->length, 2000);
  for (int64_t i = 0; i < list->length; ++i)
    ASSERT_EQ(at<Mixed>(list, i).number, i % 2 ? tagBig(big) : tagSmall(7));
  hasten_release_native(list);
  expectCopies(0);
}

TEST(List, RepeatsBytesAndEmptyElements) {
  HastenList* bytes = append(hasten_list_new(&kBytes, 0), 'a');
  ASSERT_EQ(hasten_list_repeat(bytes, 2), 0);
  ASSERT_EQ(hasten_list_repeat(append(bytes, 'b'), 3), 0);
  EXPECT_EQ(outcome(hasten_bytes_from_list(bytes)), "b'aabaabaab'");
  EXPECT_EQ(outcome(hasten_bytearray_from_list(hasten_list_new(&kBytes, 0))), "bytearray(b'')");

  HastenList* nones = hasten_list_new(&kNones, 2);
  nones->length = 2;
  ASSERT_EQ(hasten_list_repeat(nones, 5), 0);
  ASSERT_EQ(hasten_list_repeat(nones, 2), 0);
  EXPECT_EQ(nones->length, 20);
  hasten_release_native(nones);
}

TEST(List, RefusesSizesThatOverflow) {
  const std::string memoryError = oracle("[0, 0] * 2**62");
  HastenList* list = append(append(hasten_list_new(&kWords, 0), int64_t{1}), int64_t{2});
  for (const int64_t size : {INT64_MAX, int64_t{1} << 61, int64_t{1} << 58}) {
    EXPECT_EQ(outcome(hasten_list_repeat(list, size)), memoryError);
    EXPECT_EQ(outcome(hasten_list_grow(list, size)), memoryError);
    EXPECT_EQ(outcome(hasten_list_new(&kWords, size) ? 0 : -1), memoryError);
  }
  EXPECT_EQ(list->length, 2);
  EXPECT_EQ(at<int64_t>(list, 1), 2);
}

} // namespace
} // namespace hasten::runtime

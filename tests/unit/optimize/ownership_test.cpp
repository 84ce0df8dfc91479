#include "tests/unit/optimize/fixture.h"

namespace hasten::optimize::test {
namespace {

/// %0 is a list of rows (y0), %1 an index, %2 a borrowed object and %3 a bool. f1 takes a row out of a list
/// like %0, and f2 only calls f1. Lists of layout y2 also hold rows.
ir::Module counted(const std::string& body, const std::string& results = "") {
  return after(insertOwnership,
               R"(layout y0 = (native)
    layout y1 = (i64)
    layout y2 = (native)
    static s0 = object
    function f0 = "f" -> ()" +
                   results + R"() {
    b0(%0: native, %1: i64, %2: object, %3: bool):
      )" + body + R"(
    }
    function f1 = "takes" -> () {
    b0(%0: native, %1: i64):
      %2: native = list.take<y0, 0> %0, %1
      return
    }
    function f2 = "calls" -> () {
    b0(%0: native, %1: i64):
      call.function<f1> %0, %1
      return
    }
    function f3 = "owns" -> () owns (%0) {
    b0(%0: object):
      return
    })",
               ir::Stage::Narrowed);
}

/// Loads a row, does `between`, and then uses the row.
std::string aroundUseOfRow(const std::string& between) {
  return opsOf(counted("%4: native = list.load<y0, 0> %0, %1 \n" + between +
                       "\n %5: i64 = list.length<y1> %4 \n return"));
}

constexpr const char* kNewObject = "%4: object = make_list \n";

TEST(Ownership, ReleasesAfterTheLastUse) {
  EXPECT_EQ(opsOf(counted(std::string(kNewObject) + "%5: bool = is %4, %2 \n poll \n return")),
            "make_list is release%4 poll return");
}

TEST(Ownership, MovesWhatIsOwnedAndRetainsWhatIsBorrowed) {
  EXPECT_EQ(opsOf(counted(std::string(kNewObject) + "return %4, %2", "object, object")),
            "make_list retain%2 return");
}

TEST(Ownership, OneReferenceMovesOnlyOnce) {
  EXPECT_EQ(opsOf(counted(std::string(kNewObject) + "return %4, %4", "object, object")),
            "make_list retain%4 return");
  EXPECT_EQ(opsOf(counted(std::string(kNewObject) + "static.init<s0> %4 \n return %4", "object")),
            "make_list retain%4 static.init return");
}

TEST(Ownership, ACalleeReleasesTheParametersThatItOwns) {
  const ir::Module module = counted("call.function<f3> %2 \n return");
  EXPECT_EQ(opsOf(module), "retain%2 call.function return");
  EXPECT_EQ(opsOf(module, 0, 3), "release%0 return");
}

TEST(Ownership, EdgesWithTheSameWorkShareABlock) {
  const ir::Module module = counted(
      std::string(kNewObject) + "check %3 else b1 \n poll else b1 \n return %4 \n b1: \n unwind", "object");
  EXPECT_EQ(linesWith(module, "else"), "check %3 else b2 | poll else b2");
  EXPECT_EQ(opsOf(module, 2), "release%4 jump");
}

TEST(Ownership, OnlyATaggedIntThatMayBeBigIsCounted) {
  EXPECT_EQ(opsOf(counted("%4: tagged = int.convert %1 \n return")), "int.convert release%4 return");
  EXPECT_EQ(opsOf(counted("%4: tagged [0, 9] = int.convert %1 \n return")), "int.convert return");
}

TEST(Borrows, ARowThatStaysInItsListTouchesNoCount) {
  EXPECT_EQ(aroundUseOfRow("poll"), "list.load poll list.length return");
}

TEST(Borrows, ARowThatMayBeTakenIsOwned) {
  EXPECT_EQ(aroundUseOfRow("%6: native = list.take<y0, 0> %0, %1"),
            "list.load retain%4 list.take release%6 list.length release%4 return");
}

TEST(Borrows, TakingIsSeenThroughCalls) {
  EXPECT_EQ(aroundUseOfRow("call.function<f2> %0, %1"),
            "list.load retain%4 call.function list.length release%4 return");
}

TEST(Borrows, TakingFromAnotherLayoutIsHarmless) {
  EXPECT_EQ(aroundUseOfRow("%6: native = list.take<y2, 0> %0, %1"),
            "list.load list.take release%6 list.length return");
}

TEST(Borrows, AListOutlivesWhatIsBorrowedFromIt) {
  EXPECT_EQ(opsOf(counted(R"(%4: native = list.new<y0> %1
    %5: native = list.load<y0, 0> %4, %1
    %6: i64 = list.length<y1> %5
    return)")),
            "list.new list.load list.length release%4 return");
}

TEST(Borrows, AReturnedRowIsRetainedBeforeItsListIsReleased) {
  EXPECT_EQ(opsOf(counted("%4: native = list.new<y0> %1 \n %5: native = list.load<y0, 0> %4, %1 \n return %5",
                          "native")),
            "list.new list.load retain%5 release%4 return");
}

} // namespace
} // namespace hasten::optimize::test

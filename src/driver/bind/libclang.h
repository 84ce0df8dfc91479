// The part of libclang's C interface that `bind` uses. That interface is stable, so one declaration of it
// serves every release, and building Hasten needs none of Clang's headers.
#pragma once

#include <string>
#include <vector>

namespace hasten::driver::clang {

using Index = struct IndexState*;
using Unit = struct UnitState*;
using File = struct FileState*;
using Diagnostic = struct DiagnosticState*;
using Evaluation = struct EvaluationState*;

enum class CursorKind : int {
  Struct = 2,
  Union = 3,
  Enum = 5,
  Field = 6,
  Enumerator = 7,
  Function = 8,
  Variable = 9,
  Typedef = 20,
  Macro = 501,
  Inclusion = 503,
};

enum class TypeKind : int {
  Void = 2,
  Bool = 3,
  /// A plain `char` is one of these two. Each is the first of the integers with its signedness.
  UnsignedPlainChar = 4,
  SignedPlainChar = 13,
  UnsignedLongLong = 11,
  LongLong = 19,
  Float = 21,
  Double = 22,
  Pointer = 101,
  Record = 105,
  Enum = 106,
  FunctionWithoutPrototype = 110,
  Function = 111,
  Array = 112,
  ArrayWithoutSize = 114,
};

enum class TokenKind : int { Punctuation, Keyword, Identifier, Literal, Comment };
enum class Severity : int { Error = 3 };
enum class Linkage : int { External = 4 };
enum class Convention : int { C = 1 };
enum class Nullability : int { Nullable = 1 };
enum class Evaluated : int { Int = 1, Float = 2 };
enum class Visit : int { Continue = 1 };

struct String {
  const void* data;
  unsigned flags;
};
struct Cursor {
  CursorKind kind;
  int extra;
  const void* data[3];
};
struct Type {
  TypeKind kind;
  void* data[2];
};
struct Location {
  const void* pointers[2];
  unsigned number;
};
struct Extent {
  const void* pointers[2];
  unsigned begin, end;
};
struct Token {
  unsigned numbers[4];
  void* pointer;
};
struct UnsavedFile {
  const char* name;
  const char* content;
  unsigned long length;
};
using Visitor = Visit (*)(Cursor cursor, Cursor parent, void* context);

struct Functions {
#define FUNCTION(name, symbol, Result, ...) Result (*name)(__VA_ARGS__);
#include "driver/bind/libclang.def"
#undef FUNCTION
};

/// Loads the library on first use. Throws Failure, with advice, if there is none.
const Functions& api();
/// Consumes the string.
std::string text(String string);
inline std::string nameOf(Cursor cursor) { return text(api().cursorSpelling(cursor)); }
inline std::string spellingOf(Type type) { return text(api().typeSpelling(type)); }
std::vector<Cursor> childrenOf(Cursor cursor);

struct Position {
  std::string file;
  unsigned line = 0;
};
/// Where the text is, or else the use of the macro that wrote it.
Position positionOf(Location location);

/// A file of C, parsed. Its cursors and types last as long as it does.
class ParsedFile {
public:
  struct Error {
    Position position;
    std::string message;
  };

  /// `content`, unless it is empty, takes the place of the file's own.
  ParsedFile(const std::string& file, std::vector<std::string> flags, const std::string& content = {});
  ParsedFile(const ParsedFile&) = delete;
  ParsedFile& operator=(const ParsedFile&) = delete;
  ~ParsedFile();

  /// With the macros and inclusions.
  std::vector<Cursor> declarations() const { return childrenOf(api().rootOf(unit_)); }
  std::vector<Error> errors() const;
  /// Without the comments.
  std::vector<std::pair<TokenKind, std::string>> tokensOf(Cursor cursor) const;

private:
  Index index_;
  Unit unit_ = nullptr;
};

} // namespace hasten::driver::clang
